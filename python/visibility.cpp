// Cells and portals, visible sets, and the queries.

#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>

#include "binding.h"

namespace scanlight::python {

void bind_visibility(nb::module_& module, nb::class_<Scene>& scene, nb::class_<ViewStats>& stats) {
  bind_group<RoomCell>(module, "RoomCell");
  bind_group<Portal>(module, "Portal");
  bind_group<ViewCells>(module, "ViewCells");
  stats.def_prop_ro("culled", [](const ViewStats& view) {
    nb::dict culled;
    for (int i = 0; i < kCullers; ++i) {
      const auto [objects, pages, clusters] = view.culled[i];
      culled[nb::cast(to_string(static_cast<Culler>(i)))] =
          std::map<std::string, std::uint64_t>{{"objects", objects}, {"pages", pages}, {"clusters", clusters}};
    }
    return culled;
  });
  nb::class_<VisibleSet>(module, "VisibleSet")
      .def_ro("objects", &VisibleSet::objects, nb::rv_policy::copy)
      .def_ro("boxes", &VisibleSet::boxes);
  nb::class_<VisibilityReport>(module, "VisibilityReport")
      .def_ro("cells", &VisibilityReport::cells)
      .def_ro("cell_size", &VisibilityReport::cell_size)
      .def_ro("pages", &VisibilityReport::pages)
      .def_ro("mean_visible_share", &VisibilityReport::mean_visible_share)
      .def_ro("bytes", &VisibilityReport::bytes)
      .def_ro("file", &VisibilityReport::file);
  scene.def("cells", &Scene::cells, Released())
      .def("portals", &Scene::portals, Released())
      .def("set_cells", &Scene::set_cells, Released())
      .def("set_portal_open", &Scene::set_portal_open, Released())
      .def(
          "visible",
          [](const Scene& self, const Camera& camera, const Pose& pose, const Array<double>& boxes) {
            return self.visible(camera, pose, rows_of<Region>(boxes));
          },
          Released())
      .def(
          "visible_from",
          [](const Scene& self, const Double3& low, const Double3& high, const Array<double>& boxes) {
            return self.visible_from({low, high}, rows_of<Region>(boxes));
          },
          Released())
      .def(
          "render_culling",
          [](const Scene& self, const Camera& camera, const Pose& pose, const Camera& observer, const Pose& from,
             const Settings& settings) { return self.render_culling({camera, pose}, {observer, from}, settings); },
          Released())
      .def(
          "bake_visibility",
          [](Scene& self, const std::filesystem::path& path, const ViewCells& cells, nb::handle callback) {
            return self.bake_visibility(path, cells, progress_for(callback));
          },
          nb::arg(), nb::arg(), nb::arg().none(), Released())
      .def("load_visibility", &Scene::load_visibility, Released());
}

}  // namespace scanlight::python

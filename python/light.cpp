#include "binding.h"

namespace scanlight::python {

void bind_light(nb::module_& module, nb::class_<Scene>& scene) {
  using Path = std::filesystem::path;
  nb::class_<LightReport>(module, "LightReport")
      .def_ro("surfels", &LightReport::surfels)
      .def_ro("receivers", &LightReport::receivers)
      .def_ro("surfel_size", &LightReport::surfel_size)
      .def_ro("was_baked", &LightReport::was_baked)
      .def_ro("milliseconds", &LightReport::milliseconds);
  scene
      .def(
          "compute_light",
          [](const Scene& of, nb::handle callback) { return of.compute_light(progress_for(callback)); },
          nb::arg().none(), Released())
      .def(
          "bake_light",
          [](Scene& of, const std::optional<Path>& path, nb::handle callback) {
            return of.bake_light(path, progress_for(callback));
          },
          nb::arg().none(), nb::arg().none(), Released())
      .def("light_file", &Scene::light_file, Released())
      .def("set_light_file", &Scene::set_light_file, Released())
      .def(
          "export_lit", [](const Scene& of, const Path& path) { return of.export_lit(path, progress_for(Py_None)); },
          Released())
      .def(
          "export_surfels", [](const Scene& of, const Path& path) { of.export_surfels(path, progress_for(Py_None)); },
          Released());
}

}  // namespace scanlight::python

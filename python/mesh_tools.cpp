// Levels of detail, proxies and colliders.

#include "binding.h"

namespace scanlight::python {
namespace {

namespace fs = std::filesystem;

/// A copy, with a row for each element; None if there are none.
template <class Row>
nb::object array_of(const std::vector<Row>& rows) {
  if (rows.empty()) return nb::none();
  return nb::ndarray<nb::numpy, const typename Row::value_type>(rows.data(), {rows.size(), std::tuple_size_v<Row>})
      .cast(nb::rv_policy::copy);
}

template <auto Member>
nb::object array_in(const Mesh& mesh) {
  return array_of(mesh.*Member);
}

void bind_results(nb::module_& module) {
  nb::class_<Mesh>(module, "MeshData")
      .def("positions", array_in<&Mesh::positions>)
      .def("triangles", array_in<&Mesh::triangles>)
      .def("normals", array_in<&Mesh::normals>)
      .def("uvs", array_in<&Mesh::uvs>)
      .def("colors", array_in<&Mesh::colors>)
      .def(
          "asset", [](const Mesh& mesh) { return Asset(mesh); }, Released())
      .def(
          "save",
          [](const Mesh& mesh, const fs::path& path, std::string_view up) {
            Settings parsed;
            set(parsed, "up", up);
            save_mesh(path, mesh, parsed.up.value_or(Axis::z));
          },
          Released());
  nb::class_<ReducedMesh>(module, "ReducedMesh")
      .def_ro("mesh", &ReducedMesh::mesh)
      .def_ro("deviation", &ReducedMesh::deviation_m);
  nb::class_<Collider>(module, "Collider").def_ro("mesh", &Collider::mesh).def_ro("spacing", &Collider::spacing_m);
  nb::class_<Proxy>(module, "Proxy")
      .def_ro("mesh", &Proxy::mesh)
      .def_ro("diameter", &Proxy::diameter_m)
      .def_ro("switch_distance", &Proxy::switch_distance_m)
      .def_ro("screen_size", &Proxy::screen_size)
      .def_ro("texture_size", &Proxy::texture_size);
}

}  // namespace

void bind_mesh_tools(nb::module_& module) {
  bind_group<LodSettings>(module, "LodSettings");
  bind_group<ProxySettings>(module, "ProxySettings");
  bind_group<ColliderSettings>(module, "ColliderSettings");
  bind_results(module);
  const auto any = nb::arg();
  const auto optional = nb::arg().none();
  module.def("check_mesh_name", check_mesh_name);
  module.def(
      "write_lods",
      [](const fs::path& input, const fs::path& output, const LodSettings& settings, const LoadSettings& reading,
         const Resources& resources, nb::handle callback) {
        return to_json(write_lods(input, output, settings, reading, resources, progress_for(callback)));
      },
      any, any, any, any, any, optional, Released());
  module.def(
      "write_scene_lods",
      [](const Scene& scene, const fs::path& output, const LodSettings& settings, nb::handle callback) {
        return to_json(write_lods(scene, output, settings, progress_for(callback)));
      },
      any, any, any, optional, Released());
  module.def(
      "reduce",
      [](const Array<double>& positions, const Array<std::uint32_t>& triangles, const Array<float>& normals,
         const Array<float>& uvs, const Array<float>& colors, const LodSettings& settings, const Resources& resources,
         nb::handle callback) {
        const nb::gil_scoped_release released;
        return reduce({rows_of<Double3>(positions), rows_of<std::array<std::uint32_t, 3>>(triangles),
                       rows_of<Float3>(normals), rows_of<Float2>(uvs), rows_of<Float4>(colors)},
                      settings, resources, progress_for(callback));
      },
      optional, optional, optional, optional, optional, any, any, optional);
  module.def(
      "make_proxy",
      [](const Scene& scene, const ProxySettings& settings, nb::handle callback) {
        return make_proxy(scene, settings, progress_for(callback));
      },
      any, any, optional, Released());
  module.def(
      "make_collider",
      [](const Scene& scene, const ColliderSettings& settings, nb::handle callback) {
        return make_collider(scene, settings, progress_for(callback));
      },
      any, any, optional, Released());
  module.def(
      "import_with_collider",
      [](const Paths& inputs, const fs::path& output, const ColliderSettings& collider, const LoadSettings& settings,
         const Resources& resources, nb::handle callback) {
        return import_with_collider(inputs, output, collider, settings, resources, progress_for(callback));
      },
      any, any, any, any, any, optional, Released());
}

}  // namespace scanlight::python

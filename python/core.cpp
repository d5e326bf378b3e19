// The C++ interface as it is. The package's Python files give it its shape; _core.pyi types it.

#include "arrays.h"
#include "binding.h"

namespace scanlight::python {
namespace {

namespace fs = std::filesystem;

void bind_settings(nb::module_& module) {
  nb::class_<SettingInfo>(module, "SettingInfo")
      .def_ro("name", &SettingInfo::name)
      .def_ro("form", &SettingInfo::form)
      .def_ro("help", &SettingInfo::help)
      .def_ro("value", &SettingInfo::value)
      .def_ro("is_list", &SettingInfo::is_list);
  bind_group<Resources>(module, "Resources");
  bind_group<LoadSettings>(module, "LoadSettings");
  bind_group<Settings>(module, "Settings");
  bind_group<ObjectSettings>(module, "ObjectSettings");
  bind_group<Shot>(module, "Shot");
  bind_group<Light>(module, "Light");
  module.def("nearest_name", nearest_name);
}

void bind_assets(nb::module_& module) {
  nb::class_<Info>(module, "Info")
      .def_prop_ro("kind", [](const Info& info) { return to_string(info.kind); })
      .def_prop_ro("up", [](const Info& info) { return to_string(info.up); })
      .def_ro("count", &Info::count)
      .def_ro("min", &Info::min)
      .def_ro("max", &Info::max)
      .def_ro("up_is_stated", &Info::up_is_stated)
      .def_ro("crs", &Info::crs)
      .def_ro("attributes", &Info::attributes)
      .def_ro("notes", &Info::notes);
  nb::class_<Asset>(module, "Asset").def("info", &Asset::info).def("name", &Asset::name);

  const auto progress = nb::arg().none();
  module.def(
      "load",
      [](const Paths& inputs, const LoadSettings& settings, const Resources& resources, nb::handle callback) {
        return load_tiles(inputs, settings, resources, progress_for(callback));
      },
      nb::arg(), nb::arg(), nb::arg(), progress, Released());
  module.def(
      "import_asset",
      [](const Paths& inputs, const fs::path& output, const LoadSettings& settings, const Resources& resources,
         nb::handle callback) { return import_asset(inputs, output, settings, resources, progress_for(callback)); },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), progress, Released());
  module.def(
      "inspect",
      [](const fs::path& input, const LoadSettings& settings, const Resources& resources) {
        return inspect(input, settings, resources, progress_for(Py_None));
      },
      Released());
}

void bind_scene(nb::module_& module) {
  nb::enum_<ColorFormat>(module, "ColorFormat")
      .value("srgb8", ColorFormat::srgb8)
      .value("linear", ColorFormat::linear)
      .value("none", ColorFormat::none);
  nb::class_<ViewStats> stats(module, "ViewStats");
  stats.def_ro("points", &ViewStats::points)
      .def_ro("splats", &ViewStats::splats)
      .def_ro("triangles", &ViewStats::triangles)
      .def_ro("pixel_error", &ViewStats::pixel_error);
  nb::class_<Frame>(module, "Frame")
      .def_ro("color", &Frame::color)
      .def_ro("depth", &Frame::depth)
      .def_ro("normals", &Frame::normals)
      .def_ro("labels", &Frame::labels)
      .def_ro("filled", &Frame::filled)
      .def_ro("range", &Frame::range)
      .def_ro("ambient_occlusion", &Frame::ambient_occlusion)
      .def_ro("views", &Frame::views, nb::rv_policy::copy)
      .def_ro("milliseconds", &Frame::milliseconds)
      .def_ro("passes", &Frame::passes)
      .def_ro("pages_read", &Frame::pages_read)
      .def_ro("resident_bytes", &Frame::resident_bytes)
      .def_ro("splats_over_capacity", &Frame::splats_over_capacity);
  nb::class_<Object>(module, "Object")
      .def("asset", &Object::asset)
      .def("pose", &Object::pose, Released())
      .def("set_pose", &Object::set_pose, Released())
      .def("trajectory", &Object::trajectory, Released())
      .def("set_trajectory", &Object::set_trajectory, nb::arg().none(), Released())
      .def("settings", &Object::settings, Released())
      .def("set_settings", &Object::set_settings, Released())
      .def("identity", [](const Object& object) { return reinterpret_cast<std::uintptr_t>(&object.state()); });
  nb::class_<Scene> scenes(module, "Scene");
  bind_sensors(module, scenes);
  bind_light(module, scenes);
  bind_visibility(module, scenes, stats);
  scenes.def(nb::init<const Resources&>(), Released())
      .def("add", &Scene::add, nb::arg(), nb::arg(), nb::arg().none(), Released())
      .def(
          "add_input",
          [](Scene& scene, const fs::path& input, const LoadSettings& settings) {
            return scene.add_input(input, settings, progress_for(Py_None));
          },
          Released())
      .def("remove", &Scene::remove, Released())
      .def("objects", &Scene::objects, Released())
      .def("settings", &Scene::settings, Released())
      .def("set_settings", &Scene::set_settings, Released())
      .def("lights", &Scene::lights, Released())
      .def("set_lights", &Scene::set_lights, Released())
      .def("shot", &Scene::shot, Released())
      .def(
          "up", [](const Scene& scene) { return to_string(scene.up()); }, Released())
      .def("notes", &Scene::notes, Released())
      .def("device_name", &Scene::device_name, Released())
      .def("save", &Scene::save, Released())
      .def("compose", &Scene::compose, Released())
      .def(
          "export_to",
          [](const Scene& scene, const fs::path& path) { return scene.export_to(path, progress_for(Py_None)); },
          Released());
  nb::class_<Outputs>(module, "Outputs")
      .def(nb::init<>())
      .def_rw("color", &Outputs::color)
      .def_rw("depth", &Outputs::depth)
      .def_rw("normals", &Outputs::normals)
      .def_rw("labels", &Outputs::labels)
      .def_rw("filled", &Outputs::filled)
      .def_rw("range", &Outputs::range)
      .def_rw("ambient_occlusion", &Outputs::ambient_occlusion)
      .def_rw("into", &Outputs::into);
}

}  // namespace

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  const nb::exception<Error> error(module, "Error", PyExc_RuntimeError);
  const nb::exception<UsageError> usage_error(module, "UsageError",
                                              nb::make_tuple(error, nb::handle(PyExc_ValueError)));
  module.attr("version") = SCANLIGHT_VERSION;
  bind_settings(module);
  bind_assets(module);
  bind_arrays(module);
  bind_live(module);
  bind_scene(module);
  bind_mesh_tools(module);
  bind_viewer(module);
}

}  // namespace scanlight::python

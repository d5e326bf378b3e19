// The C++ interface as it is. The package's Python files give it its shape; _core.pyi types it.

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <scanlight/scanlight.h>

#include "arrays.h"

namespace scanlight::python {
namespace {

namespace nb = nanobind;
namespace fs = std::filesystem;

// Every call that may wait for a scene lets go of the interpreter, whose lock a progress callback needs.
using Released = nb::call_guard<nb::gil_scoped_release>;
using Poses = nb::ndarray<const double, nb::shape<-1, 4, 4>, nb::c_contig, nb::device::cpu>;

/// Passes progress on, if `callback` is not None, and lets Ctrl-C through.
Progress progress_for(nb::handle callback) {
  return [callback](std::string_view step, double fraction) {
    const nb::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!callback.is_none()) callback(step, fraction);
  };
}

template <class Group>
void bind_group(nb::module_& module, const char* name) {
  nb::class_<Group>(module, name).def(nb::init<>()).def("describe", describe<Group>).def("set", set<Group>);
}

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

void bind_cameras(nb::module_& module) {
  nb::class_<Camera>(module, "Camera")
      .def("__init__",
           [](Camera* self, bool orthographic, int width, int height, double fx, double fy, double cx, double cy,
              double near, double far) {
             new (self) Camera{orthographic ? Projection::orthographic : Projection::pinhole,
                               width,
                               height,
                               fx,
                               fy,
                               cx,
                               cy,
                               near,
                               far};
           })
      .def_static("pinhole", &Camera::pinhole)
      .def_static("orthographic", &Camera::orthographic)
      .def_prop_ro("is_orthographic",
                   [](const Camera& camera) { return camera.projection == Projection::orthographic; })
      .def_ro("width", &Camera::width)
      .def_ro("height", &Camera::height)
      .def_ro("fx", &Camera::fx)
      .def_ro("fy", &Camera::fy)
      .def_ro("cx", &Camera::cx)
      .def_ro("cy", &Camera::cy)
      .def_ro("near", &Camera::near)
      .def_ro("far", &Camera::far);
  nb::class_<PosedCamera>(module, "PosedCamera")
      .def_ro("camera", &PosedCamera::camera)
      .def_ro("pose", &PosedCamera::pose);
  module.def("look_at", [](const Double3& eye, const Double3& target, std::string_view up) {
    Settings parsed;
    set(parsed, "up", up);
    return look_at(eye, target, parsed.up.value_or(Axis::z));
  });
}

void bind_scene(nb::module_& module) {
  nb::enum_<ColorFormat>(module, "ColorFormat")
      .value("srgb8", ColorFormat::srgb8)
      .value("linear", ColorFormat::linear)
      .value("none", ColorFormat::none);
  nb::class_<ViewStats>(module, "ViewStats")
      .def_ro("points", &ViewStats::points)
      .def_ro("splats", &ViewStats::splats)
      .def_ro("triangles", &ViewStats::triangles)
      .def_ro("pixel_error", &ViewStats::pixel_error);
  nb::class_<Frame>(module, "Frame")
      .def_ro("color", &Frame::color)
      .def_ro("depth", &Frame::depth)
      .def_ro("normals", &Frame::normals)
      .def_ro("labels", &Frame::labels)
      .def_ro("filled", &Frame::filled)
      .def_ro("views", &Frame::views, nb::rv_policy::copy)
      .def_ro("milliseconds", &Frame::milliseconds)
      .def_ro("passes", &Frame::passes)
      .def_ro("pages_read", &Frame::pages_read)
      .def_ro("resident_bytes", &Frame::resident_bytes);
  nb::class_<Object>(module, "Object")
      .def("asset", &Object::asset)
      .def("pose", &Object::pose, Released())
      .def("set_pose", &Object::set_pose, Released())
      .def("settings", &Object::settings, Released())
      .def("set_settings", &Object::set_settings, Released())
      .def("identity", [](const Object& object) { return reinterpret_cast<std::uintptr_t>(&object.state()); });
  nb::class_<Scene>(module, "Scene")
      .def(nb::init<const Resources&>(), Released())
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
      .def("compose", &Scene::compose, Released())
      .def("render",
           [](const Scene& scene, const Camera& camera, const Poses& poses, const Outputs& outputs,
              const Settings& settings) {
             const nb::gil_scoped_release released;
             return scene.render(camera, {reinterpret_cast<const Pose*>(poses.data()), poses.shape(0)}, outputs,
                                 settings);
           })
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
      .def_rw("filled", &Outputs::filled);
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
  bind_cameras(module);
  bind_scene(module);
}

}  // namespace scanlight::python

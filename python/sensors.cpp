// Cameras, lidars, trajectories and rigs.

#include "binding.h"

namespace scanlight::python {
namespace {

template <class Scalar, int Width>
using Rows = nb::ndarray<const Scalar, nb::shape<-1, Width>, nb::c_contig, nb::device::cpu>;

template <class Scalar, int Width>
std::span<const std::array<Scalar, Width>> rows_of(const Rows<Scalar, Width>& array) {
  return {reinterpret_cast<const std::array<Scalar, Width>*>(array.data()), array.shape(0)};
}

template <std::size_t Width>
nb::ndarray<nb::numpy, double> to_numpy(std::vector<std::array<double, Width>> rows) {
  using Held = std::vector<std::array<double, Width>>;
  auto* const held = new Held(std::move(rows));
  return {held->data(), {held->size(), Width}, nb::capsule(held, [](void* owned) noexcept {
            delete static_cast<Held*>(owned);
          })};
}

void bind_cameras(nb::module_& module) {
  nb::class_<Camera>(module, "Camera")
      .def(nb::init<>())
      .def_static("of", &Camera::of)
      .def_prop_rw(
          "projection",
          [](const Camera& camera) {
            const std::vector<SettingInfo> settings = describe(Shot{.projection = camera.projection});
            return std::ranges::find(settings, "projection", &SettingInfo::name)->value;
          },
          [](Camera& camera, std::string_view name) {
            Shot parsed;
            set(parsed, "projection", name);
            camera.projection = parsed.projection;
          })
      .def_rw("width", &Camera::width)
      .def_rw("height", &Camera::height)
      .def_rw("fx", &Camera::fx)
      .def_rw("fy", &Camera::fy)
      .def_rw("cx", &Camera::cx)
      .def_rw("cy", &Camera::cy)
      .def_rw("near", &Camera::near)
      .def_rw("far", &Camera::far)
      .def_rw("distortion", &Camera::distortion)
      .def_rw("readout", &Camera::readout)
      .def("project",
           [](const Camera& camera, const Rows<double, 3>& points) {
             return to_numpy(camera.project(rows_of<double, 3>(points)));
           })
      .def("directions", [](const Camera& camera, const Rows<double, 2>& pixels) {
        return to_numpy(camera.directions(rows_of<double, 2>(pixels)));
      });
  nb::class_<PosedCamera>(module, "PosedCamera")
      .def_ro("camera", &PosedCamera::camera)
      .def_ro("pose", &PosedCamera::pose)
      .def_ro("name", &PosedCamera::name);
  module.def("load_cameras", load_cameras, Released());
  module.def("look_at", [](const Double3& eye, const Double3& target, std::string_view up) {
    Settings parsed;
    set(parsed, "up", up);
    return look_at(eye, target, parsed.up.value_or(Axis::z));
  });
}

void bind_lidars(nb::module_& module) {
  using BeamRows = std::vector<std::array<double, 5>>;
  bind_group<LidarSettings>(module, "LidarSettings");
  nb::class_<Lidar, LidarSettings>(module, "Lidar")
      .def(nb::init<>())
      .def_static("load", &Lidar::load, Released())
      .def_static("presets", &Lidar::presets)
      .def("copy", [](const Lidar& lidar) { return lidar; })
      .def_rw("firing_rate", &Lidar::firing_rate)
      .def_prop_rw(
          "beams",
          [](const Lidar& lidar) {
            BeamRows rows;
            for (const Beam& b : lidar.beams)
              rows.push_back({b.elevation, b.azimuth, b.origin[0], b.origin[1], b.origin[2]});
            return rows;
          },
          [](Lidar& lidar, const BeamRows& rows) {
            lidar.beams.clear();
            for (const auto& [elevation, azimuth, x, y, z] : rows)
              lidar.beams.push_back({elevation, azimuth, {x, y, z}});
          })
      .def("set_pattern",
           [](Lidar& lidar, const Rows<float, 3>& directions, int rings) {
             const std::span<const Float3> rows = rows_of<float, 3>(directions);
             lidar.pattern = std::make_shared<const ScanPattern>(rings, std::vector(rows.begin(), rows.end()));
           })
      .def("ring_count", &Lidar::ring_count)
      .def("column_count", &Lidar::column_count);
  nb::class_<RayStats>(module, "RayStats")
      .def_ro("milliseconds", &RayStats::milliseconds)
      .def_ro("passes", &RayStats::passes)
      .def_ro("pages_read", &RayStats::pages_read)
      .def_ro("resident_bytes", &RayStats::resident_bytes);
  nb::class_<Sweep, RayStats>(module, "Sweep")
      .def_ro("range_image", &Sweep::range_image)
      .def_ro("intensity_image", &Sweep::intensity_image)
      .def_ro("label_image", &Sweep::label_image)
      .def_ro("xyz", &Sweep::xyz)
      .def_ro("range", &Sweep::range)
      .def_ro("intensity", &Sweep::intensity)
      .def_ro("ring", &Sweep::ring)
      .def_ro("time", &Sweep::time)
      .def_ro("label", &Sweep::label)
      .def_ro("return_index", &Sweep::return_index)
      .def_ro("starts", &Sweep::starts)
      .def("save", &Sweep::save, Released());
  nb::class_<RayHits, RayStats>(module, "RayHits")
      .def_ro("range", &RayHits::range)
      .def_ro("intensity", &RayHits::intensity)
      .def_ro("label", &RayHits::label);
}

void bind_rigs(nb::module_& module) {
  bind_group<TrajectorySettings>(module, "TrajectorySettings");
  bind_group<Simulation>(module, "Simulation");
  bind_group<Sensor>(module, "Sensor")
      .def_ro("name", &Sensor::name)
      .def_ro("outputs", &Sensor::outputs)
      .def_rw("camera", &Sensor::camera, nb::rv_policy::copy)
      .def_rw("lidar", &Sensor::lidar, nb::rv_policy::copy);
  nb::class_<Trajectory>(module, "Trajectory")
      .def("__init__",
           [](Trajectory* self, const std::vector<double>& times, const Poses& poses) {
             new (self) Trajectory(times, {poses_of(poses).begin(), poses_of(poses).end()});
           })
      .def_static("load", &Trajectory::load, Released())
      .def("times", &Trajectory::times)
      .def("at", &Trajectory::at)
      .def("mounted", &Trajectory::mounted);
}

nb::dict simulate(const Scene& scene, const Trajectory& trajectory, const std::filesystem::path& output,
                  const Simulation& simulation, nb::handle callback) {
  const SimulationReport report = [&] {
    const nb::gil_scoped_release released;
    return scene.simulate(trajectory, output, simulation, progress_for(callback));
  }();
  nb::dict result;
  result["pictures"] = report.pictures, result["sweeps"] = report.sweeps, result["kept"] = report.kept;
  result["bytes"] = report.bytes, result["seconds"] = report.seconds, result["notes"] = report.notes;
  result["render_seconds"] = report.render_seconds, result["encode_seconds"] = report.encode_seconds;
  result["write_seconds"] = report.write_seconds;
  return result;
}

}  // namespace

void bind_sensors(nb::module_& module, nb::class_<Scene>& scene) {
  using Times = std::vector<double>;
  using Into = std::vector<Destination>;
  bind_cameras(module);
  bind_lidars(module);
  bind_rigs(module);
  const auto any = nb::arg();
  scene
      .def(
          "render",
          [](const Scene& self, const Camera& camera, const Poses& poses, const Outputs& outputs,
             const Settings& settings) { return self.render(camera, poses_of(poses), outputs, settings); },
          Released())
      .def(
          "render_along",
          [](const Scene& self, const Camera& camera, const Trajectory& path, const Times& times,
             const Outputs& outputs,
             const Settings& settings) { return self.render(camera, path, times, outputs, settings); },
          Released())
      .def(
          "scan",
          [](const Scene& self, const Lidar& lidar, const Poses& poses, bool points, const Into& into,
             const Settings& settings) { return self.scan(lidar, poses_of(poses), {points, into}, settings); },
          Released())
      .def(
          "scan_along",
          [](const Scene& self, const Lidar& lidar, const Trajectory& path, const Times& times, bool points,
             const Into& into,
             const Settings& settings) { return self.scan(lidar, path, times, {points, into}, settings); },
          Released())
      .def(
          "cast_rays",
          [](const Scene& self, const Rows<double, 3>& origins, const Rows<double, 3>& directions, double min_range,
             double max_range, std::optional<double> time, const Settings& settings) {
            return self.cast_rays(rows_of<double, 3>(origins), rows_of<double, 3>(directions),
                                  {min_range, max_range, time}, settings);
          },
          any, any, any, any, nb::arg().none(), any, Released())
      .def("sensors", &Scene::sensors, Released())
      .def("set_sensors", &Scene::set_sensors, Released())
      .def("simulate", simulate, any, any, any, nb::arg().none());
}

}  // namespace scanlight::python

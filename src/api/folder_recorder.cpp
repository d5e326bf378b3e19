// A folder of files, each of which appears whole or not at all. So whatever is there is done, and shards can share it.

#include <atomic>
#include <nlohmann/json.hpp>

#include "api/fingerprint.h"
#include "api/recorder.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/names.h"
#include "io/sensors/camera_files.h"
#include "io/sensors/trajectory_file.h"

namespace scanlight {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// Of everything that decides what frames show, other than the sensors' own descriptions.
class RunPrint {
 public:
  RunPrint(const Scene& scene, const RunPlan& plan) {
    add_group(scene.settings());
    for (const Light& light : scene.lights()) add_group(light);
    add_track(plan.trajectory.state());
    for (const Object& object : scene.objects()) {
      add_group(object.settings());
      add(std::span(std::array{object.pose()}.data(), 1));
      if (const std::optional<Trajectory> trajectory = object.trajectory()) add_track(trajectory->state());
      add_asset(object.state().data());
    }
    for (const Sensor& sensor : plan.sensors) {
      if (sensor.lidar && sensor.lidar->pattern) add(std::span(sensor.lidar->pattern->directions));
    }
  }

  std::string text() const { return fmt::format("{:016x}", print_.value()); }

 private:
  template <class T>
  void add(std::span<T> values) {
    print_.add_bytes(std::as_bytes(values));
  }
  template <class Group>
  void add_group(const Group& group) {
    for (const SettingInfo& setting : describe(group)) add(std::span(setting.value.c_str(), setting.value.size() + 1));
  }
  void add_track(const Track& track) { add(std::span(track.keys)), add(std::span(&track.mount, 1)); }

  /// Reading every page could take longer than the run. The last is the coarsest, and so samples them all.
  void add_asset(const Asset::State& asset) {
    const PagedAsset& paged = *asset.paged;
    const std::array numbers{asset.scale, static_cast<double>(asset.up), static_cast<double>(paged.info().count)};
    add(std::span(numbers.data(), numbers.size())), add(std::span(&paged.info().bounds_m, 1)),
        add(std::span(*paged.materials()));
    for (const PageInfo& page : paged.pages()) add(std::span(&page.bounds.box, 1));
    if (!paged.pages().empty()) add(std::span(*paged.read(paged.pages().size() - 1)));
  }

  Fingerprint print_;
};

Json description_of(const Sensor& sensor) {
  Json json{{"name", sensor.name}, {"rate", rate_of(sensor)}, {"rig_from_sensor", sensor.mount()}};
  if (const std::optional<Camera>& c = sensor.camera) {
    json["camera"] = {{"projection", name_of(c->projection)},
                      {"size", {c->width, c->height}},
                      {"fx", c->fx},
                      {"fy", c->fy},
                      {"cx", c->cx},
                      {"cy", c->cy},
                      {"distortion", c->distortion},
                      {"near", c->near},
                      {"far", c->far},
                      {"readout", c->readout}};
  }
  if (const std::optional<Lidar>& lidar = sensor.lidar) {
    Json& out = json["lidar"];
    for (const SettingInfo& setting : describe<LidarSettings>(*lidar)) {
      const Json number = Json::parse(setting.value, nullptr, false);
      if (!setting.value.empty()) out[setting.name] = number.is_discarded() ? Json(setting.value) : number;
    }
    out["rings"] = lidar->ring_count(), out["columns"] = lidar->column_count();
    for (const Beam& beam : lidar->beams)
      out["beams"].push_back({{"elevation", beam.elevation}, {"azimuth", beam.azimuth}, {"origin", beam.origin}});
  }
  return json;
}

void write_text(const fs::path& path, std::string_view text) { write_file(path, std::as_bytes(std::span(text))); }

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail_in(path, "cannot be made a folder: {}.", error.message());
}

class FolderRecorder final : public Recorder {
 public:
  FolderRecorder(fs::path path, const RunPlan& plan, const Scene& scene) : path_(std::move(path)), plan_(plan) {
    Json rig{{"fingerprint", RunPrint(scene, plan).text()}};
    for (const Sensor& sensor : plan.sensors) rig["sensors"].push_back(description_of(sensor));
    claim(rig.dump(2) + "\n");
    for (int i = 0; i < std::ssize(plan.sensors); ++i) {
      const Sensor& sensor = plan.sensors[i];
      for (const fs::path& file : files_of({.sensor = i})) make_folder(file.parent_path());
      if (sensor.camera)
        write_text(path_ / sensor.name / "calibration.yaml", io::calibration_text(*sensor.camera, sensor.name));
      const Trajectory mounted = plan.trajectory.mounted(sensor.mount());
      std::string poses;
      for (int number = 0; number < plan.frame_counts[i]; ++number)
        poses += io::tum_line(plan.time_s(i, number), mounted.state().at(plan.time_s(i, number)));
      write_text(path_ / sensor.name / "poses.tum", poses);
    }
  }

  /// A file is empty if the power failed before it reached the disk.
  bool holds(const Moment& moment) const override {
    return std::ranges::all_of(files_of(moment), [](const fs::path& file) {
      std::error_code absent;
      return fs::file_size(file, absent) > 0 && !absent;
    });
  }

  std::function<void()> encode(const Capture& capture) override {
    const std::vector<fs::path> files = files_of(capture.moment);
    const std::vector<CameraOutput> outputs = outputs_of(plan_.sensors[capture.moment.sensor]);
    for (std::size_t i = 0; i < files.size(); ++i) {
      outputs.empty() ? io::write_sweep(files[i], returns_of(capture.sweep, 0))
                      : (capture.frame.*outputs[i].pictures).save(files[i]);
      bytes_ += fs::file_size(files[i]);
    }
    return [] {};
  }

  std::uint64_t finish() override { return bytes_; }

 private:
  std::vector<fs::path> files_of(const Moment& moment) const {
    const Sensor& sensor = plan_.sensors[moment.sensor];
    std::vector<fs::path> files;
    const auto add = [&](std::string_view folder, std::string_view extension) {
      files.push_back(path_ / sensor.name / folder / fmt::format("{:06}{}", moment.number, extension));
    };
    if (sensor.lidar) add("points", ".pcd");
    for (const CameraOutput& output : outputs_of(sensor)) add(output.name, output.extension);
    return files;
  }

  /// Another run's frames must be neither kept as this one's nor overwritten. A shard writes rig.json before it makes
  /// any folder, so they are looked for in the other order.
  void claim(const std::string& rig) const {
    const fs::path file = path_ / "rig.json";
    std::error_code absent;
    const bool in_use =
        std::ranges::any_of(plan_.sensors, [&](const Sensor& s) { return fs::exists(path_ / s.name, absent); });
    if (fs::exists(file, absent) ? as_text(InputFile(file).read_all()) != rig : in_use)
      fail_in(path_,
              "holds a run with another scene, rig, trajectory or settings. Choose another folder, or empty this one.");
    make_folder(path_);
    write_text(file, rig);
  }

  fs::path path_;
  const RunPlan& plan_;
  std::atomic<std::uint64_t> bytes_ = 0;
};

}  // namespace

std::unique_ptr<Recorder> record_to_folder(const fs::path& path, const RunPlan& plan, const Scene& scene) {
  return std::make_unique<FolderRecorder>(path, plan, scene);
}

}  // namespace scanlight

// A ROS 2 bag. Its frames are map, base_link for the rig, NAME for each sensor, and NAME_optical for each camera.

#include "api/recorder.h"
#include "base/fail.h"
#include "io/sensors/ros_messages.h"

namespace scanlight {
namespace {

constexpr int kTf = 0, kStaticTf = 1;

/// After those of the transforms, each sensor has its camera_info or its points, and then its pictures.
std::vector<io::McapChannel> channels_of(const RunPlan& plan, std::vector<int>& first_channels) {
  std::vector channels{io::ros_channel("/tf", io::RosType::transforms),
                       io::ros_channel("/tf_static", io::RosType::transforms, true)};
  for (const Sensor& sensor : plan.sensors) {
    first_channels.push_back(static_cast<int>(channels.size()));
    const auto add = [&](std::string_view topic, io::RosType type) {
      channels.push_back(io::ros_channel(fmt::format("/{}/{}", sensor.name, topic), type));
    };
    sensor.camera ? add("camera_info", io::RosType::camera_info) : add("points", io::RosType::points);
    for (const CameraOutput& output : outputs_of(sensor)) add(output.topic, io::RosType::image);
  }
  return channels;
}

/// A double holds a Unix time to a quarter of a microsecond, so the digits after that are noise.
std::uint64_t start_ns_of(const Track& track) {
  if (track.start_s() < 0 || track.end_s() >= 0x1p31)
    fail("the trajectory runs from {} to {} s, but a bag's times must be 0 to 2^31. Shift its times.", track.start_s(),
         track.end_s());
  return std::llround(track.start_s() * 1e6) * 1000;
}

class BagRecorder final : public Recorder {
 public:
  BagRecorder(const std::filesystem::path& path, const RunPlan& plan, const Moment& first, Compression compression)
      : plan_(plan),
        first_(first),
        compressed_(compression == Compression::zstd),
        start_ns_(start_ns_of(plan.trajectory.state())),
        writer_(path, channels_of(plan, first_channels_)) {}

  bool holds(const Moment& /*moment*/) const override { return false; }

  std::function<void()> encode(const Capture& capture) override {
    const Moment& moment = capture.moment;
    const Sensor& sensor = plan_.sensors[moment.sensor];
    const io::RosHeader header{start_ns_ + moment.since_start_ns,
                               sensor.camera ? sensor.name + "_optical" : sensor.name};
    std::vector<io::McapMessage> messages;
    if (moment.sensor == first_.sensor && moment.number == first_.number)
      messages.push_back({kStaticTf, 0, io::ros_transforms(header.time_ns, mounts())});
    if (moment.first_at_its_time) {
      const io::RosTransform rig{"map", "base_link",
                                 plan_.trajectory.state().at(plan_.time_s(moment.sensor, moment.number))};
      messages.push_back({kTf, 0, io::ros_transforms(header.time_ns, {&rig, 1})});
    }
    int channel = first_channels_[moment.sensor];
    const auto add = [&](io::Rope data) {
      messages.push_back({channel++, static_cast<std::uint32_t>(moment.number), std::move(data)});
    };
    add(sensor.camera ? io::ros_camera_info(header, *sensor.camera)
                      : io::ros_points(header, returns_of(capture.sweep, 0)));
    for (const CameraOutput& output : outputs_of(sensor)) add(io::ros_image(header, capture.frame.*output.pictures));
    return [this, chunk = io::McapChunk(header.time_ns, messages, compressed_)] { writer_.add(chunk); };
  }

  std::uint64_t finish() override { return writer_.finish(); }

 private:
  std::vector<io::RosTransform> mounts() const {
    std::vector<io::RosTransform> transforms;
    for (const Sensor& sensor : plan_.sensors) {
      transforms.push_back({"base_link", sensor.name, to_affine(Sensor{{}, sensor.position, sensor.rotation}.mount())});
      if (sensor.camera) transforms.push_back({sensor.name, sensor.name + "_optical", {kBodyFromOptical}});
    }
    return transforms;
  }

  const RunPlan& plan_;
  Moment first_;
  bool compressed_;
  std::uint64_t start_ns_;
  std::vector<int> first_channels_;
  io::McapWriter writer_;
};

}  // namespace

std::unique_ptr<Recorder> record_to_bag(const std::filesystem::path& path, const RunPlan& plan, const Moment& first,
                                        Compression compression) {
  return std::make_unique<BagRecorder>(path, plan, first, compression);
}

}  // namespace scanlight

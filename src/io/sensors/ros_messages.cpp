#include "io/sensors/ros_messages.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/sensors/camera_files.h"
#include "sensor/track.h"

namespace scanlight::io {
namespace {

/// Little-endian CDR, in which a number is aligned to its size, counted from after the first four bytes.
class Cdr {
 public:
  Rope rope = Rope().add(std::string_view("\0\1\0\0", 4));

  template <Number T>
  Cdr& operator<<(T number) {
    while ((rope.size() - 4) % sizeof(T) != 0) rope << char();
    rope << number;
    return *this;
  }
  Cdr& operator<<(std::string_view text) {
    count(text.size() + 1).rope.add(text) << char();
    return *this;
  }
  Cdr& operator<<(const RosHeader& header) {
    constexpr std::uint64_t kSecond = 1'000'000'000;
    return count(header.time_ns / kSecond).count(header.time_ns % kSecond) << header.frame;
  }
  Cdr& operator<<(std::span<const double> numbers) {
    for (const double number : numbers) *this << number;
    return *this;
  }
  Cdr& count(std::size_t value) { return *this << static_cast<std::uint32_t>(value); }
  Cdr& bytes(std::shared_ptr<const void> owner, std::string_view data) {
    count(data.size()).rope.hold(std::move(owner), data);
    return *this;
  }
};

std::string dependency(std::string_view name, std::string_view fields) {
  return fmt::format("{:=<80}\nMSG: {}\n{}", "", name, fields);
}

std::pair<std::string, std::string> name_and_definition(RosType type) {
  const std::string header = dependency("std_msgs/Header", "builtin_interfaces/Time stamp\nstring frame_id\n") +
                             dependency("builtin_interfaces/Time", "int32 sec\nuint32 nanosec\n");
  switch (type) {
    case RosType::transforms:
      return {"tf2_msgs/msg/TFMessage",
              "geometry_msgs/TransformStamped[] transforms\n" +
                  dependency("geometry_msgs/TransformStamped",
                             "std_msgs/Header header\nstring child_frame_id\ngeometry_msgs/Transform transform\n") +
                  dependency("geometry_msgs/Transform",
                             "geometry_msgs/Vector3 translation\ngeometry_msgs/Quaternion rotation\n") +
                  dependency("geometry_msgs/Vector3", "float64 x\nfloat64 y\nfloat64 z\n") +
                  dependency("geometry_msgs/Quaternion", "float64 x\nfloat64 y\nfloat64 z\nfloat64 w\n") + header};
    case RosType::image:
      return {"sensor_msgs/msg/Image",
              "std_msgs/Header header\nuint32 height\nuint32 width\nstring encoding\nuint8 is_bigendian\nuint32 "
              "step\nuint8[] data\n" +
                  header};
    case RosType::camera_info:
      return {
          "sensor_msgs/msg/CameraInfo",
          "std_msgs/Header header\nuint32 height\nuint32 width\nstring distortion_model\nfloat64[] d\nfloat64[9] k\n"
          "float64[9] r\nfloat64[12] p\nuint32 binning_x\nuint32 binning_y\nsensor_msgs/RegionOfInterest roi\n" +
              dependency("sensor_msgs/RegionOfInterest",
                         "uint32 x_offset\nuint32 y_offset\nuint32 height\nuint32 width\nbool do_rectify\n") +
              header};
    case RosType::points: break;
  }
  return {
      "sensor_msgs/msg/PointCloud2",
      "std_msgs/Header header\nuint32 height\nuint32 width\nsensor_msgs/PointField[] fields\nbool is_bigendian\n"
      "uint32 point_step\nuint32 row_step\nuint8[] data\nbool is_dense\n" +
          dependency("sensor_msgs/PointField",
                     "uint8 INT8=1\nuint8 UINT8=2\nuint8 INT16=3\nuint8 UINT16=4\nuint8 INT32=5\nuint8 UINT32=6\n"
                     "uint8 FLOAT32=7\nuint8 FLOAT64=8\nstring name\nuint32 offset\nuint8 datatype\nuint32 count\n") +
          header};
}

}  // namespace

McapChannel ros_channel(std::string topic, RosType type, bool latched) {
  // Keep-last and reliable; transient-local or volatile. Every release reads integers, and only later ones names.
  constexpr std::string_view kForever = "{sec: 9223372036, nsec: 854775807}";
  auto [name, definition] = name_and_definition(type);
  return {
      std::move(topic), std::move(name), std::move(definition),
      fmt::format("- history: 1\n  depth: {0}\n  reliability: 1\n  durability: {1}\n  deadline: {2}\n  lifespan: {2}\n"
                  "  liveliness: 1\n  liveliness_lease_duration: {2}\n  avoid_ros_namespace_conventions: false",
                  latched ? 1 : 10, latched ? 1 : 2, kForever)};
}

Rope ros_transforms(std::uint64_t time_ns, std::span<const RosTransform> transforms) {
  Cdr cdr;
  cdr.count(transforms.size());
  for (const auto& [parent, child, pose] : transforms) {
    const Quaternion q = unit_quaternion(pose.linear);
    cdr << RosHeader{time_ns, parent} << child << to_array(pose.translation) << q[1] << q[2] << q[3] << q[0];
  }
  return cdr.rope;
}

Rope ros_image(const RosHeader& header, const Pictures& picture) {
  const std::string encoding = picture.type == SampleType::float32  ? fmt::format("32FC{}", picture.channels)
                               : picture.type == SampleType::uint16 ? "mono16"
                                                                    : "rgb8";
  Cdr cdr;
  (cdr << header).count(picture.height).count(picture.width) << encoding << false;
  return cdr.count(picture.size_bytes() / picture.height)
      .bytes(picture.data, {static_cast<const char*>(picture.data.get()), picture.size_bytes()})
      .rope;
}

Rope ros_camera_info(const RosHeader& header, const Camera& camera) {
  const RosIntrinsics ros(camera);
  Cdr cdr;
  ((cdr << header).count(camera.height).count(camera.width) << ros.model).count(ros.distortion.size())
      << ros.distortion << ros.matrix << std::array<double, 9>{1, 0, 0, 0, 1, 0, 0, 0, 1} << ros.projection;
  for (int i = 0; i < 6; ++i) cdr.count(0);  // No binning, and the whole picture.
  return (cdr << false).rope;
}

Rope ros_points(const RosHeader& header, const ReturnColumns& returns) {
  const auto records = std::make_shared<std::string>();
  append_records(returns, true, *records);
  std::array fields = kReturnFields;
  std::ranges::sort(fields, {}, &ReturnField::aligned_offset);
  Cdr cdr;
  (cdr << header).count(1).count(returns.count()).count(fields.size());
  for (const ReturnField& field : fields)
    ((cdr << field.name).count(field.aligned_offset)
     << static_cast<std::uint8_t>(field.type == 'f' ? 7 : 2 * field.bytes))
        .count(1);
  return ((cdr << false).count(kAlignedReturnBytes).count(records->size()).bytes(records, *records) << true).rope;
}

}  // namespace scanlight::io

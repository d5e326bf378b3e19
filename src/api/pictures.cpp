#include <algorithm>

#include "base/fail.h"
#include "base/file.h"
#include "io/image/encode.h"
#include "math/color.h"
#include "scanlight/frame.h"

namespace scanlight {
namespace {

using Encoder = Bytes (*)(const io::Pixels&);

Encoder encoder_for(const std::filesystem::path& path) {
  const std::string extension = lower_extension(path);
  if (extension == ".png") return io::encode_png;
  if (extension == ".jpg" || extension == ".jpeg") return io::encode_jpeg;
  if (extension == ".exr") return io::encode_exr;
  if (extension == ".npy") return io::encode_npy;
  fail_usage("{}: a picture's name must end in .png, .jpg, .exr or .npy.", path.string());
}

template <class T>
std::span<const T> values_of(const Pictures& pictures) {
  if (pictures.device != Device::cpu) fail_usage("these pictures are on the GPU; call on_host() first.");
  if (pictures.size_bytes() != pictures.size() * sizeof(T)) fail_usage("these pictures hold another type of sample.");
  return {static_cast<const T*>(pictures.data.get()), pictures.size()};
}

}  // namespace

ColorFormat color_format_for(const std::filesystem::path& path) {
  const Encoder encoder = encoder_for(path);
  return encoder == io::encode_exr || encoder == io::encode_npy ? ColorFormat::linear : ColorFormat::srgb8;
}

void check_picture_name(const std::filesystem::path& path, Content content) {
  if (encoder_for(path) == io::encode_jpeg && content != Content::color) {
    constexpr std::array kNames{"colour", "depth", "normals", "labels", "a mask", "range"};
    fail_usage("{}: JPEG cannot hold {}. Use .npy, .exr or .png.", path.string(),
               content == Content::ambient_occlusion ? "ambient occlusion"
                                                     : kNames.at(static_cast<int>(std::min(content, Content::range))));
  }
}

Pictures Pictures::on_host() const {
  if (device == Device::cpu || !data) return *this;
  Pictures copy{
      count,   height, width,       channels,
      content, type,   Device::cpu, std::make_shared_for_overwrite<float[]>(ceil_div(size_bytes(), sizeof(float)))};
  copy_to_host(copy.data.get());
  return copy;
}

Pictures Pictures::used_on(std::uintptr_t stream) const {
  Pictures lent = *this;
  if (wait_for_stream) lent.data = {data.get(), [held = *this, stream](void*) { held.wait_for_stream(stream); }};
  return lent;
}

std::span<const std::uint16_t> Pictures::shorts() const { return values_of<std::uint16_t>(*this); }
std::span<const std::uint8_t> Pictures::bytes() const { return values_of<std::uint8_t>(*this); }
std::span<const float> Pictures::floats() const { return values_of<float>(*this); }

void Pictures::save(const std::filesystem::path& path, int index) const {
  if (!data) fail_usage("{}: that output was not rendered.", path.string());
  if (index < 0 || index >= count) fail_usage("there is no picture {} in a batch of {}.", index, count);
  check_picture_name(path, content);
  const Pictures host = on_host();
  const std::size_t each = size() / count;
  const auto write = [&](const void* samples, io::Sample stored) {
    write_file(path, encoder_for(path)({samples, width, height, channels, stored}));
  };
  const auto write_converted = [&](const auto& values, io::Sample stored, const auto& convert) {
    std::vector<decltype(convert(values[0]))> converted(each);
    std::ranges::transform(values.subspan(index * each, each), converted.begin(), convert);
    write(converted.data(), stored);
  };

  const bool as_float =
      encoder_for(path) == io::encode_exr || (encoder_for(path) == io::encode_npy && content == Content::color);
  const bool as_is = encoder_for(path) == io::encode_npy ? content != Content::color || type == SampleType::float32
                                                         : as_float == (type == SampleType::float32);
  if (as_is)
    return write(static_cast<const std::byte*>(host.data.get()) + index * size_bytes() / count,
                 static_cast<io::Sample>(type));
  if (type == SampleType::uint16)
    return write_converted(host.shorts(), io::Sample::f32, [](float label) { return label; });
  if (type == SampleType::uint8)
    return write_converted(host.bytes(), io::Sample::f32, [](std::uint8_t byte) { return linear_of_byte()[byte]; });
  if (content == Content::depth || content == Content::range) {
    return write_converted(host.floats(), io::Sample::u16, [](float depth_m) {
      return static_cast<std::uint16_t>(depth_m > 0 && depth_m <= 65.535F ? std::lrint(depth_m * 1000.0) : 0);
    });
  }
  write_converted(host.floats(), io::Sample::u8, [&](float value) {
    if (content == Content::ambient_occlusion) return to_byte(value);
    return to_byte(content == Content::normals ? (value + 1) / 2 : exact_srgb_from_linear(value));
  });
}

}  // namespace scanlight

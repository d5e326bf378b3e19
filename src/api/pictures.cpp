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
  if (pictures.is_float != std::is_same_v<T, float>)
    fail_usage("these pictures hold {}.", pictures.is_float ? "floats" : "bytes");
  return {static_cast<const T*>(pictures.data.get()), pictures.size()};
}

}  // namespace

ColorFormat color_format_for(const std::filesystem::path& path) {
  const Encoder encoder = encoder_for(path);
  return encoder == io::encode_exr || encoder == io::encode_npy ? ColorFormat::linear : ColorFormat::srgb8;
}

void check_depth_name(const std::filesystem::path& path) {
  if (encoder_for(path) == io::encode_jpeg)
    fail_usage("{}: JPEG cannot hold depth. Use .npy, .exr or .png.", path.string());
}

Pictures Pictures::on_host() const {
  if (device == Device::cpu) return *this;
  Pictures copy{count,
                height,
                width,
                channels,
                is_float,
                Device::cpu,
                std::make_shared_for_overwrite<float[]>(is_float ? size() : ceil_div(size(), sizeof(float)))};
  copy_to_host(copy.data.get());
  return copy;
}

std::span<const std::uint8_t> Pictures::bytes() const { return values_of<std::uint8_t>(*this); }
std::span<const float> Pictures::floats() const { return values_of<float>(*this); }

void Pictures::save(const std::filesystem::path& path, int index) const {
  if (!data) fail_usage("{}: that output was not rendered.", path.string());
  if (index < 0 || index >= count) fail_usage("there is no picture {} in a batch of {}.", index, count);
  if (channels == 1) check_depth_name(path);
  const Pictures host = on_host();
  const std::size_t each = size() / count;
  const auto write = [&](const void* samples, io::Sample type) {
    write_file(path, encoder_for(path)({samples, width, height, channels, type}));
  };
  const auto write_converted = [&](const auto& values, io::Sample type, const auto& convert) {
    std::vector<decltype(convert(values[0]))> converted(each);
    std::ranges::transform(values.subspan(index * each, each), converted.begin(), convert);
    write(converted.data(), type);
  };

  const bool as_float = color_format_for(path) == ColorFormat::linear;
  if (as_float && is_float) return write(&host.floats()[index * each], io::Sample::f32);
  if (!as_float && !is_float) return write(&host.bytes()[index * each], io::Sample::u8);
  if (as_float) {
    return write_converted(host.bytes(), io::Sample::f32, [](std::uint8_t byte) { return linear_of_byte()[byte]; });
  }
  if (channels == 3)
    return write_converted(host.floats(), io::Sample::u8,
                           [](float linear) { return to_byte(exact_srgb_from_linear(linear)); });
  write_converted(host.floats(), io::Sample::u16, [](float depth_m) {
    return static_cast<std::uint16_t>(depth_m <= 65.535F ? std::lrint(depth_m * 1000.0) : 0);
  });
}

}  // namespace scanlight

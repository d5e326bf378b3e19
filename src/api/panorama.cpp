#include "api/panorama.h"

#include <ImfRgbaFile.h>
#include <tbb/parallel_for.h>

#include "base/fail.h"
#include "base/file.h"
#include "io/image/decode.h"
#include "math/color.h"
#include "math/packing.h"

namespace scanlight {
namespace {

constexpr std::uint64_t kMostTexels = std::uint64_t{16384} * 8192;

/// Each texel is the mean of those that it overlaps.
template <class Linear>
std::vector<Vec3f> reduce_for_light(int width, int height, const Linear& linear) {
  std::vector<Vec3f> means(std::size_t{Panorama::kLightWidth} * Panorama::kLightHeight);
  tbb::parallel_for(0, static_cast<int>(means.size()), [&](int i) {
    const auto range = [](std::int64_t part, int parts, int size) {
      return std::pair(part * size / parts, ceil_div((part + 1) * size, parts));
    };
    const auto [left, right] = range(i % Panorama::kLightWidth, Panorama::kLightWidth, width);
    const auto [top, bottom] = range(i / Panorama::kLightWidth, Panorama::kLightHeight, height);
    for (std::int64_t y = top; y < bottom; ++y) {
      for (std::int64_t x = left; x < right; ++x)
        means[i] = means[i] + min(max(linear(y * width + x), Vec3f{}), Vec3f{65504, 65504, 65504});
    }
    means[i] = means[i] / static_cast<float>((right - left) * (bottom - top));
  });
  return means;
}

/// display(index) gives a texel's display values, and linear(index) its light.
template <class Display, class Linear>
Panorama make_panorama(int width, int height, const Display& display, const Linear& linear) {
  Page texels(std::size_t{1} * width * height);
  for (std::size_t i = 0; i < texels.size(); ++i) texels[i] = pack_bytes(display(i));
  return {std::make_shared<const Page>(std::move(texels)), width, height,
          std::make_shared<const std::vector<Vec3f>>(reduce_for_light(width, height, linear))};
}

Panorama read_exr(const std::filesystem::path& path) {
  Imf::RgbaInputFile file(path.c_str());
  const Imath::Box2i window = file.dataWindow();
  const std::int64_t width = std::int64_t{window.max.x} - window.min.x + 1,
                     height = std::int64_t{window.max.y} - window.min.y + 1;
  if (static_cast<std::uint64_t>(width * height) > kMostTexels)
    fail("the image has {} x {} pixels, more than the limit of {}. Scale it down.", width, height, kMostTexels);
  std::vector<Imf::Rgba> pixels(width * height);
  file.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), window), 1, width);
  file.readPixels(window.min.y, window.max.y);
  const auto linear = [&](std::size_t i) { return Vec3f{pixels[i].r, pixels[i].g, pixels[i].b}; };
  const auto display = [&](std::size_t i) { return srgb_from_linear(min(linear(i), Vec3f{1, 1, 1})); };
  return make_panorama(static_cast<int>(width), static_cast<int>(height), display, linear);
}

Panorama load_panorama(const std::filesystem::path& path) {
  const InputFile file(path);
  try {
    if (lower_extension(path) == ".exr") return read_exr(path);
    const Image image = io::decode_image(file.read_all(), kMostTexels);
    const auto bytes = [&](std::size_t i) {
      return Vec3i{image.rgba[4 * i], image.rgba[4 * i + 1], image.rgba[4 * i + 2]};
    };
    const std::array<float, 256>& linear = linear_of_byte();
    return make_panorama(
        image.width, image.height, [&](std::size_t i) { return cast<float>(bytes(i)) / 255; },
        [&](std::size_t i) { return Vec3f{linear[bytes(i).x], linear[bytes(i).y], linear[bytes(i).z]}; });
  } catch (const std::exception& error) {
    fail_in(path, "{}", error.what());
  }
}

}  // namespace

void use_panorama(Scene::State& scene, const Settings& settings) {
  if (settings.environment == scene.panorama_file) return;
  scene.world.panorama =
      settings.environment ? scene.arena.execute([&] { return load_panorama(*settings.environment); }) : Panorama{};
  scene.panorama_file = settings.environment;
}

}  // namespace scanlight

#include "api/panorama.h"

#include <ImfRgbaFile.h>

#include "base/fail.h"
#include "base/file.h"
#include "io/image/decode.h"
#include "math/packing.h"

namespace scanlight {
namespace {

constexpr std::uint64_t kMostTexels = std::uint64_t{16384} * 8192;

/// display(index) gives a texel's display values.
template <class Display>
Panorama make_panorama(int width, int height, const Display& display) {
  Page texels(std::size_t{1} * width * height);
  for (std::size_t i = 0; i < texels.size(); ++i) texels[i] = pack_bytes(display(i));
  return {std::make_shared<const Page>(std::move(texels)), width, height};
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
  return make_panorama(static_cast<int>(width), static_cast<int>(height), [&](std::size_t i) {
    return srgb_from_linear(min(Vec3f{pixels[i].r, pixels[i].g, pixels[i].b}, Vec3f{1, 1, 1}));
  });
}

}  // namespace

Panorama load_panorama(const std::filesystem::path& path) {
  const InputFile file(path);
  try {
    if (lower_extension(path) == ".exr") return read_exr(path);
    const Image image = io::decode_image(file.read_all(), kMostTexels);
    return make_panorama(image.width, image.height, [&](std::size_t i) {
      return cast<float>(Vec3i{image.rgba[4 * i], image.rgba[4 * i + 1], image.rgba[4 * i + 2]}) / 255;
    });
  } catch (const std::exception& error) {
    fail_in(path, "{}", error.what());
  }
}

}  // namespace scanlight

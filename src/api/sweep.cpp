// A sweep's files, and its picture.

#include "api/recorder.h"
#include "base/fail.h"
#include "io/image/encode.h"
#include "surface/point_color.h"

namespace scanlight {
namespace {

/// Range as a hue on a logarithmic scale that spans the bulk of the returns, and intensity as brightness.
class Painter {
 public:
  std::vector<Rgb8> pixels;

  Painter(int width, int height, std::vector<float> ranges_m)
      : pixels(static_cast<std::size_t>(width) * height), width_(width) {
    std::erase(ranges_m, kInfinity);
    if (ranges_m.empty()) return;
    std::ranges::sort(ranges_m);
    nearest_m_ = max(ranges_m[ranges_m.size() / 100], 1e-6F);
    octaves_ = max(std::log2(ranges_m[ranges_m.size() * 99 / 100] / nearest_m_), 0.1F);
  }

  void paint(const Rect& rect, float range_m, float intensity) {
    if (range_m == kInfinity) return;
    const Vec3f color =
        rainbow(1 - std::log2(range_m / nearest_m_) / octaves_) * (255 * min(0.45F + 0.8F * sqrt(intensity), 1.0F));
    for (int y = rect.y0; y <= rect.y1; ++y)
      std::fill_n(&pixels[static_cast<std::size_t>(y) * width_ + rect.x0], rect.width(),
                  to_array(cast<std::uint8_t>(color)));
  }

  void save(const std::filesystem::path& path) const {
    write_file(path, io::encode_png({pixels.data(), width_, static_cast<int>(pixels.size() / width_), 3}));
  }

 private:
  int width_;
  float nearest_m_ = 1, octaves_ = 1;
};

/// The highest ring at the top, and forward in the middle.
void save_rings(const std::filesystem::path& path, const Sweep& sweep, int index) {
  const Pictures& image = sweep.range_image;
  const std::size_t each = image.size() / image.count;
  const std::span<const float> ranges_m = image.floats().subspan(index * each, each),
                               intensities = sweep.intensity_image.floats().subspan(index * each, each);
  const int tall = clamp(image.width / 8 / image.height, 1, 16);
  Painter painter(image.width, image.height * tall, {ranges_m.begin(), ranges_m.end()});
  for (int row = 0; row < image.height; ++row) {
    for (int x = 0; x < image.width; ++x) {
      const std::size_t slot = (static_cast<std::size_t>(sweep.rings_from_top[row]) * image.width + x) * image.channels;
      painter.paint({x, row * tall, x, (row + 1) * tall - 1}, ranges_m[slot], intensities[slot]);
    }
  }
  painter.save(path);
}

/// A pattern has no rows, so its returns are plotted by direction.
void save_directions(const std::filesystem::path& path, const io::ReturnColumns& returns) {
  constexpr float kLongestSide = 1024;
  constexpr int kDot = 3;
  std::vector<Vec3f> angles;
  Box<float> box{{}, {}};
  for (std::size_t i = 0; i < returns.count(); ++i) {
    const float* p = &returns.xyz_m[3 * i];
    box.extend(angles.emplace_back(-std::atan2(p[1], p[0]), -std::atan2(p[2], std::hypot(p[0], p[1]))));
  }
  const auto pixel_of = [&](const Vec3f& at) {
    return cast<int>((at - box.low) * (kLongestSide / max(max_component(box.size()), 1e-3F)));
  };
  Painter painter(pixel_of(box.high).x + kDot, pixel_of(box.high).y + kDot,
                  {returns.range_m.begin(), returns.range_m.end()});
  for (std::size_t i = 0; i < returns.count(); ++i) {
    const Vec3i at = pixel_of(angles[i]);
    painter.paint({at.x, at.y, at.x + kDot - 1, at.y + kDot - 1}, returns.range_m[i], returns.intensity[i]);
  }
  painter.save(path);
}

}  // namespace

io::ReturnColumns returns_of(const Sweep& sweep, int index) {
  if (sweep.starts.empty()) fail_usage("this sweep has only images: its points were not asked for.");
  const std::size_t first = sweep.starts[index], count = sweep.starts[index + 1] - first;
  return {sweep.xyz.floats().subspan(3 * first, 3 * count), sweep.range.floats().subspan(first, count),
          sweep.intensity.floats().subspan(first, count),   sweep.time.floats().subspan(first, count),
          sweep.ring.shorts().subspan(first, count),        sweep.label.shorts().subspan(first, count),
          sweep.return_index.bytes().subspan(first, count)};
}

void check_sweep_name(const std::filesystem::path& path) {
  if (lower_extension(path) != ".png" && !io::is_sweep_format(path))
    fail_usage("{}: a sweep's name must end in .npy, .pcd, .ply, .laz, .las, .bin or .png.", path.string());
}

Sweep Sweep::on_host() const {
  Sweep host = *this;
  for (Pictures* pictures : {&host.range_image, &host.intensity_image, &host.label_image, &host.xyz, &host.range,
                             &host.intensity, &host.ring, &host.time, &host.label, &host.return_index})
    *pictures = pictures->on_host();
  return host;
}

void Sweep::save(const std::filesystem::path& path, int index) const {
  check_sweep_name(path);
  if (index < 0 || index >= range_image.count)
    fail_usage("there is no sweep {} in a batch of {}.", index, range_image.count);
  const Sweep host = on_host();
  if (io::is_sweep_format(path)) return io::write_sweep(path, returns_of(host, index));
  rings_from_top.empty() ? save_directions(path, returns_of(host, index)) : save_rings(path, host, index);
}

}  // namespace scanlight

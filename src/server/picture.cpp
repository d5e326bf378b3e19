#include "server/picture.h"

#include <algorithm>
#include <chrono>

#include "api/scene_state.h"
#include "math/packing.h"

namespace scanlight::server {
namespace {

constexpr Rgb8 kNothing{16, 18, 22};

/// From near to far.
constexpr std::array<Rgb8, 5> kRampStops{
    {{255, 240, 150}, {252, 150, 60}, {220, 64, 108}, {124, 50, 168}, {40, 52, 130}}};

const Rgb8& ramp(float share) {
  static const std::array<Rgb8, 256> table = [] {
    std::array<Rgb8, 256> colors{};
    for (int i = 0; i < 256; ++i) {
      for (int c = 0; c < 3; ++c)
        colors[i][c] = (kRampStops[i / 64][c] * (64 - i % 64) + kRampStops[i / 64 + 1][c] * (i % 64)) / 64;
    }
    return colors;
  }();
  return table[share > 0 ? static_cast<int>(min(share, 1.0F) * 255) : 0];
}

/// Grey for 0. Steps of the golden angle keep the hues of near numbers apart.
Vec3f label_color(int label) {
  const auto wave = [&](float phase) { return 0.62F + 0.36F * std::cos(2.39996F * static_cast<float>(label) + phase); };
  return label == 0 ? Vec3f{0.7F, 0.7F, 0.7F} : Vec3f{wave(0), wave(2.094F), wave(4.189F)};
}

}  // namespace

Picture::Picture(const Scene& scene, const View& view, const std::optional<Quality>& quality, bool wait_for_pages,
                 std::span<const Return> returns)
    : camera_(view.camera(quality.value_or(Quality{}))) {
  const auto start = std::chrono::steady_clock::now();
  const bool of_surfaces = view.mode == Mode::normals || view.mode == Mode::labels;
  const Pose pose = view.pose(scene.up());
  const Settings settings = view.settings(scene, quality);
  if (view.mode == Mode::culled) {
    frame_ =
        scene.render_culling(view.subject_camera(scene.up(), quality.value_or(Quality{})), {camera_, pose}, settings);
    count_culled();
  } else {
    const Outputs outputs{.color = of_surfaces || view.mode == Mode::depth ? ColorFormat::none : ColorFormat::srgb8,
                          .normals = of_surfaces,
                          .labels = view.mode == Mode::labels,
                          .wait_for_pages = wait_for_pages};
    frame_ = scene.render(camera_, {&pose, 1}, outputs, settings);
  }
  depth_ = frame_.depth.on_host();
  map_depths();
  if (of_surfaces) {
    paint_surfaces(view.mode, pose);
  } else if (view.mode == Mode::depth) {
    paint_depths();
  } else {
    const Pictures color = frame_.color.on_host();
    const auto* const first = static_cast<const Rgb8*>(color.data.get());
    colors_.assign(first, first + depth_.size());
  }
  paint_returns(returns, pose);
  seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Picture::count_culled() {
  Json& counts = remarks_["culled"] = Json::object();
  for (int i = 0; i < kCullers; ++i) {
    const auto& [objects, pages, clusters] = frame_.views.front().culled.at(i);
    if (objects + pages + clusters > 0)
      counts[to_string(static_cast<Culler>(i))] = {{"objects", objects}, {"pages", pages}, {"clusters", clusters}};
  }
}

void Picture::map_depths() {
  constexpr int kLongerSide = 64;
  const int width = camera_.width, height = camera_.height, longer = max(max(width, height), kLongerSide);
  map_size_ = {ceil_div(width * kLongerSide, longer), ceil_div(height * kLongerSide, longer)};
  std::vector<float> columns_m(width);
  for (int row = 0; row < map_size_[1]; ++row) {
    std::ranges::fill(columns_m, kInfinity);
    for (int y = row * height / map_size_[1]; y < (row + 1) * height / map_size_[1]; y += 2) {
      const std::span<const float> depths_m = depth_.floats().subspan(static_cast<std::size_t>(y) * width, width);
      std::ranges::transform(depths_m, columns_m, columns_m.begin(), [](float a, float b) { return min(a, b); });
    }
    for (int column = 0; column < map_size_[0]; ++column) {
      map_m_.push_back(*std::min_element(columns_m.begin() + column * width / map_size_[0],
                                         columns_m.begin() + (column + 1) * width / map_size_[0]));
    }
  }
}

void Picture::paint_depths() {
  std::vector<float> hits_m = map_m_;
  std::erase(hits_m, kInfinity);
  std::ranges::sort(hits_m);
  if (hits_m.empty()) hits_m = {1};
  const float near_m = hits_m[hits_m.size() / 100], far_m = max(hits_m[hits_m.size() * 99 / 100], near_m * 1.01F);
  colors_.resize(depth_.size());
  const float per_doubling = 1 / std::log2(far_m / near_m);
  std::ranges::transform(depth_.floats(), colors_.begin(), [&](float depth_m) {
    return depth_m < kInfinity ? ramp(std::log2(depth_m / near_m) * per_doubling) : kNothing;
  });
  remarks_["legend"] = {{"colors", kRampStops}, {"near", near_m}, {"far", far_m}};
}

void Picture::paint_surfaces(Mode mode, const Pose& pose) {
  const Pictures normals = frame_.normals.on_host(), labels = frame_.labels.on_host();
  const std::span<const float> depths_m = depth_.floats(), values = normals.floats();
  const std::span<const std::uint16_t> numbers =
      mode == Mode::labels ? labels.shorts() : std::span<const std::uint16_t>();
  const Vec3f light = cast<float>(to_affine(pose).linear * normalize(Vec3d{-0.4, -0.6, -0.7}));
  colors_.resize(depth_.size());
  Vec3f tint = label_color(0);
  for (std::size_t i = 0; i < colors_.size(); ++i) {
    Vec3f color{values[3 * i], values[3 * i + 1], values[3 * i + 2]};
    if (mode == Mode::labels) {
      if (i == 0 || numbers[i] != numbers[i - 1]) tint = label_color(numbers[i]);
      color = tint * (0.75F + 0.25F * dot(color, light));
    } else {
      color = (color + Vec3f{1, 1, 1}) * 0.5F;
    }
    const int bytes = pack_bytes(color);
    const auto byte = [&](int index) { return static_cast<std::uint8_t>(bytes >> 8 * index); };
    colors_[i] = depths_m[i] < kInfinity ? Rgb8{byte(0), byte(1), byte(2)} : kNothing;
  }
}

void Picture::paint_returns(std::span<const Return> returns, const Pose& pose) {
  const Affine3d camera_from_world = inverse(to_affine(pose));
  const std::span<const float> depths_m = depth_.floats();
  constexpr float kLightPart = 0.75F;
  const int side = 1 + max(camera_.width, camera_.height) / 1200;
  for (const Return& hit : returns) {
    const Vec3d point_m = camera_from_world * to_vec(hit.position_m);
    const double shrink = camera_.projection == Projection::orthographic ? 1 : 1 / point_m.z;
    const double x = point_m.x * shrink * camera_.fx + camera_.cx - (side - 1) / 2.0,
                 y = point_m.y * shrink * camera_.fy + camera_.cy - (side - 1) / 2.0;
    if (!(point_m.z > camera_.near && x >= 0 && y >= 0 && x < camera_.width - side + 1 &&
          y < camera_.height - side + 1))
      continue;
    // A return lies on a surface, which the picture may show coarser, and at a slant.
    constexpr double kSlackPx = 12;
    const std::size_t corner = static_cast<std::size_t>(y) * camera_.width + static_cast<std::size_t>(x);
    if (point_m.z > depths_m[corner] + kSlackPx / (shrink * camera_.fx)) continue;
    for (int row = 0; row < side; ++row)
      std::fill_n(&colors_[corner + row * camera_.width], side, ramp(kLightPart * hit.share));
  }
}

io::Pixels Picture::pixels() const { return {colors_.data(), camera_.width, camera_.height, 3}; }

Message Picture::message(bool finished) const {
  const ViewStats& drawn = frame_.views.front();
  Message message{{{"type", "frame"},
                   {"finished", finished},
                   {"size", {camera_.width, camera_.height}},
                   {"mapSize", map_size_},
                   {"ms", frame_.milliseconds},
                   {"drawn", {{"points", drawn.points}, {"splats", drawn.splats}, {"triangles", drawn.triangles}}},
                   {"pixelError", drawn.pixel_error},
                   {"memory", frame_.resident_bytes},
                   {"pending", frame_.pages_pending}}};
  message.head.update(remarks_);
  message.append(std::as_bytes(std::span(map_m_)));
  message.append(finished ? io::encode_jpeg(pixels()) : io::encode_small_jpeg(pixels()));
  return message;
}

}  // namespace scanlight::server

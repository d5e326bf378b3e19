#include "light/cascades.h"

namespace scanlight {
namespace {

constexpr int kMarginTexels = 3, kLargestSide = 8192;
/// Casters farther up the light than this many texels are left out, since float32 depths would grow too coarse.
constexpr double kReachTexels = 1 << 19;

Mat3d world_from_light(const Vec3d& towards_sun) {
  const Vec3d z = -towards_sun, x = normalize(cross(z, abs(z.z) < 0.9 ? Vec3d{0, 0, 1} : Vec3d{0, 1, 0}));
  return {x, cross(z, x), z};
}

/// The receivers of each level, from the eye, in the light's axes.
class Receivers {
 public:
  Receivers(const Lens& lens, ShadowMaps& maps, std::span<const DepthRange> blocks) : lens_(lens), maps_(maps) {
    DepthRange all;
    for (const DepthRange& block : blocks) all = {min(all.near_m, block.near_m), max(all.far_m, block.far_m)};
    if (all.near_m == kInfinity) return;
    maps.first_level = max(lowest_level(all.near_m), highest_level(all.far_m) + 1 - ShadowMaps::kMostLevels);
    maps.levels = highest_level(all.far_m) + 1 - maps.first_level;
    const int across = ceil_div(lens.width, DepthRange::kBlock);
    for (int i = 0; i < std::ssize(blocks); ++i) {
      if (blocks[i].near_m < kInfinity)
        add(i % across * DepthRange::kBlock, i / across * DepthRange::kBlock, blocks[i]);
    }
  }

  Box3d box_m(int cascade) const { return {cast<double>(boxes_m_[cascade].low), cast<double>(boxes_m_[cascade].high)}; }

 private:
  static constexpr float kSlack = 1.001F, kFadeFactor = 2 / (1 + ShadowMaps::kFadeStart) * kSlack;

  float span_m(float depth_m) const { return lens_.metres_per_pixel(depth_m) * maps_.texel_px; }
  int lowest_level(float depth_m) const { return (as_int(span_m(depth_m) / kSlack) >> 23) - 127; }
  int highest_level(float depth_m) const { return (as_int(span_m(depth_m) * kFadeFactor) >> 23) - 127; }

  void add(int x, int y, const DepthRange& range) {
    std::array<Vec2f, 4> corners;
    for (int i = 0; i < 4; ++i) {
      corners[i] = lens_.on_image_plane(min(x + i % 2 * DepthRange::kBlock, lens_.width - 1),
                                        min(y + i / 2 * DepthRange::kBlock, lens_.height - 1));
    }
    const int first = max(lowest_level(range.near_m), maps_.first_level), last = max(highest_level(range.far_m), first);
    for (int level = first; level <= last; ++level) {
      const float start_m = as_float((127 + level) << 23) / span_m(1);
      const bool from_start = level > first && lens_.perspective, to_end = level < last && lens_.perspective;
      for (const float depth_m : {from_start ? max(start_m / kFadeFactor, range.near_m) : range.near_m,
                                  to_end ? min(2 * start_m * kSlack, range.far_m) : range.far_m}) {
        for (const Vec2f& corner : corners)
          boxes_m_[level - maps_.first_level].extend(maps_.light_from_camera * lens_.unproject(corner, depth_m));
      }
    }
  }

  Lens lens_;
  const ShadowMaps& maps_;
  std::array<Box<float>, ShadowMaps::kMostLevels> boxes_m_;
};

}  // namespace

CascadeLayout lay_out_cascades(const World& casters, const Lens& lens, const Affine3d& world_from_camera,
                               float texel_px, std::span<const DepthRange> blocks) {
  const Mat3d axes = world_from_light(casters.towards_sun), light_from_world = transpose(axes);
  const Vec3d eye_m = light_from_world * world_from_camera.translation;
  const Box3d casters_m = Affine3d{light_from_world} * casters.bounds_m;

  CascadeLayout layout{
      {.texel_px = texel_px, .light_from_camera = cast<float>(light_from_world * world_from_camera.linear)}};
  const Receivers receivers(lens, layout.maps, blocks);
  for (int i = 0; i < layout.maps.levels; ++i) {
    const Box3d box_m = receivers.box_m(i);
    if (box_m.empty()) continue;
    double texel_m = std::ldexp(1.0, layout.maps.first_level + i);
    while (max(box_m.size().x, box_m.size().y) > texel_m * kLargestSide) texel_m *= 2;
    const auto snapped = [&](double at_m) { return (std::floor(at_m / texel_m) - kMarginTexels) * texel_m; };
    const auto texels = [&](double size_m) { return static_cast<int>(size_m / texel_m) + 2 * kMarginTexels + 2; };
    // Discs and splats reach beyond the bounds of their centres.
    const double top_m = casters_m.low.z - 0.05 * length(casters_m.size()), nearest_m = eye_m.z + box_m.low.z;
    const Vec3d origin_m{snapped(eye_m.x + box_m.low.x), snapped(eye_m.y + box_m.low.y),
                         snapped(clamp(top_m, nearest_m - kReachTexels * texel_m, nearest_m))};
    const auto focal = static_cast<float>(1 / texel_m);
    const Lens sun{.width = texels(box_m.size().x),
                   .height = texels(box_m.size().y),
                   .focal = {focal, focal},
                   .near_m = static_cast<float>(texel_m / 16),
                   .far_m = static_cast<float>(eye_m.z + box_m.high.z - origin_m.z + texel_m),
                   .perspective = false};
    layout.maps.cascades[i] = {nullptr, sun.width, sun.height, cast<float>(origin_m - eye_m),
                               static_cast<float>(texel_m)};
    layout.views.push_back({i, sun, {axes, axes * origin_m}});
  }
  return layout;
}

}  // namespace scanlight

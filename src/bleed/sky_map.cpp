#include "bleed/sky_map.h"

#include "bleed/radiance.h"

namespace scanlight::bleed {
namespace {

Vec3f sky_towards(const World& world, const Vec3d& direction) {
  const Environment& environment = world.environment;
  const double rise = dot(direction, world.up);
  // A cosine's lobe keeps two thirds of a linear term.
  const double sunward = dot(direction, world.towards_sun) - rise * dot(world.up, world.towards_sun);
  return (rise > 0 ? environment.skylight : environment.groundlight) *
         static_cast<float>(1 + 0.6 * environment.sunlight.x * sunward);
}

Vec3f panorama_towards(const World& world, const Vec3d& direction) {
  const double turns =
      std::atan2(dot(direction, cross(world.north, world.up)), dot(direction, world.north)) / (2 * std::numbers::pi);
  const double down = std::acos(clamp(dot(direction, world.up), -1.0, 1.0)) / std::numbers::pi;
  constexpr int kWidth = Panorama::kLightWidth, kHeight = Panorama::kLightHeight;
  return (*world.panorama.light)[min(static_cast<int>(down * kHeight), kHeight - 1) * kWidth +
                                 min(static_cast<int>((turns + 0.5) * kWidth), kWidth - 1)];
}

}  // namespace

std::vector<std::uint32_t> make_sky_map(const CubeMap& map, const World& world, float strength) {
  const int steps = world.panorama.light ? 12 : 4;
  std::vector<std::uint32_t> radiances;
  for (int pixel = 0; pixel < map.pixels(); ++pixel) {
    const Face face{pixel / square(map.side)};
    Vec3f sum;
    for (int i = 0; i < square(steps); ++i) {
      const auto within = [&](int step) { return (to_float(step) + 0.5F) / to_float(steps); };
      const Vec3f ray{map.slope(pixel % map.side, within(i % steps)),
                      map.slope(pixel / map.side % map.side, within(i / steps)), 1};
      const Vec3d direction = normalize(cast<double>(face.to_field(ray)));
      sum =
          sum + (world.panorama.light ? panorama_towards(world, direction) * strength : sky_towards(world, direction));
    }
    radiances.push_back(pack_radiance(sum / to_float(square(steps))));
  }
  return radiances;
}

}  // namespace scanlight::bleed

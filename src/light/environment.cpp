#include "light/environment.h"

#include "math/fast.h"

namespace scanlight {

Environment make_environment(const Settings& settings, const Sun& sun) {
  const auto cloud = static_cast<float>(settings.overcast), sky = static_cast<float>(settings.sky);
  const auto elevation = static_cast<float>(sun.on ? sun.elevation : 90);
  const float low = square(clamp(1 - elevation / 20, 0.0F, 1.0F));
  const float daylight = square(clamp(1 + elevation / 10, 0.12F, 1.0F));  // Twilight, down to a dim night.
  const auto backdrop = [&](const Vec3f& clear, const Vec3f& grey) {
    return lerp(clear, grey, cloud) * std::sqrt(daylight);
  };

  Environment environment{
      .sunlight = sun.on && elevation >= 0
                      ? lerp(Vec3f{0.78F, 0.73F, 0.64F}, Vec3f{0.78F, 0.46F, 0.22F}, low) * (1 - cloud)
                      : Vec3f{},
      .skylight = lerp(Vec3f{0.40F, 0.44F, 0.52F}, Vec3f{0.78F, 0.79F, 0.81F}, cloud) * (sky * daylight),
      .groundlight = Vec3f{0.20F, 0.19F, 0.17F} * (sky * daylight),
      .horizon = backdrop(lerp(Vec3f{0.84F, 0.88F, 0.92F}, Vec3f{0.96F, 0.8F, 0.64F}, low), {0.85F, 0.86F, 0.87F}),
      .zenith = backdrop({0.36F, 0.55F, 0.83F}, {0.68F, 0.7F, 0.73F}),
      .nadir = backdrop({0.42F, 0.44F, 0.47F}, {0.42F, 0.44F, 0.47F}),
      .fog_per_m = settings.fog ? static_cast<float>(std::log2(50) / *settings.fog) : 0,
      .sky_blend = settings.sky_blend};
  if (settings.background)
    environment.horizon = environment.zenith = environment.nadir = cast<float>(to_vec(*settings.background));
  environment.fog_color = linear_from_srgb(environment.horizon);
  return environment;
}

}  // namespace scanlight

#include "sensor/lidar_presets.h"

#include <algorithm>
#include <functional>

#include "math/vec.h"

namespace scanlight {
namespace {

using Angles = std::vector<double>;

Angles evenly(int count, double first, double last) {
  Angles angles(count);
  for (int i = 0; i < count; ++i) angles[i] = first + (last - first) * i / (count - 1);
  return angles;
}

Angles joined(std::initializer_list<Angles> parts) {
  Angles angles;
  for (const Angles& part : parts) angles.insert(angles.end(), part.begin(), part.end());
  return angles;
}

Lidar spinning(const Angles& elevations, double firing_rate, double min_range, double max_range) {
  Lidar lidar{{.min_range = min_range, .max_range = max_range}, {}, {}, firing_rate};
  for (const double elevation : elevations) lidar.beams.push_back({elevation});
  return lidar;
}

/// Its columns are a mode, whatever its rate.
Lidar ouster(int beams, double half_view, double min_range, double max_range) {
  Lidar lidar = spinning(evenly(beams, half_view, -half_view), 10240, min_range, max_range);
  lidar.columns = 1024;
  return lidar;
}

/// Four seconds of aim(time, ring), which gives an azimuth and an elevation.
Lidar scanning(int rings, double points_per_s, double min_range, double max_range,
               const std::function<Vec2<double>(double, int)>& aim) {
  const double firing_rate = points_per_s / rings;
  ScanPattern pattern{rings};
  for (int i = 0; i < 4 * points_per_s; ++i) {
    const int column = i / rings;
    const Vec2<double> angles = aim(column / firing_rate, i % rings);
    const auto azimuth = static_cast<float>(radians(angles.x)), elevation = static_cast<float>(radians(angles.y));
    pattern.directions.push_back(
        {std::cos(elevation) * std::cos(azimuth), std::cos(elevation) * std::sin(azimuth), std::sin(elevation)});
  }
  return {{.min_range = min_range, .max_range = max_range},
          {},
          std::make_shared<const ScanPattern>(std::move(pattern)),
          firing_rate};
}

/// Two prisms that turn against each other draw a rosette. Each makes a whole number of turns in four seconds.
Vec2<double> rosette(double time_s, double half_width, double half_height) {
  const double a = radians(360 * 121.75 * time_s), b = radians(360 * -77.75 * time_s);
  return {(std::cos(a) + std::cos(b)) / 2 * half_width, (std::sin(a) + std::sin(b)) / 2 * half_height};
}

using Presets = std::vector<std::pair<std::string, std::function<Lidar()>>>;

Presets make_presets() {
  Presets presets{
      {"vlp16", [] { return spinning(evenly(16, -15, 15), 18000, 0.4, 100); }},
      {"vlp32c",
       [] {
         return spinning(joined({{-25, -15.639, -11.31, -8.843, -7.254, -6.148, -5.333, -4.667},
                                 evenly(18, -4, 5.0 / 3),
                                 {2.333, 3.333, 4.667, 7, 10.333, 15}}),
                         18000, 0.4, 200);
       }},
      {"hdl32", [] { return spinning(evenly(32, -30.67, 10.67), 21700, 0.9, 100); }},
      {"hdl64", [] { return spinning(joined({evenly(32, -24.33, -8.83), evenly(32, -8.33, 2)}), 20830, 0.9, 120); }},
      {"vls128",
       [] {
         return spinning(joined({{-25, -19.582, -16.042, -13.565, -11.742, -10.346, -9.244, -8.352, -7.65, -7.15, -6.85,
                                  -6.65, -6.5},
                                 evenly(103, -6.39, 4.83),
                                 {4.98, 5.18, 5.43, 5.73, 6.08, 6.48, 6.98, 7.58, 8.43, 9.7, 11.75, 15}}),
                         18000, 0.9, 245);
       }},
      {"xt16", [] { return spinning(evenly(16, 15, -15), 20000, 0.05, 120); }},
      {"xt32", [] { return spinning(evenly(32, 15, -16), 20000, 0.05, 120); }},
      {"mid40", [] { return scanning(1, 1e5, 1, 260, [](double t, int) { return rosette(t, 19.2, 19.2); }); }},
      {"mid70", [] { return scanning(1, 1e5, 0.05, 260, [](double t, int) { return rosette(t, 35.2, 35.2); }); }},
      {"avia",
       [] {
         return scanning(6, 2.4e5, 1, 450, [](double t, int ring) {
           const Vec2<double> middle = rosette(t, 35.2, 37.85);
           return Vec2<double>{middle.x, middle.y + 0.3 * (ring - 2.5)};
         });
       }},
      {"mid360",
       [] {
         return scanning(4, 2e5, 0.1, 70, [](double t, int ring) {
           return Vec2<double>{-360 * std::fmod(181.25 * t, 1),
                               22.5 + 26.5 * std::sin(radians(360 * 10.25 * t)) + 2 * (ring - 1.5)};
         });
       }},
  };
  for (const int beams : {32, 64, 128}) {
    const std::string suffix = "-" + std::to_string(beams);
    presets.emplace_back("os0" + suffix, [beams] { return ouster(beams, 45, 0.3, 100); });
    presets.emplace_back("os1" + suffix, [beams] { return ouster(beams, 22.5, 0.3, 200); });
    presets.emplace_back("os2" + suffix, [beams] { return ouster(beams, 11.25, 0.8, 400); });
  }
  return presets;
}

std::string plain(std::string_view name) {
  std::string letters;
  for (const unsigned char c : name) {
    if (c != '-' && c != '_') letters += static_cast<char>(std::tolower(c));
  }
  return letters;
}

}  // namespace

std::vector<std::string> lidar_preset_names() {
  std::vector<std::string> names;
  for (const auto& [name, make] : make_presets()) names.push_back(name);
  return names;
}

std::optional<Lidar> lidar_preset(std::string_view name) {
  for (const auto& [known, make] : make_presets()) {
    if (plain(known) == plain(name)) return make();
  }
  return std::nullopt;
}

}  // namespace scanlight

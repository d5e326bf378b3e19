// A made-up street that runs along x, with z up and the road's middle at y = 0.
#pragma once

#include <scanlight/scanlight.h>

#include <cmath>
#include <cstdint>

namespace demo {

using scanlight::Double3;

inline constexpr double kStreetHalfLengthM = 48, kKerbM = 4.6, kFrontM = 8.4, kPavementHeightM = 0.14;

/// The road, the pavements and the houses, as a laser scanner would have caught them.
scanlight::Points scan_street();

/// Standing on the origin.
scanlight::Splats grow_tree(std::uint32_t seed, const Double3& leaf_color);

/// The parts of a vehicle that stands on the origin and faces +x.
std::vector<scanlight::Mesh> build_car(const scanlight::Float4& paint);
std::vector<scanlight::Mesh> build_bus();

inline Double3 operator+(const Double3& a, const Double3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Double3 operator*(const Double3& a, double s) { return {a[0] * s, a[1] * s, a[2] * s}; }
inline double length(const Double3& a) { return std::hypot(a[0], a[1], a[2]); }

/// A repeatable number from 0 to 1 for a pair of integers.
inline double hash(double a, double b) {
  std::uint64_t x = static_cast<std::uint64_t>(static_cast<std::int64_t>(std::floor(a))) * 0x9E3779B97F4A7C15 +
                    static_cast<std::uint64_t>(static_cast<std::int64_t>(std::floor(b))) * 0xC2B2AE3D27D4EB4F + 1;
  x = (x ^ (x >> 31)) * 0xD6E8FEB86659FD93;
  return static_cast<double>((x ^ (x >> 29)) * 0xD6E8FEB86659FD93 >> 11) * 0x1p-53;
}

/// The same, varying smoothly between integers.
inline double noise(double x, double y) {
  const auto ease = [](double t) { return t -= std::floor(t), t * t * (3 - 2 * t); };
  return std::lerp(std::lerp(hash(x, y), hash(x + 1, y), ease(x)),
                   std::lerp(hash(x, y + 1), hash(x + 1, y + 1), ease(x)), ease(y));
}

/// A repeatable series of numbers.
class Dice {
 public:
  explicit Dice(double seed) : seed_(seed) {}
  double operator()(double low = 0, double high = 1) { return std::lerp(low, high, hash(seed_, ++count_)); }

 private:
  double seed_, count_ = 0;
};

}  // namespace demo

#include <algorithm>

#include "street.h"

namespace demo {
namespace {

class Tree {
 public:
  Tree(std::uint32_t seed, const Double3& leaf_color) : dice_(seed), leaf_color_(leaf_color) {
    branch({}, {0, 0, 1}, 2.5, 0.15, 0);
  }
  scanlight::Splats take() { return std::move(splats_); }

 private:
  Double3 any_direction() {
    const Double3 d{dice_(-1, 1), dice_(-1, 1), dice_(-1, 1)};
    return d * (1 / length(d));
  }

  /// A splat whose third axis is along `axis`.
  void add(const Double3& position, const Double3& axis, double across_m, double along_m, const Double3& color) {
    const auto f = [](double value) { return static_cast<float>(value); };
    const Double3 sh = (color + Double3{-0.5, -0.5, -0.5}) * (1 / 0.2820948);
    splats_.positions.push_back(position);
    splats_.scales.push_back({f(across_m), f(across_m), f(along_m)});
    splats_.rotations.push_back({f(1.0001 + axis[2]), f(-axis[1]), f(axis[0]), 0});
    splats_.opacities.push_back(0.97F);
    splats_.sh.push_back({f(sh[0]), f(sh[1]), f(sh[2])});
  }

  /// Splats hold their light, so the side towards the default sun is painted brighter.
  static double sunlit(const Double3& outward) {
    return 0.5 + 0.5 * (0.45 * outward[0] - 0.45 * outward[1] + 0.77 * outward[2]);
  }

  void branch(const Double3& from, const Double3& direction, double length_m, double radius_m, int depth) {
    for (int i = 0; i < 2500 * length_m * radius_m; ++i) {
      const double t = dice_();
      const Double3 outward = any_direction();
      add(from + direction * (t * length_m) + outward * (radius_m * (0.9 - 0.25 * t)), direction, 0.2 * radius_m, 0.06,
          Double3{0.42, 0.33, 0.25} * (dice_(0.45, 0.75) + 0.5 * sunlit(outward)));
    }
    const Double3 tip = from + direction * length_m;
    for (int i = 0; depth >= 3 && i < 330; ++i) leaf(tip);
    for (int i = 0; depth < 4 && i < (depth == 0 ? 4 : 3); ++i) {
      const Double3 next = direction + any_direction() * 0.85 + Double3{0, 0, 0.12};
      branch(tip, next * (1 / length(next)), length_m * (depth == 0 ? 0.55 : dice_(0.6, 0.85)), radius_m * 0.58,
             depth + 1);
    }
  }

  void leaf(const Double3& twig) {
    const Double3 outward = any_direction(), position = twig + outward * (0.62 * std::cbrt(dice_()));
    const Double3 from_middle = (position + Double3{0, 0, -4.6}) * (1 / 2.6);
    const double light = std::clamp(0.6 * sunlit(from_middle) + 0.5 * sunlit(outward) + dice_(-0.12, 0.12), 0.0, 1.2);
    add(position, any_direction(), dice_(0.022, 0.036), 0.003,
        leaf_color_ * (0.36 + 0.8 * light) + Double3{0.12, 0.06, 0} * (light * light));
  }

  Dice dice_;
  Double3 leaf_color_;
  scanlight::Splats splats_;
};

}  // namespace

scanlight::Splats grow_tree(std::uint32_t seed, const Double3& leaf_color) { return Tree(seed, leaf_color).take(); }

}  // namespace demo

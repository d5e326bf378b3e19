#include <algorithm>
#include <functional>
#include <optional>

#include "street.h"

namespace demo {
namespace {

/// The colour at (u, v) metres on a patch, or nothing for an opening.
using Paint = std::function<std::optional<Double3>(double u, double v)>;

constexpr std::uint8_t kOther = 1, kGround = 2, kBuilding = 6, kRoad = 11;
constexpr Double3 kStone{0.86, 0.84, 0.78}, kIron{0.17, 0.2, 0.2};

Paint plain(const Double3& color) {
  return [=](double u, double v) { return color * (0.93 + 0.1 * noise(3 * u, 3 * v)); };
}

class Scanner {
 public:
  /// Samples a parallelogram on a jittered lattice, more sparsely far from where the scanner stood.
  void patch(const Double3& corner, const Double3& side_u, const Double3& side_v, std::uint8_t kind,
             const Paint& paint) {
    const Double3 middle = corner + side_u * 0.5 + side_v * 0.5;
    const double spacing_m = std::clamp(0.0011 * length(middle + Double3{24, 0, -2}), 0.016, 0.06);
    const double width = length(side_u), height = length(side_v);
    const int columns = static_cast<int>(std::ceil(width / spacing_m)),
              rows = static_cast<int>(std::ceil(height / spacing_m));
    for (int i = 0; i < columns * rows; ++i) {
      const int row = i / columns;
      const double u = (i % columns + dice_(0.25, 0.75)) / columns, v = (row + dice_(0.25, 0.75)) / rows;
      const std::optional<Double3> color = paint(u * width, v * height);
      if (!color) continue;
      const Double3 error_m = Double3{dice_(-1, 1), dice_(-1, 1), dice_(-1, 1)} * (0.04 * spacing_m);
      const Double3 seen = *color * dice_(0.97, 1.03);
      const auto byte = [&](int channel) {
        return static_cast<std::uint8_t>(std::clamp(seen[channel], 0.0, 1.0) * 255);
      };
      points_.positions.push_back(corner + side_u * u + side_v * v + error_m);
      points_.colors.push_back({byte(0), byte(1), byte(2)});
      points_.intensities.push_back(byte(0) * 150 + byte(1) * 100);
      points_.classes.push_back(kind);
    }
  }

  /// The six faces of a box; `size` may be negative along any axis.
  void box(const Double3& corner, const Double3& size, std::uint8_t kind, const Paint& paint) {
    const std::array<Double3, 3> sides{{{size[0], 0, 0}, {0, size[1], 0}, {0, 0, size[2]}}};
    for (int axis = 0; axis < 3; ++axis) {
      for (const double far : {0.0, 1.0})
        patch(corner + sides[axis] * far, sides[axis == 0 ? 1 : 0], sides[axis == 2 ? 1 : 2], kind, paint);
    }
  }

  scanlight::Points take() { return std::move(points_); }

 private:
  scanlight::Points points_;
  Dice dice_{1};
};

/// Staggered blocks with joints between them.
Double3 masonry(double u, double v, double width, double height, double joint, const Double3& block,
                const Double3& mortar) {
  const double row = v / height, column = u / width + 0.5 * std::floor(row);
  const bool in_joint = (row - std::floor(row)) * height < joint || (column - std::floor(column)) * width < joint;
  return (in_joint ? mortar : block * (0.88 + 0.22 * hash(column, row))) * (0.9 + 0.16 * noise(0.7 * u, 0.5 * v));
}

void scan_ground(Scanner& scanner) {
  constexpr double kPieceM = 4;
  for (int piece = 0; piece < 2 * kStreetHalfLengthM / kPieceM; ++piece) {
    const double x0 = piece * kPieceM - kStreetHalfLengthM;
    scanner.patch({x0, -kKerbM, 0}, {kPieceM, 0, 0}, {0, 2 * kKerbM, 0}, kRoad, [&](double u, double v) {
      const double x = x0 + u, y = v - kKerbM;
      const bool crossing = std::abs(x + 17) < 1.6;
      const bool marked =
          crossing ? std::fmod(v, 1.02) > 0.5 && std::abs(y) < 4.1
                   : (std::abs(y) < 0.07 && std::fmod(x + 99, 5) < 2.6) || std::abs(std::abs(y) - 4.25) < 0.05;
      const double wear =
          0.9 + 0.1 * noise(0.15 * x, 1.3 * y) + 0.1 * noise(1.5 * x, 1.5 * y) + 0.06 * hash(40 * x, 40 * y);
      return (marked ? Double3{0.86, 0.86, 0.82} : Double3{0.37, 0.37, 0.38}) * wear;
    });
    for (const double side : {-1.0, 1.0}) {
      scanner.patch({x0, side * kKerbM, 0}, {kPieceM, 0, 0}, {0, 0, kPavementHeightM}, kGround,
                    plain({0.66, 0.66, 0.64}));
      scanner.patch({x0, side * kKerbM, kPavementHeightM}, {kPieceM, 0, 0}, {0, side * (kFrontM - kKerbM + 0.3), 0},
                    kGround, [&](double u, double v) {
                      return v < 0.25 ? masonry(x0 + u + 99, v + 0.1, 1, 1, 0.02, {0.74, 0.74, 0.72}, {0.4, 0.4, 0.4})
                                      : masonry(x0 + u + 99, v - 0.25, 0.6, 0.4, 0.02, {0.69, 0.66, 0.61},
                                                {0.46, 0.44, 0.41});
                    });
    }
  }
}

/// A house on one side of the street. `inward` is the sign of y that leads into it.
class House {
 public:
  House(double x0, int bays, double inward, Dice& dice)
      : x0_(x0), inward_(inward), bays_(bays), floors_(static_cast<int>(dice(2, 4.6))) {
    constexpr std::array<Double3, 7> kWalls{{{0.66, 0.33, 0.25},
                                             {0.52, 0.29, 0.24},
                                             {0.76, 0.55, 0.38},
                                             {0.92, 0.83, 0.62},
                                             {0.66, 0.76, 0.8},
                                             {0.93, 0.9, 0.84},
                                             {0.87, 0.63, 0.53}}};
    constexpr std::array<Double3, 4> kTrims{
        {{0.13, 0.38, 0.3}, {0.68, 0.15, 0.15}, {0.15, 0.28, 0.52}, {0.85, 0.6, 0.15}}};
    const auto wall = static_cast<std::size_t>(dice(0, kWalls.size()));
    wall_ = kWalls[wall];
    brick_ = wall < 3;
    trim_ = kTrims[static_cast<std::size_t>(dice(0, kTrims.size()))];
    shop_ = dice() < 0.6;
  }

  double width_m() const { return bays_ * kBayM; }

  void scan(Scanner& scanner) const {
    const double height = floors_ * kFloorM + 0.7;
    scanner.patch(at(0, 0, 0), {width_m(), 0, 0}, {0, 0, height}, kBuilding,
                  [&](double u, double v) -> std::optional<Double3> {
                    const int bay = static_cast<int>(u / kBayM), floor = static_cast<int>(v / kFloorM);
                    const Opening o = opening(bay, floor);
                    if (floor < floors_ && u > o.u && u < o.u + o.width && v > o.v && v < o.v + o.height)
                      return std::nullopt;
                    return v < 0.6 ? masonry(u, v, 0.8, 0.3, 0.02, kStone * 0.7, kStone * 0.5) : wall(u, v);
                  });
    for (int i = 0; i < bays_ * floors_; ++i) scan_opening(scanner, i % bays_, i / bays_);
    scanner.box(at(0, 0, height - 0.3), {width_m(), -inward_ * 0.3, 0.3}, kBuilding, plain(kStone));
    scanner.box(at(0, 0, kFloorM + 0.15), {width_m(), -inward_ * 0.08, 0.16}, kBuilding, plain(kStone));

    const Paint tiles = [&](double u, double v) {
      return masonry(u, v, 0.3, 0.32, 0.04, brick_ ? Double3{0.36, 0.38, 0.43} : Double3{0.7, 0.37, 0.26},
                     {0.25, 0.2, 0.2});
    };
    scanner.patch(at(0, 0, height), {width_m(), 0, 0}, {0, inward_ * kDepthM / 2, kRoofM}, kBuilding, tiles);
    scanner.patch(at(0, kDepthM, height), {width_m(), 0, 0}, {0, -inward_ * kDepthM / 2, kRoofM}, kBuilding, tiles);
    scanner.patch(at(0, kDepthM, 0), {width_m(), 0, 0}, {0, 0, height}, kBuilding,
                  [&](double u, double v) { return wall(u, v); });
    scanner.box(at(0.6, 2.4, height + 1.4), {0.9, inward_ * 0.6, 2}, kBuilding, plain({0.6, 0.34, 0.27}));
    for (const double u0 : {0.02, width_m() - 0.02}) {
      // Low down, a neighbour hides the gable, except at the ends of the row.
      const double from = std::abs(x0_ + u0) > kStreetHalfLengthM - 8 ? 0 : 2 * kFloorM;
      scanner.patch(at(u0, 0, from), {0, inward_ * kDepthM, 0}, {0, 0, height + kRoofM - from}, kBuilding,
                    [&](double u, double v) {
                      return v + from < height + kRoofM * (1 - std::abs(2 * u / kDepthM - 1))
                                 ? std::optional(wall(u, v))
                                 : std::nullopt;
                    });
    }
  }

 private:
  static constexpr double kBayM = 2.4, kFloorM = 3.1, kDepthM = 7, kRoofM = 2.6, kRecessM = 0.22;

  struct Opening {
    double u, v, width, height;
  };

  Double3 at(double u, double depth, double v) const {
    return {x0_ + u, inward_ * (kFrontM + depth), kPavementHeightM + v};
  }

  Double3 wall(double u, double v) const {
    return brick_ ? masonry(u, v, 0.3, 0.11, 0.018, wall_, {0.7, 0.66, 0.6})
                  : wall_ * (0.9 + 0.08 * noise(2.5 * u, 0.4 * v) + 0.05 * noise(9 * u, 9 * v));
  }

  Opening opening(int bay, int floor) const {
    if (floor == 0 && bay == 0) return {0.65, 0, 1.1, 2.4};
    if (floor == 0 && shop_) return {bay * kBayM + 0.15, 0.6, 2.1, 1.9};
    return {bay * kBayM + 0.62, floor * kFloorM + 0.95, 1.16, 1.7};
  }

  void scan_opening(Scanner& scanner, int bay, int floor) const {
    const Opening o = opening(bay, floor);
    const bool door = floor == 0 && bay == 0;
    const Double3 corner = at(o.u, 0, o.v), across{o.width, 0, 0}, up{0, 0, o.height}, in{0, inward_ * kRecessM, 0};
    const double curtain = hash(x0_ + bay, floor) * 0.3;
    scanner.patch(corner + in, across, up, kBuilding, [&](double u, double v) {
      const double from_side = std::min(u, o.width - u), from_frame = std::min({from_side, v, o.height - v});
      if (door) return trim_ * (from_frame < 0.16 || std::abs(v - 1) < 0.08 ? 1.0 : 0.78);
      if (from_frame < 0.07 || std::abs(u - o.width / 2) < 0.03 || std::abs(v - 0.7 * o.height) < 0.025)
        return Double3{0.95, 0.95, 0.93};
      if (from_side < curtain) return Double3{0.7, 0.68, 0.62} * (0.9 + 0.1 * std::sin(70 * u));
      return Double3{0.15, 0.2, 0.25} + Double3{0.2, 0.26, 0.32} * (v / o.height * noise(u + bay, v + floor + x0_));
    });
    for (const double far : {0.0, 1.0}) {
      scanner.patch(corner + across * far, in, up, kBuilding, plain(kStone));
      scanner.patch(corner + up * far, across, in, kBuilding, plain(kStone));
    }
    if (floor == 0 && shop_ && !door) {
      scanner.patch(at(o.u - 0.1, 0, 3), {o.width + 0.2, 0, 0}, {0, -inward_ * 1.2, -0.6}, kOther,
                    [&](double u, double) { return std::fmod(u, 0.46) < 0.23 ? trim_ : Double3{0.94, 0.92, 0.86}; });
    } else if (!door) {
      scanner.box(at(o.u - 0.08, 0, o.v - 0.08), {o.width + 0.16, -inward_ * 0.1, 0.08}, kBuilding, plain(kStone));
    }
  }

  double x0_, inward_;
  int bays_, floors_;
  Double3 wall_{}, trim_{};
  bool brick_ = false, shop_ = false;
};

void scan_lamp(Scanner& scanner, double x, double side) {
  const double y = side * (kKerbM + 0.5);
  scanner.box({x - 0.1, y - 0.1, 0}, {0.2, 0.2, 1.1}, kOther, plain(kIron));
  scanner.box({x - 0.05, y - 0.05, 0}, {0.1, 0.1, 5.6}, kOther, plain(kIron));
  scanner.box({x - 0.04, y, 5.5}, {0.08, -side * 1.3, 0.08}, kOther, plain(kIron));
  scanner.box({x - 0.14, y - side * 0.8, 5.36}, {0.28, -side * 0.6, 0.14}, kOther, plain({0.95, 0.93, 0.8}));
}

}  // namespace

scanlight::Points scan_street() {
  Scanner scanner;
  Dice dice(7);
  scan_ground(scanner);
  for (const double side : {-1.0, 1.0}) {
    for (double x = -kStreetHalfLengthM; x < kStreetHalfLengthM - 1;) {
      const int room = static_cast<int>(std::lround((kStreetHalfLengthM - x) / 2.4));
      const House house(x, room < 7 ? room : static_cast<int>(dice(3, 5)), side, dice);
      house.scan(scanner);
      x += house.width_m();
    }
    for (int i = 0; i < 5; ++i) scan_lamp(scanner, -38 + 18 * i + 4 * side, side);
  }
  return scanner.take();
}

}  // namespace demo

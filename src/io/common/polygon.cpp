// Ear clipping, in the coordinate plane that the polygon faces most.
#include "io/common/polygon.h"

#include <algorithm>

#include "math/vec.h"

namespace scanlight::io {
namespace {

using Point = std::array<double, 2>;

/// Positive for a turn to the left.
double turn(const Point& a, const Point& b, const Point& c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

/// A polygon seen so that it runs counter-clockwise. Measuring from its first corner keeps survey coordinates exact.
class Outline {
 public:
  Outline(std::span<const Double3> positions, std::span<const std::uint32_t> corners)
      : positions_(positions), corners_(corners) {
    Vec3d area;
    for (std::size_t i = 2; i < size(); ++i) area = area + cross(offset(i - 1), offset(i));
    const int axis = largest_axis(abs(area));
    u_ = (axis + 1) % 3;
    v_ = (axis + 2) % 3;
    if (area[axis] < 0) std::swap(u_, v_);
    finite_ = is_finite(area);
  }

  std::size_t size() const { return corners_.size(); }
  Point operator[](std::size_t i) const { return {offset(i)[u_], offset(i)[v_]}; }
  bool turns_left_at(std::size_t i) const {
    return turn((*this)[i == 0 ? size() - 1 : i - 1], (*this)[i], (*this)[i + 1 == size() ? 0 : i + 1]) > 0;
  }
  bool needs_clipping() const {
    for (std::size_t i = 0; finite_ && i < size(); ++i) {
      if (!turns_left_at(i)) return true;
    }
    return false;
  }

 private:
  Vec3d offset(std::size_t i) const { return to_vec(positions_[corners_[i]]) - to_vec(positions_[corners_[0]]); }

  std::span<const Double3> positions_;
  std::span<const std::uint32_t> corners_;
  int u_, v_;
  bool finite_;
};

/// Only a corner that is not convex can lie inside an ear. `dents` holds those, sorted.
bool holds_a_dent(const Point& a, const Point& b, const Point& c, const std::vector<Point>& dents) {
  const auto [low, high] = std::minmax({a, b, c});
  return std::any_of(std::ranges::lower_bound(dents, low), std::ranges::upper_bound(dents, high), [&](const Point& p) {
    return turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && p != a && p != b && p != c;
  });
}

/// Clips ears until a triangle or a tangle is left, and returns the corners of that.
std::vector<std::uint32_t> clip_ears(const Outline& outline, std::span<const std::uint32_t> corners,
                                     std::vector<Triangle>& triangles) {
  std::size_t left = outline.size();
  std::vector<std::size_t> next(left);
  std::vector<Point> dents;
  for (std::size_t i = 0; i < left; ++i) {
    next[i] = (i + 1) % left;
    if (!outline.turns_left_at(i)) dents.push_back(outline[i]);
  }
  std::ranges::sort(dents);

  std::size_t first = 0;
  for (std::size_t misses = 0; left > 3 && misses < 2 * left; first = next[first]) {
    const std::size_t tip = next[first], last = next[tip];
    const Point a = outline[first], b = outline[tip], c = outline[last];
    // A straight corner gives a triangle without area, so it goes only after a whole round without a true ear.
    const bool is_empty = a == b || b == c || a == c || (misses >= left && turn(a, b, c) == 0);
    if (is_empty || (turn(a, b, c) > 0 && !holds_a_dent(a, b, c, dents))) {
      triangles.push_back({corners[first], corners[tip], corners[last]});
      next[first] = last;
      --left;
      misses = 0;
    } else {
      ++misses;
    }
  }

  std::vector<std::uint32_t> rest;
  for (; rest.size() < left; first = next[first]) rest.push_back(corners[first]);
  return rest;
}

void add_fan(std::span<const std::uint32_t> corners, std::vector<Triangle>& triangles) {
  for (std::size_t i = 2; i < corners.size(); ++i) triangles.push_back({corners[0], corners[i - 1], corners[i]});
}

}  // namespace

void triangulate(std::span<const Double3> positions, std::span<const std::uint32_t> corners,
                 std::vector<Triangle>& triangles) {
  if (corners.size() > 3) {
    const Outline outline(positions, corners);
    if (outline.needs_clipping()) return add_fan(clip_ears(outline, corners, triangles), triangles);
  }
  add_fan(corners, triangles);
}

}  // namespace scanlight::io

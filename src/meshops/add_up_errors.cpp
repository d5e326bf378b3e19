// How far one collapse moves the surface, as in "Simplifying polygonal models using successive mappings" (Cohen,
// Manocha and Olano 1997). If the faces before and after are both height fields over one polygon, their difference is
// piecewise linear, and is largest at a vertex or where two edges cross. Other fans take the general proof.

#include <algorithm>
#include <optional>

#include "meshops/collapse.h"

namespace scanlight::meshops {
namespace {

constexpr int kMostFaces = 24;

/// Of the first two coordinates.
double cross2(const Vec3d& a, const Vec3d& b) { return a.x * b.y - a.y * b.x; }

/// The changed faces, with z as the height and the new apex at the origin.
class Overlay {
 public:
  /// Nothing if they are not height fields.
  std::optional<bool> run(const Surface& surface, Collapse& collapse, double limit_m) {
    limit_m_ = limit_m, worst_m_ = 0;
    // The apexes come first, since most collapses that fail do so there.
    if (!project(surface, collapse) || !compare_apex(true)) return std::nullopt;
    if (collapse.moves && is_within() && !(compare_apex(false) && compare_new_apex())) return std::nullopt;
    for (const Flat& old : flats()) {
      if (!is_within()) return false;
      // Every inner edge leads from an apex to a second corner, but for one of `to` that lies on a removed face.
      cross_edge(old.before[0], old.before[1], old.second);
      if (collapse.moves && old.second == collapse.to) cross_edge(old.before[1], old.before[2], old.third);
    }
    for (const Flat& flat : flats()) {
      if (flat.removed) continue;
      double error_m = max(flat.inner_m, flat.spoke_m);
      for (const Flat& next : flats())
        error_m = max(error_m, next.spoke_m * static_cast<double>(next.second == flat.third));
      flat.face->error_m = rounded_up(error_m);
    }
    return is_within();
  }

 private:
  struct Flat {
    FanFace* face;
    Corners before;
    Vec3d spoke;  ///< From the new apex to the second corner; zero for a removed face.
    Index second, third;
    bool removed;
    double old_m;             ///< Its error before.
    double spoke_m, inner_m;  ///< The errors after, on the spoke and elsewhere.
  };

  std::span<Flat> flats() { return {flats_.data(), count_}; }
  bool is_within() const { return rounded_up(worst_m_) <= limit_m_; }
  void raise(double& error_m, double to_m) { error_m = max(error_m, to_m), worst_m_ = max(worst_m_, to_m); }

  bool project(const Surface& surface, Collapse& collapse) {
    if (!(length_squared(collapse.facing) > 1e-50)) return false;
    const Vec3d up = normalize(collapse.facing), x = perpendicular_to(up), y = cross(up, x);
    const auto faces_up = [](const Vec3d& a, const Vec3d& b) {
      return cross2(a, b) > 1e-6 * (length_squared(a) + length_squared(b));
    };
    int turns = 0;
    count_ = 0;
    for (FanFace& face : collapse.fan) {
      if (!face.changed) continue;
      if (count_ == kMostFaces) return false;
      Flat& flat = flats_[count_++];
      flat.face = &face, flat.second = face.second, flat.third = face.third, flat.removed = face.removed;
      flat.old_m = surface.faces[face.face].error_m, flat.spoke_m = flat.inner_m = 0;
      for (int i = 0; i < 3; ++i) {
        const Vec3d p = face.before[i] - collapse.position_m;
        flat.before[i] = {dot(p, x), dot(p, y), dot(p, up)};
      }
      const auto& [apex, a, b] = flat.before;
      flat.spoke = a * static_cast<double>(!face.removed);
      if (!faces_up(a - apex, b - apex) || !(faces_up(a, b) || face.removed)) return false;
      // One of the two fans is a whole star, and it must go round once.
      const double level = collapse.moves ? 0 : apex.y;
      turns += static_cast<int>(a.y < level) & static_cast<int>(b.y >= level) &
               static_cast<int>(!(collapse.moves && face.removed));
    }
    return turns == 1;
  }

  /// Bit i tells whether test(flat i) holds. No branch depends on that, since it is seldom so and hard to foresee.
  template <class Test>
  std::uint32_t which(const Test& test) const {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count_; ++i) bits |= static_cast<std::uint32_t>(test(flats_[i])) << i;
    return bits;
  }

  void cross_edge(const Vec3d& start, const Vec3d& end, Index end_vertex) {
    const double apex_side = cross2(start, end);
    std::uint32_t crossed = which([&](const Flat& flat) {  // A common end gives a side of zero.
      const double start_side = cross2(flat.spoke, start), end_side = cross2(flat.spoke, end);
      return max(start_side * end_side, apex_side * (apex_side + start_side - end_side)) < 0;
    });
    if (crossed == 0) return;
    double old_m = 0;
    for (const Flat& flat : flats())
      old_m = max(old_m, flat.old_m * (static_cast<int>(flat.second == end_vertex) |
                                       static_cast<int>(flat.third == end_vertex)));
    for (; crossed != 0; crossed &= crossed - 1) {
      Flat& flat = flats_[std::countr_zero(crossed)];
      const double start_side = cross2(flat.spoke, start), per_change = 1 / (start_side - cross2(flat.spoke, end));
      raise(flat.spoke_m,
            old_m + length(fma(end - start, start_side * per_change, start) + flat.spoke * (apex_side * per_change)));
    }
  }

  static Vec3d weights_at(const Corners& c, const Vec3d& p) {
    return {cross2(c[1] - p, c[2] - p), cross2(c[2] - p, c[0] - p), cross2(c[0] - p, c[1] - p)};
  }
  static bool holds(const Corners& c, const Vec3d& p) {
    const Vec3d weights = weights_at(c, p);
    return max_component(-weights) < 1e-8 * (weights.x + weights.y + weights.z);
  }
  static double height_at(const Corners& c, const Vec3d& p) {
    const Vec3d weights = weights_at(c, p);
    return point_at(c, weights).z / (weights.x + weights.y + weights.z);
  }

  bool compare_apex(bool at_from) {
    const Vec3d* apex = nullptr;
    double old_m = 0;
    for (const Flat& flat : flats()) {
      if (flat.face->at_from == at_from) apex = flat.before.data();
      old_m = max(old_m, flat.old_m * static_cast<double>(flat.face->at_from == at_from || flat.removed));
    }
    if (apex == nullptr) return false;
    const auto after = [](const Flat& flat) { return Corners{Vec3d{}, flat.before[1], flat.before[2]}; };
    const std::uint32_t under = which([&](const Flat& flat) { return holds(after(flat), *apex); }) &
                                ~which([](const Flat& flat) { return flat.removed; });
    for (std::uint32_t rest = under; rest != 0; rest &= rest - 1) {
      Flat& flat = flats_[std::countr_zero(rest)];
      raise(flat.inner_m, old_m + abs(height_at(after(flat), *apex) - apex->z));
    }
    return under != 0;
  }

  bool compare_new_apex() {
    const std::uint32_t under = which([](const Flat& flat) { return holds(flat.before, {}); });
    for (std::uint32_t rest = under; rest != 0; rest &= rest - 1) {
      const Flat& old = flats_[std::countr_zero(rest)];
      const double error_m = old.old_m + abs(height_at(old.before, {}));
      for (Flat& flat : flats()) raise(flat.inner_m, error_m);
    }
    return under != 0;
  }

  std::array<Flat, kMostFaces> flats_;
  std::size_t count_ = 0;
  double limit_m_ = 0, worst_m_ = 0;
};

bool cover_both_ways(const Surface& surface, Collapse& collapse, double limit_m, Workspace& workspace) {
  constexpr std::size_t kMostPieces = 64;
  std::vector<FanFace>& fan = collapse.fan;
  const auto old_m = [&](const FanFace& face) { return surface.faces[face.face].error_m; };
  for (FanFace& face : fan) face.error_m = face.changed ? 0 : old_m(face);
  Tolerance tolerance{limit_m / 64, limit_m, 1.15};
  const Target nearest = workspace.after.nearest(fan[0].before[0], fan[0].part);
  if (nearest.triangle == nullptr || !tolerance.admit(sqrt(nearest.triangle->distance_squared(fan[0].before[0]))))
    return false;

  bool within = true;
  const auto raise = [&](FanFace& face, double error_m) {
    face.error_m = max(face.error_m, rounded_up(error_m));
    within = within && face.error_m <= limit_m;
  };
  for (FanFace& face : fan) {
    if (!face.changed) continue;
    const auto near = [&](FanTriangles& triangles) {
      return [&](const Vec3d& point_m) { return triangles.nearest(point_m, face.part); };
    };
    if (!workspace.cover(face.before, tolerance, kMostPieces, near(workspace.after),
                         [&](Index slot, double distance_m) { raise(fan[slot], distance_m + old_m(face)); }))
      return false;
    if (!face.removed &&
        !workspace.cover(collapse.after(face), tolerance, kMostPieces, near(workspace.before),
                         [&](Index slot, double distance_m) { raise(face, distance_m + old_m(fan[slot])); }))
      return false;
    if (!within) return false;
  }
  return true;
}

}  // namespace

bool add_up_errors(const Surface& surface, Collapse& collapse, double limit_m, Workspace& workspace) {
  thread_local Overlay overlay;
  for (FanFace& face : collapse.fan) face.error_m = surface.faces[face.face].error_m;
  const std::optional<bool> verdict = collapse.inner ? overlay.run(surface, collapse, limit_m) : std::nullopt;
  return verdict ? *verdict : cover_both_ways(surface, collapse, limit_m, workspace);
}

}  // namespace scanlight::meshops

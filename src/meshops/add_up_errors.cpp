// How far one collapse moves the surface, as in "Simplifying polygonal models using successive mappings" (Cohen,
// Manocha and Olano 1997). If the faces before and after are both height fields over one polygon, their difference is
// piecewise linear, and is largest at a vertex or where two edges cross. Other fans take the general proof.

#include <algorithm>
#include <optional>

#include "meshops/collapse.h"

namespace scanlight::meshops {
namespace {

constexpr int kMostFaces = 24;

float rounded_up(double value) { return static_cast<float>(value * (1 + 1e-6)); }

/// Of the first two coordinates.
double cross2(const Vec3d& a, const Vec3d& b) { return a.x * b.y - a.y * b.x; }

/// The changed faces, with z as the height and the new apex at the origin.
class Overlay {
 public:
  /// Nothing if they are not height fields.
  std::optional<bool> run(const Surface& surface, Collapse& collapse, double limit_m) {
    if (!project(surface, collapse)) return std::nullopt;
    for (const Flat& old : flats()) {
      // Every inner edge leads from an apex to a second corner, but for one of `to` that lies on a removed face.
      cross_edge(old, old.before[0], old.before[1]);
      if (collapse.moves && old.face->second == collapse.to) cross_edge(old, old.before[1], old.before[2]);
    }
    if (!compare_apex(true) || (collapse.moves && (!compare_apex(false) || !compare_new_apex()))) return std::nullopt;
    for (const Flat& flat : flats()) {
      if (flat.face->removed) continue;
      double error_m = max(flat.inner_m, flat.spoke_m);
      for (const Flat& next : flats()) {
        if (!next.face->removed && next.face->second == flat.face->third) error_m = max(error_m, next.spoke_m);
      }
      flat.face->error_m = rounded_up(error_m);
      if (flat.face->error_m > limit_m) return false;
    }
    return true;
  }

 private:
  struct Flat {
    FanFace* face;
    Corners before;
    double old_m;             ///< Its error before.
    double spoke_m, inner_m;  ///< The errors after, on the edge from the apex to the second corner, and elsewhere.
  };

  std::span<Flat> flats() { return {flats_.data(), count_}; }

  bool project(const Surface& surface, Collapse& collapse) {
    Vec3d up;
    for (const FanFace& face : collapse.fan) {
      if (face.changed) up = up + area_normal(face.before);
    }
    if (!(length_squared(up) > 1e-50)) return false;
    up = normalize(up);
    const Vec3d x = normalize(cross(up, abs(up.x) < 0.7 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0})), y = cross(up, x);
    const auto faces_up = [](const Vec3d& a, const Vec3d& b) {
      return cross2(a, b) > 1e-6 * (length_squared(a) + length_squared(b));
    };
    int turns = 0;
    count_ = 0;
    for (FanFace& face : collapse.fan) {
      if (!face.changed) continue;
      if (count_ == kMostFaces) return false;
      Flat& flat = flats_[count_++];
      flat.face = &face, flat.old_m = surface.faces[face.face].error_m, flat.spoke_m = flat.inner_m = 0;
      for (int i = 0; i < 3; ++i) {
        const Vec3d p = face.before[i] - collapse.position_m;
        flat.before[i] = {dot(p, x), dot(p, y), dot(p, up)};
      }
      const auto& [apex, a, b] = flat.before;
      spokes_[count_ - 1] = face.removed ? Vec3d{} : a;
      if (!faces_up(a - apex, b - apex) || (!face.removed && !faces_up(a, b))) return false;
      // One of the two fans is a whole star, and it must go round once.
      turns += (collapse.moves ? !face.removed && a.y < 0 && b.y >= 0 : a.y < apex.y && b.y >= apex.y) ? 1 : 0;
    }
    return turns == 1;
  }

  void cross_edge(const Flat& old, const Vec3d& start, const Vec3d& end) {
    const double apex_side = cross2(start, end);
    std::uint32_t crossed = 0;
    for (std::size_t i = 0; i < count_; ++i) {  // Without branches, since few cross. A common end gives a side of zero.
      const Vec3d& spoke = spokes_[i];
      const double start_side = cross2(spoke, start), end_side = cross2(spoke, end);
      crossed |=
          static_cast<std::uint32_t>(max(start_side * end_side, apex_side * (apex_side + start_side - end_side)) < 0)
          << i;
    }
    if (crossed == 0) return;
    const double old_m = error_beside(old, start, end);
    for (; crossed != 0; crossed &= crossed - 1) {
      Flat& flat = flats_[std::countr_zero(crossed)];
      const Vec3d& spoke = flat.before[1];
      const double start_side = cross2(spoke, start), change = start_side - cross2(spoke, end);
      const Vec3d gap = fma(end - start, start_side / change, start) + spoke * (apex_side / change);
      flat.spoke_m = max(flat.spoke_m, old_m + length(gap));
    }
  }

  /// The larger error of the two old faces on an edge.
  double error_beside(const Flat& old, const Vec3d& start, const Vec3d& end) {
    double error_m = old.old_m;
    for (const Flat& other : flats()) {
      if (other.old_m > error_m && std::ranges::count(other.before, start) + std::ranges::count(other.before, end) == 2)
        error_m = other.old_m;
    }
    return error_m;
  }

  /// The height of a triangle over a point, if it holds it.
  static std::optional<double> height_at(const Corners& c, const Vec3d& p) {
    const Vec3d weights{cross2(c[1] - p, c[2] - p), cross2(c[2] - p, c[0] - p), cross2(c[0] - p, c[1] - p)};
    const double sum = weights.x + weights.y + weights.z;
    if (max_component(-weights) > 1e-8 * sum) return std::nullopt;
    return point_at(c, weights).z / sum;
  }

  bool compare_apex(bool at_from) {
    const Vec3d* apex = nullptr;
    double old_m = 0;
    for (const Flat& flat : flats()) {
      if (flat.face->at_from == at_from) apex = flat.before.data();
      if (flat.face->at_from == at_from || flat.face->removed) old_m = max(old_m, flat.old_m);
    }
    if (apex == nullptr) return false;
    bool found = false;
    for (Flat& flat : flats()) {
      if (flat.face->removed) continue;
      if (const std::optional<double> height = height_at({Vec3d{}, flat.before[1], flat.before[2]}, *apex))
        found = true, flat.inner_m = max(flat.inner_m, old_m + abs(*height - apex->z));
    }
    return found;
  }

  bool compare_new_apex() {
    double error_m = -1;
    for (const Flat& flat : flats()) {
      if (const std::optional<double> height = height_at(flat.before, {}))
        error_m = max(error_m, flat.old_m + abs(*height));
    }
    for (Flat& flat : flats()) flat.inner_m = max(flat.inner_m, error_m);
    return error_m >= 0;
  }

  std::array<Flat, kMostFaces> flats_;
  std::array<Vec3d, kMostFaces> spokes_;  ///< From the new apex; zero for a removed face.
  std::size_t count_ = 0;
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

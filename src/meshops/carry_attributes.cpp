// Normals, texture coordinates and colours through a collapse.
//
// A corner that shares a value with a face on the edge follows that face's values along the edge, so each side of a
// seam keeps its own. Any other corner keeps what it has. The result is then compared with the old faces at a sample in
// each, and the difference is expressed as a length, so that one limit serves shape and appearance alike.

#include <utility>

#include "meshops/collapse.h"

namespace scanlight::meshops {
namespace {

/// Those of a face, turned as the fan's corners are.
struct Three {
  const std::array<Attributes, 3>& own;
  int apex;

  const Attributes& operator[](int i) const { return own[(apex + i) % 3]; }
  Attributes at(const Vec3d& weights) const { return interpolate((*this)[0], (*this)[1], (*this)[2], weights); }
};

/// A difference of 1 in colour over a face counts as a shift by this many times its width.
constexpr double kColorWeight = 4;

Three attributes_of(const Surface& surface, const FanFace& face) { return {surface.attributes[face.face], face.apex}; }

template <std::size_t N>
std::array<float, N> between(std::array<float, N> a, const std::array<float, N>& b, float t) {
  for (std::size_t i = 0; i < N; ++i) a[i] = t == 1 ? b[i] : a[i] + (b[i] - a[i]) * t;
  return a;
}

void follow_edge(const Surface& surface, Collapse& collapse, bool with_normals) {
  for (FanFace& face : collapse.fan) face.attributes = surface.attributes[face.face][face.apex];
  for (const FanFace& on_edge : collapse.fan) {
    if (!on_edge.removed) continue;
    const int end = on_edge.second == collapse.to ? 1 : 2;
    const Three three = attributes_of(surface, on_edge);
    const Attributes &from = three[0], &to = three[end];
    const Vec3d edge = on_edge.before[end] - on_edge.before[0];
    const auto t = static_cast<float>(
        collapse.moves ? clamp(dot(collapse.position_m - on_edge.before[0], edge) / length_squared(edge), 0, 1) : 1);
    const Vec3f normal =
        t == 1 || from.normal == to.normal ? to.normal : normalize(from.normal * (1 - t) + to.normal * t);
    for (FanFace& face : collapse.fan) {
      if (!face.changed || face.part != on_edge.part) continue;
      const Attributes &own = surface.attributes[face.face][face.apex], &its = face.at_from ? from : to;
      if (with_normals && own.normal == its.normal) face.attributes.normal = normal;
      if (own.uv == its.uv) face.attributes.uv = between(from.uv, to.uv, t);
      if (own.color == its.color) face.attributes.color = between(from.color, to.color, t);
    }
  }
}

/// Away from seams, a vertex that leaves the edge takes the texture that was there.
void keep_texture_in_place(const Surface& surface, Collapse& collapse) {
  const FanFace& first = collapse.fan[0];
  const FanFace* under = nullptr;
  Vec3d weights{-0.25, 0, 0};
  for (const FanFace& face : collapse.fan) {
    if (face.attributes.uv != first.attributes.uv || first.attributes.uv == Float2{}) return;
  }
  for (const FanFace& face : collapse.fan) {
    const Triangle triangle(face.before);
    const Vec3d own = triangle.weights(collapse.position_m);
    if (triangle.has_plane() && max_component(-own) < max_component(-weights)) under = &face, weights = own;
  }
  if (under == nullptr) return;
  const Float2 uv = attributes_of(surface, *under).at(weights).uv;
  for (FanFace& face : collapse.fan) face.attributes.uv = uv;
}

/// How far a change of texture coordinates moves the texture on a face.
double slide_m2(const Corners& corners, const Three& c, const Float2& was, const Float2& is) {
  const double du = is[0] - was[0], dv = is[1] - was[1];
  if (abs(du) + abs(dv) <= 1e-6 * (1 + abs(was[0]) + abs(was[1]))) return 0;
  const double u1 = c[1].uv[0] - c[0].uv[0], v1 = c[1].uv[1] - c[0].uv[1];
  const double u2 = c[2].uv[0] - c[0].uv[0], v2 = c[2].uv[1] - c[0].uv[1], area = u1 * v2 - u2 * v1;
  if (area == 0) return kInfinity;
  return length_squared((corners[1] - corners[0]) * (du * v2 - dv * u2) +
                        (corners[2] - corners[0]) * (dv * u1 - du * v1)) /
         square(area);
}

struct Drift {
  double normal_m2 = 0, other_m2 = 0;
};

/// The squared sine of the angle between two normals, and 1 beyond a right angle.
double turn_between(const Vec3f& a, const Vec3f& b) {
  const Vec3f across = cross(a, b);
  return dot(a, b) < 0 ? 1 : dot(across, across) / max(dot(a, a) * dot(b, b), 1e-30F);
}

Drift compare(const Surface& surface, const Collapse& collapse, FanTriangles& after, Index slot) {
  constexpr Vec3d kSample{0.6, 0.2, 0.2};
  const FanFace& face = collapse.fan[slot];
  const Corners& c = face.before;
  const Vec3d sample_m = point_at(c, kSample), &normal = face.normal;
  const double longest_m2 =
      max(length_squared(c[1] - c[0]), max(length_squared(c[2] - c[0]), length_squared(c[2] - c[1])));
  const double width_m2 = length_squared(normal) / longest_m2, moved_m2 = length_squared(collapse.position_m - c[0]);

  const FanFace* over = nullptr;
  Vec3d weights{-kInfinity, 0, 0};
  for (Index i = 0, other = slot; i < collapse.fan.size() && max_component(-weights) > 0; ++i) {
    const FanFace& candidate = collapse.fan[other];
    const Index own_slot = std::exchange(other, other + 1 == collapse.fan.size() ? 0 : other + 1);
    if (candidate.removed || candidate.part != face.part) continue;
    const Triangle& triangle = after[own_slot];
    if (!triangle.has_plane() || dot(triangle.normal(), normal) <= 0) continue;
    if (const Vec3d own = triangle.weights(sample_m); max_component(-own) < max_component(-weights))
      over = &candidate, weights = own;
  }
  if (over == nullptr) return {};  // It was folded away, and the distance speaks for it.

  const Three old_corners = attributes_of(surface, face), new_corners = attributes_of(surface, *over);
  const Attributes was = old_corners.at(kSample),
                   is = interpolate(over->attributes, new_corners[1], new_corners[2], weights);
  float color = 0;
  for (int i = 0; i < 4; ++i) color = max(color, abs(is.color[i] - was.color[i]));
  // The texture cannot slide farther than the vertex: if it seems to, a seam has passed over the sample.
  const double texture_m2 = slide_m2(c, old_corners, was.uv, is.uv), seam_m2 = min(width_m2, moved_m2);
  return {turn_between(was.normal, is.normal) * width_m2,
          max(texture_m2 <= moved_m2 ? texture_m2 : seam_m2, min(square(kColorWeight * color), 1.0) * width_m2)};
}

}  // namespace

bool carry_attributes(const Surface& surface, Collapse& collapse, double limit_m, double normal_weight,
                      Workspace& workspace) {
  double earlier_m2 = 0;
  for (const FanFace& face : collapse.fan) earlier_m2 += square(surface.faces[face.face].drift_m);
  earlier_m2 /= static_cast<double>(collapse.fan.size());
  const double room_m2 = square(limit_m) - earlier_m2;
  // If a small rounded edge cannot share its normals, it becomes a sharp one.
  for (const bool with_normals : {true, false}) {
    follow_edge(surface, collapse, with_normals);
    if (collapse.moves) keep_texture_in_place(surface, collapse);
    double step_m2 = 0;
    for (Index slot = 0; slot < collapse.fan.size() && step_m2 <= room_m2; ++slot) {
      if (!collapse.fan[slot].changed) continue;
      const Drift drift = compare(surface, collapse, workspace.after, slot);
      if (drift.other_m2 > room_m2) return false;
      step_m2 = max(step_m2, max(square(normal_weight) * drift.normal_m2, drift.other_m2));
    }
    collapse.drift_m = static_cast<float>(sqrt(earlier_m2 + step_m2));
    if (step_m2 <= room_m2) return true;
  }
  return false;
}

}  // namespace scanlight::meshops

// A lane per child or per triangle.

#include "math/simd.h"
#include "meshops/triangle_tree.h"

namespace scanlight::SL_VECTOR_TARGET {
namespace {

using meshops::Found;
using meshops::Index;
using meshops::TreeData;
using Points = Vec3<Floats>;

constexpr int kWidth = TreeData::kWidth;

SL_HD Points fetch_points(const TreeData::Vectors& vectors, Run run) {
  return {fetch(vectors[0].data(), run), fetch(vectors[1].data(), run), fetch(vectors[2].data(), run)};
}

/// Measures are squared distances, but far less for a face that is good enough to end the search.
struct PointQuery {
  Points point;
  Index part;
  float straight_m2 = 0;

  SL_HD Floats to_box(const Points& low, const Points& high) const {
    const Points outside = max(max(low - point, point - high), Points{});
    return dot(outside, outside);
  }
  SL_HD Floats to_triangle(const std::array<Points, 3>& corners, Ints parts) const {
    const Points normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    Floats to_edges = kInfinity, inside = kInfinity;
    SL_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Points edge = corners[(i + 1) % 3] - corners[i], from = point - corners[i];
      const Points off = from - edge * clamp(dot(from, edge) / dot(edge, edge), Floats(0), Floats(1));
      to_edges = min(to_edges, dot(off, off));
      inside = min(inside, dot(cross(edge, from), normal));
    }
    const Floats to_plane = square(dot(point - corners[0], normal)) / dot(normal, normal);
    const Floats squared = select(inside > 0.0F && dot(normal, normal) > 1e-30F,
                                  select(to_plane < straight_m2, to_plane * 0x1p-12F, to_plane), to_edges);
    return part == meshops::kNone ? squared : select(parts == static_cast<int>(part), squared, Floats(kInfinity));
  }
};

/// Measures are distances along the ray.
struct RayQuery {
  Points origin, direction, per_direction;
  Index one_sided;

  SL_HD Floats to_box(const Points& low, const Points& high) const {
    const Points a = (low - origin) * per_direction, b = (high - origin) * per_direction;
    const Floats enter = max(max_component(min(a, b)), Floats(0)), leave = -max_component(-max(a, b));
    return select(enter <= leave * 1.00001F && low.x <= high.x, enter, Floats(kInfinity));
  }
  /// Moller and Trumbore's test, with edges widened a little so that no ray slips between neighbours.
  SL_HD Floats to_triangle(const std::array<Points, 3>& corners, Ints parts) const {
    constexpr float kWidening = 1e-4F;
    const Points edge1 = corners[1] - corners[0], edge2 = corners[2] - corners[0], from = origin - corners[0];
    const Points p = cross(direction, edge2), q = cross(from, edge1);
    const Floats scale = reciprocal(dot(edge1, p));
    const Floats u = dot(from, p) * scale, v = dot(direction, q) * scale, t = dot(edge2, q) * scale;
    const Masks shown = scale > 0.0F || parts != static_cast<int>(one_sided);
    return select(shown && u >= -kWidening && v >= -kWidening && u + v <= 1 + kWidening && t >= 0.0F, t,
                  Floats(kInfinity));
  }
};

/// Visits children in order of their measure.
template <class Query>
struct Search {
  const TreeData* tree;
  Query query;
  float least, enough;
  Index face = meshops::kNone, seen_leaf = meshops::kNone;

  SL_HD void visit_leaf(const TreeData::Leaf& leaf) {
    for (int first = 0; first < kWidth; first += kLanes) {
      const Run run{first};
      const Floats measures = query.to_triangle(
          {fetch_points(leaf.corners[0], run), fetch_points(leaf.corners[1], run), fetch_points(leaf.corners[2], run)},
          fetch(leaf.parts.data(), run));
      const Masks nearer = measures < least;
      if (!any(nearer)) continue;
      least = smallest(select(nearer, measures, Floats(kInfinity)));
      face = leaf.faces[first + std::countr_zero(lane_bits(measures == least))];
    }
  }

  void visit(std::size_t level, std::size_t index) {
    const TreeData::Node& node = tree->levels[level][index];
    std::array<float, kWidth> measures;
    std::uint32_t open = 0;
    for (int first = 0; first < kWidth; first += kLanes) {
      const Floats values = query.to_box(fetch_points(node.low, {first}), fetch_points(node.high, {first}));
      put(measures.data(), Run{first}, values);
      open |= lane_bits(values < least) << first;
    }
    if (level == 0 && seen_leaf / kWidth == index) open &= ~(1U << seen_leaf % kWidth);
    while (open != 0 && (least > enough || face == meshops::kNone)) {
      int next = std::countr_zero(open);
      for (std::uint32_t rest = open & (open - 1); rest != 0; rest &= rest - 1)
        next = measures[std::countr_zero(rest)] < measures[next] ? std::countr_zero(rest) : next;
      if (measures[next] >= least) return;
      open &= ~(1U << next);
      level == 0 ? visit_leaf(tree->leaves[index * kWidth + next]) : visit(level - 1, index * kWidth + next);
    }
  }
};

}  // namespace

Found find_nearest(const TreeData& tree, const Vec3f& point_m, Index part, float within_m,
                   const meshops::Haste& haste) {
  const auto squared = [](double length_m) { return static_cast<float>(square(length_m)); };
  Search<PointQuery> search{
      &tree, {cast<Floats>(point_m), part, squared(haste.straight_m)}, square(within_m), squared(haste.enough_m)};
  if (haste.likely != meshops::kNone)
    search.visit_leaf(tree.leaves[search.seen_leaf = tree.leaf_of_face[haste.likely]]);
  if (search.least > search.enough || search.face == meshops::kNone) search.visit(tree.levels.size() - 1, 0);
  return {search.face, sqrt(search.least)};
}

Found find_nearest_among(std::span<const TreeData::Leaf> leaves, const Vec3f& point_m, Index part) {
  Search<PointQuery> search{nullptr, {cast<Floats>(point_m), part}, kInfinity, 0};
  for (const TreeData::Leaf& leaf : leaves) search.visit_leaf(leaf);
  return {search.face, sqrt(search.least)};
}

Found find_hit(const TreeData& tree, const Vec3f& origin_m, const Vec3f& direction, float within_m, Index one_sided) {
  const auto inverted = [](float x) { return Floats(1 / (abs(x) < 1e-20F ? 1e-20F : x)); };
  const Points per_direction{inverted(direction.x), inverted(direction.y), inverted(direction.z)};
  Search<RayQuery> search{
      &tree, {cast<Floats>(origin_m), cast<Floats>(direction), per_direction, one_sided}, within_m, 0};
  search.visit(tree.levels.size() - 1, 0);
  return {search.face, search.least};
}

}  // namespace scanlight::SL_VECTOR_TARGET

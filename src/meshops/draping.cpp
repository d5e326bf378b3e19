#include "meshops/draping.h"

#include <algorithm>
#include <atomic>

#include "math/scramble.h"
#include "meshops/runs.h"
#include "meshops/topology.h"

namespace scanlight::meshops {

/// The steps once round a fine face.
struct Draping::Loop {
  static constexpr int kMostOnEdge = 9;
  std::array<Step, 3 * kMostOnEdge> steps;
  int count = 0;
};

Draping::Draping(const Surface& fine, const Surface& coarse, const TriangleTree& tree, double within_m)
    : fine_(fine),
      coarse_(coarse),
      images_(fine.positions_m.size()),
      normals_(coarse.faces.size()),
      across_(3 * coarse.faces.size(), kNone),
      unpaired_(coarse.faces.size()),
      odd_corners_(coarse.faces.size()) {
  constexpr double kInward = 1e-4;  // An image on an edge or a corner would not tell which way a path leaves.
  const Topology topology(coarse);
  for_each_run(coarse.faces.size(), [&](std::size_t first, std::size_t end) {
    for (Index side = 3 * first; side < 3 * end; ++side) {
      const Face& face = coarse.faces[side / 3];
      if (side % 3 == 0) normals_[side / 3] = normalize(area_normal(coarse.corners(face)));
      if (normals_[side / 3] == Vec3d{}) continue;
      int tries = 64;  // The hub of a huge fan is left to the general proof.
      topology.for_each_face(vertex_at(side, 1), [&](Index other, int corner) {
        if (vertex_at(3 * other + corner, 1) == vertex_at(side) && coarse.faces[other].part == face.part)
          across_[side] = 3 * other + corner;
        return across_[side] == kNone && --tries > 0;
      });
    }
  });

  std::vector<Index> parts(images_.size(), kNone);
  for (const Face& face : fine.faces) {
    for (const Index vertex : face.vertices) parts[vertex] = face.part;
  }
  for_each_run(images_.size(), [&](std::size_t first, std::size_t end) {
    Haste haste{.straight_m = within_m / 4};
    for (std::size_t i = first; i < end; ++i) {
      const Vec3d& point_m = fine.positions_m[i];
      haste.likely = parts[i] == kNone ? kNone : tree.nearest(point_m, parts[i], within_m, haste);
      if (haste.likely == kNone) continue;
      const Corners corners = coarse.corners(coarse.faces[haste.likely]);
      const Vec3d nearest_m = point_m - Triangle(corners).offset(point_m);
      images_[i] = {fma(point_at(corners, {0.31, 0.33, 0.36}) - nearest_m, kInward, nearest_m), haste.likely};
    }
  });
}

/// The path is where an upright plane through the two images cuts the coarse surface. It is the same both ways.
bool Draping::follow(Index start, Index end, double limit_m, Loop& loop) const {
  const auto [low, high] = std::minmax(start, end);
  const Image &a = images_[low], &b = images_[high];
  if (a.face == b.face) return true;
  const Vec3d left = cross(normals_[a.face] + normals_[b.face], b.position_m - a.position_m);
  const Vec3d &origin_m = fine_.positions_m[low], along = fine_.positions_m[high] - origin_m;
  const double per_length_squared = 1 / length_squared(along);
  const int first = loop.count;
  for (Index face = a.face; face != b.face;) {
    const Corners c = coarse_.corners(coarse_.faces[face]);
    const std::array sides{dot(c[0] - a.position_m, left), dot(c[1] - a.position_m, left),
                           dot(c[2] - a.position_m, left)};
    // It leaves by the edge that runs from its right to its left.
    const unsigned on_left = static_cast<unsigned>(sides[0] > 0) | static_cast<unsigned>(sides[1] > 0) << 1 |
                             static_cast<unsigned>(sides[2] > 0) << 2;
    const unsigned exits = ~on_left & (on_left >> 1 | on_left << 2) & 7;
    if (exits == 0 || loop.count == first + Loop::kMostOnEdge) return false;
    const int right = std::countr_zero(exits), next = (right + 1) % 3;
    const Vec3d crossing = fma(c[next] - c[right], sides[right] / (sides[right] - sides[next]), c[right]) - origin_m;
    const Step step{3 * face + right, across_[3 * face + right]};
    if (step.to == kNone ||
        !(length_squared(crossing - along * clamp(dot(crossing, along) * per_length_squared, 0, 1)) <= square(limit_m)))
      return false;
    loop.steps[loop.count++] = start == low ? step : Step{step.to, step.from};
    face = step.to / 3;
  }
  if (start != low) std::reverse(loop.steps.begin() + first, loop.steps.begin() + loop.count);
  return true;
}

Index Draping::pivot_of(std::span<const Step> steps) const {
  for (const Index vertex : {vertex_at(steps[0].from), vertex_at(steps[0].from, 1)}) {
    const auto touches = [&](const Step& step) {
      return vertex_at(step.from) == vertex || vertex_at(step.to) == vertex;
    };
    if (std::ranges::all_of(steps, touches)) return vertex;
  }
  return kNone;
}

bool Draping::drape(Index face, double limit_m, Under& under) {
  const auto& [vertices, part, error_m, drift_m] = fine_.faces[face];
  for (const Index vertex : vertices) {
    const Image& image = images_[vertex];
    if (image.face == kNone || coarse_.faces[image.face].part != part ||
        length_squared(image.position_m - fine_.positions_m[vertex]) > square(limit_m))
      return false;
  }
  Loop loop;
  std::array<int, 4> firsts{};
  for (int i = 0; i < 3; firsts[++i] = loop.count) {
    if (!follow(vertices[i], vertices[(i + 1) % 3], limit_m, loop)) return false;
  }

  // A step and its return cut a piece off. What is left goes round something.
  const auto undoes = [](const Step& a, const Step& b) { return a.from == b.to && a.to == b.from; };
  Loop left;
  for (const Step& step : std::span(loop.steps).first(loop.count))
    left.count > 0 && undoes(left.steps[left.count - 1], step) ? void(--left.count)
                                                               : void(left.steps[left.count++] = step);
  std::span round = std::span(left.steps).first(left.count);
  while (round.size() > 1 && undoes(round.front(), round.back())) round = round.subspan(1, round.size() - 2);
  const Index pivot = round.empty() ? kNone : pivot_of(round);
  if (!round.empty() &&
      (pivot == kNone ||
       Triangle(fine_.corners(fine_.faces[face])).distance_squared(coarse_.positions_m[pivot]) > square(limit_m)))
    return false;

  for (std::size_t i = 0; i < round.size(); ++i) {
    const Index in = round[i].to, out = round[(i + 1) % round.size()].from;
    const unsigned corner = (vertex_at(in) == pivot ? in : in + 1) % 3;
    if (in != out) std::atomic_ref(odd_corners_[in / 3]).fetch_xor(1U << corner, std::memory_order_relaxed);
  }
  under.count = 0;
  for (int i = 0; i < 3; ++i) {
    const Index start = vertices[i], end = vertices[(i + 1) % 3];
    const std::uint64_t hash = scramble(std::uint64_t{start} << 32 | end) - scramble(std::uint64_t{end} << 32 | start);
    const auto lies_on = [&](Index coarse_face) {
      std::atomic_ref(unpaired_[under.faces[under.count++] = coarse_face]).fetch_add(hash, std::memory_order_relaxed);
    };
    lies_on(images_[start].face);
    for (int k = firsts[i]; k < firsts[i + 1]; ++k) lies_on(loop.steps[k].to / 3);
  }
  return true;
}

}  // namespace scanlight::meshops

#include "meshops/original.h"

#include <hwy/contrib/sort/vqsort.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace scanlight::meshops {
namespace {

/// A triangle takes a few pieces for each one that it meets; only a proof that has stalled needs this many.
constexpr std::size_t kMostPieces = 1 << 20;

/// Finds Targets on a whole surface.
struct Finder {
  const Surface& surface;
  const TriangleTree& tree;
  Index part;
  double within_m, enough_m;
  mutable Triangle triangle;

  Target operator()(const Vec3d& point_m) const {
    const Index face = tree.nearest(point_m, part, within_m, enough_m);
    if (face == kNone) return {};
    triangle = Triangle(surface.corners(surface.faces[face]));
    return {face, &triangle};
  }
};

bool is_within(const Triangle& triangle, const Corners& corners, double limit_m) {
  return std::ranges::all_of(corners, [&](const Vec3d& p) { return triangle.distance_squared(p) <= square(limit_m); });
}

/// Calls visit(first, end) in parallel on runs that do not depend on the threads.
template <class Visit>
void for_each_run(std::size_t count, std::size_t run, const Visit& visit) {
  tbb::parallel_for(std::size_t{0}, count, run, [&](std::size_t first) { visit(first, min(first + run, count)); });
}

/// Raises each part's bound to the distance from `from` to `to`.
void measure_one_way(const Surface& from, const Surface& to, const TriangleTree& tree, const Tolerance& given,
                     std::vector<double>& bounds_m) {
  const double known_m = given.limit_m;
  // Some corners and centres come first, so that few pieces are cut to a tolerance that later turns out needless.
  for (const bool proving : {false, true}) {
    const std::size_t stride = proving ? 1 : 8;
    const std::vector<double> start_m = bounds_m;
    std::mutex mutex;
    for_each_run(
        from.faces.size(), max<std::size_t>(from.faces.size() / 256, 2048), [&](std::size_t first, std::size_t end) {
          std::vector<double> own_m = start_m;
          Cover cover;
          Finder find{to, tree, kNone, 2 * known_m, 0, {}};
          for (std::size_t i = first; i < end; i += stride) {
            const Face& face = from.faces[i];
            double& bound_m = own_m[face.part];
            const Corners corners = from.corners(face);
            if (bound_m >= known_m || (find.part == face.part && is_within(find.triangle, corners, bound_m))) continue;
            find.part = face.part, find.enough_m = bound_m / 4;
            Tolerance tolerance{bound_m, known_m, given.margin};
            const auto probe = [&](const Vec3d& p) {
              return find(p).triangle != nullptr && tolerance.admit(sqrt(find.triangle.distance_squared(p)));
            };
            const bool shown = proving ? cover(corners, tolerance, kMostPieces, find, [](Index, double) {})
                                       : probe(corners[0]) && probe(point_at(corners, Vec3d{1, 1, 1} / 3));
            bound_m = shown ? tolerance.accept_m : known_m;
          }
          const std::scoped_lock lock(mutex);
          std::ranges::transform(bounds_m, own_m, bounds_m.begin(), [](double a, double b) { return max(a, b); });
        });
  }
}

}  // namespace

Original::Original(const Surface& surface)
    : surface_{surface.positions_m, surface.faces}, tree_(surface_.positions_m, surface_.faces) {}

std::vector<double> Original::measure_m(const Surface& reduced, Index part_count, const Tolerance& tolerance) const {
  std::vector<double> bounds_m(part_count, min(max(4 * tree_.rounding_m(), tolerance.accept_m), tolerance.limit_m));
  measure_one_way(surface_, reduced, TriangleTree(reduced.positions_m, reduced.faces), tolerance, bounds_m);
  measure_one_way(reduced, surface_, tree_, tolerance, bounds_m);
  return bounds_m;
}

bool Original::attach(const Surface& reduced, double limit_m) {
  if (limit_m < 8 * tree_.rounding_m()) return false;
  const TriangleTree tree(reduced.positions_m, reduced.faces);
  holders_.assign(surface_.faces.size(), {});
  std::atomic<bool> attached = true;
  for_each_run(holders_.size(), 1024, [&](std::size_t first, std::size_t end) {
    Cover cover;
    Finder find{reduced, tree, kNone, limit_m, limit_m / 16, {}};
    for (std::size_t i = first; i < end && attached; ++i) {
      std::u32string& holders = holders_[i];
      Tolerance tolerance{limit_m, limit_m};
      find.part = surface_.faces[i].part;
      const auto take = [&](Index face, double /*distance_m*/) {
        if (holders.find(face) == std::u32string::npos) holders.push_back(face);
      };
      if (!cover(surface_.corners(surface_.faces[i]), tolerance, kMostPieces, find, take)) attached = false;
    }
  });
  held_.assign(reduced.faces.size(), {});
  last_round_.assign(holders_.size(), 0);
  for (Index i = 0; i < holders_.size(); ++i) {
    for (const Index face : holders_[i]) held_[face].push_back(i);
  }
  return attached;
}

/// Most collapses that fail do so at one of a few points, which are far cheaper to try than the proof.
bool Original::passes_probes(const Collapse& collapse, double limit_m, Workspace& workspace) const {
  constexpr std::size_t kPerFace = 3;
  for (const FanFace& face : collapse.fan) {
    if (!face.changed) continue;
    const std::vector<Index>& held = held_[face.face];
    for (std::size_t i = 0; i < held.size(); i += ceil_div(held.size(), kPerFace)) {
      if (holders_[held[i]].size() > 1 || holders_[held[i]][0] != face.face) continue;
      const Vec3d& corner_m = surface_.positions_m[surface_.faces[held[i]].vertices[i % 3]];
      if (workspace.after.search(corner_m, face.part).distance_m > limit_m) return false;
    }
    if (face.removed) continue;
    for (const Vec3d& weights : {Vec3d{0.5, 0.5, 0}, Vec3d{0.34, 0.33, 0.33}}) {
      if (tree_.nearest(point_at(collapse.after(face), weights), face.part, limit_m, limit_m) == kNone) return false;
    }
  }
  return true;
}

void Original::start(const Collapse& collapse, Handover& handover) const {
  std::vector<Index>& triangles = handover.triangles;
  triangles.clear(), handover.holders.assign(1, kNone);
  for (const FanFace& face : collapse.fan) {
    if (face.changed) triangles.insert(triangles.end(), held_[face.face].begin(), held_[face.face].end());
  }
  hwy::VQSort(triangles.data(), triangles.size(), hwy::SortAscending());
  triangles.erase(std::unique(triangles.begin(), triangles.end()), triangles.end());
}

bool Original::covers_original(const Surface& reduced, const Collapse& collapse, double limit_m, Workspace& workspace,
                               Handover& handover) const {
  start(collapse, handover);
  Target last;  // Neighbours in the list mostly fall on one face.
  for (const Index triangle : handover.triangles) {
    const Index part = surface_.faces[triangle].part;
    const Corners corners = surface_.corners(surface_.faces[triangle]);
    if (last.triangle != nullptr && collapse.fan[last.id].part == part && is_within(*last.triangle, corners, limit_m)) {
      handover.holders.push_back(collapse.fan[last.id].face), handover.holders.push_back(kNone);
      continue;
    }
    workspace.others.clear(), workspace.indices.clear();
    for (const Index holder : holders_[triangle]) {
      if (std::ranges::find(collapse.fan, holder, &FanFace::face) != collapse.fan.end()) continue;
      workspace.indices.push_back(holder);
      workspace.others.emplace_back(reduced.corners(reduced.faces[holder]));
    }
    const auto find = [&](const Vec3d& point_m) {
      const Found found = workspace.after.search(point_m, part);
      double least_m2 = square(found.distance_m);
      Target best;
      if (found.face != kNone) {
        last = {found.face, &workspace.after[found.face]};
        best = {collapse.fan[found.face].face, last.triangle};
      }
      for (std::size_t i = 0; i < workspace.others.size(); ++i) {
        if (const double squared = workspace.others[i].distance_squared(point_m); squared < least_m2)
          least_m2 = squared, best = {workspace.indices[i], &workspace.others[i]};
      }
      return best;
    };
    const auto take = [&](Index face, double /*distance_m*/) { handover.add_holder(face); };
    Tolerance tolerance{limit_m, limit_m};
    if (!workspace.cover(corners, tolerance, 64 * (4 + workspace.others.size()), find, take)) return false;
    handover.holders.push_back(kNone);
  }
  return true;
}

bool Original::allows(const Surface& reduced, const Collapse& collapse, double limit_m, Workspace& workspace,
                      Handover& handover) const {
  if (collapse.moves && tree_.nearest(collapse.position_m, collapse.fan[0].part, limit_m, limit_m) == kNone)
    return false;
  if (!passes_probes(collapse, limit_m, workspace) || !covers_original(reduced, collapse, limit_m, workspace, handover))
    return false;
  Finder find{surface_, tree_, kNone, limit_m, limit_m / 4, {}};
  return std::ranges::all_of(collapse.fan, [&](const FanFace& face) {
    Tolerance tolerance{limit_m, limit_m};
    find.part = face.part;
    return !face.changed || face.removed ||
           workspace.cover(collapse.after(face), tolerance, 256 + 32 * handover.triangles.size(), find,
                           [](Index, double) {});
  });
}

bool Original::is_covered_without(const Collapse& piece, const Surface& reduced, const TriangleTree& tree,
                                  double limit_m, Handover& handover) const {
  thread_local Cover cover;
  start(piece, handover);
  return std::ranges::all_of(handover.triangles, [&](Index triangle) {
    const Face& face = surface_.faces[triangle];
    Tolerance tolerance{limit_m, limit_m};
    const bool covered =
        cover(surface_.corners(face), tolerance, 1024, Finder{reduced, tree, face.part, limit_m, 0, {}},
              [&](Index holder, double /*distance_m*/) { handover.add_holder(holder); });
    handover.holders.push_back(kNone);
    return covered;
  });
}

bool Original::hand_over(const Collapse& collapse, const Handover& handover, Index round) {
  if (std::ranges::any_of(handover.triangles, [&](Index triangle) { return last_round_[triangle] == round; }))
    return false;
  for (const FanFace& face : collapse.fan) {
    if (face.changed) held_[face.face] = {};
  }
  const auto was_changed = [&](Index face) {
    const auto found = std::ranges::find(collapse.fan, face, &FanFace::face);
    return found != collapse.fan.end() && found->changed;
  };
  const Index* next = handover.holders.data() + 1;
  for (const Index triangle : handover.triangles) {
    std::u32string& holders = holders_[triangle];
    const Index* const first = next;
    for (; *next != kNone; ++next) {
      if (holders.find(*next) == std::u32string::npos || was_changed(*next)) held_[*next].push_back(triangle);
    }
    holders.clear();
    for (const Index face : std::span(first, next++)) holders.push_back(face);
    last_round_[triangle] = round;
  }
  return true;
}

}  // namespace scanlight::meshops

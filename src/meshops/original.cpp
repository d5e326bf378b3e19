#include "meshops/original.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <atomic>

#include "meshops/draping.h"
#include "meshops/finder.h"
#include "meshops/measure.h"
#include "meshops/runs.h"

namespace scanlight::meshops {

Original::Original(const Surface& surface)
    : surface_{surface.positions_m, surface.faces}, tree_(surface_.positions_m, surface_.faces) {}

std::vector<double> Original::measure_m(const Surface& reduced, Index part_count, const Tolerance& tolerance) const {
  return meshops::measure_m(surface_, tree_, reduced, part_count, tolerance);
}

bool Original::attach(const Surface& reduced, double limit_m) {
  if (limit_m < 8 * tree_.rounding_m()) return false;
  const TriangleTree tree(reduced.positions_m, reduced.faces);
  holders_.assign(surface_.faces.size(), {});
  std::atomic<bool> attached = true;
  Draping draping(surface_, reduced, tree, limit_m);
  for_each_run(holders_.size(), [&](std::size_t first, std::size_t end) {
    Cover cover;
    Finder find(reduced, tree, limit_m);
    for (std::size_t i = first; i < end && attached; ++i) {
      std::u32string& holders = holders_[i];
      Tolerance tolerance{limit_m, limit_m};
      find.aim(surface_.faces[i].part, limit_m / 2);
      const auto take = [&](Index face, double /*distance_m*/) {
        if (holders.find(face) == std::u32string::npos) holders.push_back(face);
      };
      const Corners corners = surface_.corners(surface_.faces[i]);
      if (Draping::Under under; draping.drape(i, limit_m, under)) {
        for (const Index face : std::span(under.faces).first(under.count)) take(face, 0);
      } else if (!cover(corners, tolerance, kMostPieces, find, take)) {
        attached = false;
      }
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
    const Haste haste{limit_m, 0, held.empty() ? kNone : held[0]};
    for (const Vec3d& weights : {Vec3d{0.5, 0.5, 0}, Vec3d{0.34, 0.33, 0.33}}) {
      if (tree_.nearest(point_at(collapse.after(face), weights), face.part, limit_m, haste) == kNone) return false;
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
    if (last.triangle != nullptr && collapse.fan[last.id].part == part &&
        workspace.cover.is_within(corners, last.triangle, limit_m)) {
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
  if (collapse.moves && tree_.nearest(collapse.position_m, collapse.fan[0].part, limit_m, {limit_m}) == kNone)
    return false;
  if (!passes_probes(collapse, limit_m, workspace) || !covers_original(reduced, collapse, limit_m, workspace, handover))
    return false;
  Finder find(surface_, tree_, limit_m);
  return std::ranges::all_of(collapse.fan, [&](const FanFace& face) {
    Tolerance tolerance{limit_m, limit_m};
    find.aim(face.part, limit_m);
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
    Finder find(reduced, tree, limit_m);
    find.aim(face.part, 0);
    const bool covered = cover(surface_.corners(face), tolerance, 1024, find,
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

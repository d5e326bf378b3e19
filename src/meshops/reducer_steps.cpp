// Choosing, checking and applying one collapse.

#include <algorithm>
#include <utility>

#include "meshops/reducer.h"

namespace scanlight::meshops {
namespace {

/// A vertex with more faces stays, and others may join it while the two have no more than the last figure.
constexpr std::size_t kMostToMove = 48, kMostInFan = 512;

}  // namespace

void Reducer::rank(Index vertex, double most_cost_m2) {
  // Among equally harmless collapses the shortest goes first, which keeps triangles in good shape.
  constexpr double kPerLength = 1e-3;
  Vertex& state = vertices_[vertex];
  // A cost above its target, which orders collapses without a branch.
  const auto key_of = [](float cost_m2, Index target) {
    return std::uint64_t{std::bit_cast<std::uint32_t>(cost_m2)} << 32 | target;
  };
  const std::uint64_t untried = state.failures > 0 ? key_of(state.cost_m2, state.target) + 1 : 0,
                      none = key_of(kInfinity, kNone);
  state.stale = false, state.target = kNone;
  std::array<Index, 2 * kMostToMove> ends, parts;
  std::size_t count = 0;
  topology_.for_each_face(vertex, [&](Index index, int corner) {
    const Face& face = surface_.faces[index];
    for (int step = 1; step <= (state.border ? 2 : 1); ++step)
      parts[count] = face.part, ends[count++] = face.vertices[(corner + step) % 3];
    return count < ends.size();
  });
  if (count == ends.size() || state.locked) return;

  std::uint64_t best = none;
  for (std::size_t i = 0; i < count; ++i) {
    if (state.border) {  // It may only move along the border.
      int faces = 0;
      for (std::size_t k = 0; k < count; ++k) faces += ends[k] != ends[i] ? 0 : parts[k] == parts[i] ? 1 : 3;
      if (faces == 2) continue;
    }
    const Vec3d& end_m = surface_.positions_m[ends[i]];
    const double cost_m2 = quadrics_[vertex].mean_squared_m2(end_m);
    const std::uint64_t own =
        key_of(static_cast<float>(cost_m2 + square(kPerLength) * length_squared(end_m - surface_.positions_m[vertex])),
               ends[i]);
    best = min(best, own | -static_cast<std::uint64_t>(static_cast<int>(cost_m2 > most_cost_m2) |
                                                       static_cast<int>(own < untried)));
  }
  state.cost_m2 = std::bit_cast<float>(static_cast<std::uint32_t>(best >> 32)), state.target = static_cast<Index>(best);
}

float Reducer::rank_all(std::vector<Index>& open, const Goal& goal) {
  constexpr std::size_t kSamples = 31;
  // A vertex that is free to move ends up several times nearer than the planes at its neighbour suggest.
  // Without exact proofs to follow, attempts that seldom pass are not worth their time.
  const double most_cost_m2 = square((goal.exact ? 2.5 : original_ ? 1.5 : 0.5) * goal.limit_m);
  std::erase_if(open, [&](Index i) {
    if (vertices_[i].stale) rank(i, most_cost_m2);
    return !(vertices_[i].open = vertices_[i].target != kNone);
  });
  if (open.size() < 8) return kInfinity;
  std::array<float, kSamples> costs_m2{};
  for (std::size_t i = 0; i < kSamples; ++i) costs_m2[i] = vertices_[open[i * open.size() / kSamples]].cost_m2;
  std::ranges::nth_element(costs_m2, costs_m2.begin() + kSamples / 2);
  return costs_m2[kSamples / 2];
}

bool Reducer::check(Index vertex, Attempt& attempt, const Goal& goal) const {
  thread_local Workspace workspace;
  Collapse& collapse = attempt.collapse;
  collapse.from = vertex, collapse.to = vertices_[vertex].target;
  if (!topology_.gather(surface_, collapse, kMostInFan) || std::ranges::none_of(collapse.fan, &FanFace::removed) ||
      !keeps_topology(collapse))
    return false;
  const Vertex &from = vertices_[collapse.from], &to = vertices_[collapse.to];
  const auto works_at = [&](const Vec3d& position_m, bool is_new) {
    collapse.place(position_m, is_new);
    collapse.inner = !from.border && !(is_new && to.border);
    const auto looks_right = [&] {
      return surface_.attributes.empty() ||
             carry_attributes(surface_, collapse, goal.limit_m, normal_weight_, workspace);
    };
    if (!keeps_facing(collapse)) return false;
    workspace.before.set(collapse, FanTriangles::Moment::before);
    workspace.after.set(collapse, FanTriangles::Moment::after);
    if (!goal.exact) return add_up_errors(surface_, collapse, goal.limit_m, workspace) && looks_right();
    return looks_right() && original_->allows(surface_, collapse, goal.limit_m, workspace, attempt.handover);
  };

  const Vec3d& end_m = surface_.positions_m[collapse.to];
  if (!to.locked && (from.border || !to.border) && collapse.fan.size() <= kMostToMove) {
    Quadric both = quadrics_[collapse.from];
    both += quadrics_[collapse.to];
    // The surface stays within its box, so that what stood on a floor still does.
    Vec3d best_m =
        min(max(both.minimum((surface_.positions_m[collapse.from] + end_m) / 2), bounds_m_.low), bounds_m_.high);
    if (whole_numbers_) best_m = {std::rint(best_m.x), std::rint(best_m.y), std::rint(best_m.z)};
    const double at_end_m2 = both.mean_squared_m2(end_m);
    if (at_end_m2 > 1.2 * both.mean_squared_m2(best_m) + square(goal.limit_m / 100)) {
      if (works_at(best_m, true)) return true;
      if (at_end_m2 > square(goal.limit_m / 2)) return false;
    }
  }
  return works_at(end_m, false);
}

void Reducer::note_failure(Index vertex, const Goal& goal) {
  Vertex& state = vertices_[vertex];
  state.stale = ++state.failures < (original_ && !goal.exact && !state.border ? 1 : 2);
  if (!state.stale) state.target = kNone;
}

std::size_t Reducer::apply(const Collapse& collapse, std::vector<Index>& open) {
  topology_.apply(surface_, collapse);
  quadrics_[collapse.to] += quadrics_[collapse.from];
  for (const FanFace& face : collapse.fan) {
    for (const Index near : {face.second, face.third}) {
      Vertex& state = vertices_[near];
      state.stale = state.stale || state.target == collapse.from || state.target == collapse.to;
    }
  }
  Vertex &from = vertices_[collapse.from], &to = vertices_[collapse.to];
  from.locked = true, from.target = kNone;
  to.failures = 0, to.stale = true;
  if (!to.locked && !std::exchange(to.open, true)) open.push_back(collapse.to);
  return std::ranges::count(collapse.fan, true, &FanFace::removed);
}

}  // namespace scanlight::meshops

#include "meshops/reducer.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "math/axes.h"
#include "meshops/order.h"
#include "meshops/runs.h"

namespace scanlight::meshops {
namespace {

/// This many vertices and their faces stay in a core's cache.
constexpr std::size_t kBlock = 4096;

}  // namespace

Reducer::Reducer(Surface surface, const ReduceOptions& options)
    : surface_(std::move(surface)),
      lines_(take_out_lines(surface_)),
      topology_(surface_),
      quadrics_(surface_.positions_m.size()),
      vertices_(surface_.positions_m.size()),
      bounds_m_(surface_.bounds_m()),
      normal_weight_(options.normal_weight),
      whole_numbers_(options.whole_numbers),
      face_count_(surface_.faces.size()) {
  if (options.exact && face_count_ > 0) original_ = std::make_unique<Original>(surface_);
  for_each_run(vertices_.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      const Topology::Edges edges = topology_.survey(surface_, i, quadrics_[i]);
      vertices_[i].border = edges.border;
      vertices_[i].locked =
          (options.lock_open_borders && edges.open) || (!options.locked.empty() && options.locked[i] != 0);
    }
  });
}

void Reducer::reduce(double limit_m, std::size_t enough_faces, const Watcher& watcher) {
  constexpr double kShareForSums = 0.95;  // Finding the holders needs some room.
  enough_faces -= min(enough_faces, lines_.faces.size());
  if (face_count_ <= enough_faces || !(limit_m > 0)) return;
  const std::size_t before = face_count_;
  if (!attached_) reduce_by_sums({original_ ? limit_m * kShareForSums : limit_m, enough_faces, false, watcher});
  if (original_ && !attached_ && face_count_ > enough_faces) {
    surface_ = remaining();
    topology_ = Topology(surface_);
    attached_ = original_->attach(surface_, limit_m);
  }
  if (attached_) {
    const Goal goal{limit_m, enough_faces, true, watcher};
    reduce_exactly(goal);
    drop_pieces(goal);
  }
  if (face_count_ < before) limit_m_ = limit_m;
}

Surface Reducer::remaining() const {
  Surface rest{surface_.positions_m};
  for (Index face = 0; face < surface_.faces.size(); ++face) {
    if (topology_.is_gone(face)) continue;
    rest.faces.push_back(surface_.faces[face]);
    if (!surface_.attributes.empty()) rest.attributes.push_back(surface_.attributes[face]);
  }
  return rest;
}

Surface Reducer::result() const {
  Surface all = remaining();
  for (Face line : lines_.faces) {
    for (Index& vertex : line.vertices) vertex += surface_.positions_m.size();
    all.faces.push_back(line);
  }
  all.positions_m.insert(all.positions_m.end(), lines_.positions_m.begin(), lines_.positions_m.end());
  all.attributes.insert(all.attributes.end(), lines_.attributes.begin(), lines_.attributes.end());
  return all;
}

std::vector<double> Reducer::measure_m(Index part_count) const {
  return limit_m_ > 0 ? original_->measure_m(remaining(), part_count, {limit_m_ / 1024, limit_m_, 1.02})
                      : std::vector<double>(part_count);
}

double Reducer::typical_cost_m() {
  std::vector<float> costs_m2;
  for (Index i = 0; i < vertices_.size(); i += ceil_div<std::size_t>(vertices_.size(), 101)) {
    rank(i, kInfinity);
    if (vertices_[i].target != kNone) costs_m2.push_back(vertices_[i].cost_m2);
  }
  std::ranges::sort(costs_m2);
  return costs_m2.empty() ? 0 : sqrt(costs_m2[costs_m2.size() / 2]);
}

std::vector<Index> Reducer::open_all() {
  std::vector<Index> open;
  for (Index i = 0; i < vertices_.size(); ++i) {
    Vertex& state = vertices_[i];
    state.failures = 0, state.open = state.stale = !state.locked;
    if (state.open) open.push_back(i);
  }
  return open;
}

/// Blocks share no face, so they are reduced side by side. Each pass cuts them along other planes than the last.
void Reducer::reduce_by_sums(const Goal& goal) {
  std::vector<Index> open = open_all();
  const std::size_t at_first = open.size();
  for (int pass = 0; open.size() > kBlock && face_count_ > 8 * goal.enough_faces; ++pass) {
    std::vector<std::vector<Index>> blocks = divide_into_blocks(pass);
    std::atomic<std::size_t> removed = 0, done = 0;
    tbb::parallel_for(std::size_t{0}, blocks.size(), [&](std::size_t i) {
      // It stops before its triangles dwarf those along its rim.
      removed += reduce_block(blocks[i], goal, 3 * kBlock / 2);
      const double left = static_cast<double>(open.size()) * (1 - 0.7 * static_cast<double>(++done) / blocks.size());
      if (goal.watcher) goal.watcher((original_ ? 0.5 : 1) * (1 - left / static_cast<double>(at_first)));
    });
    face_count_ -= removed;
    const std::size_t were_open = open.size();
    open.clear();
    for (Index i = 0; i < vertices_.size(); ++i) {
      if (vertices_[i].open) open.push_back(i);
    }
    if (open.size() > were_open / 10 * 9) break;
  }
  ++stamp_;
  face_count_ -= reduce_block(open, goal, face_count_ - min(face_count_, goal.enough_faces));
}

/// Stamps the vertices between blocks, and lists the other open ones.
std::vector<std::vector<Index>> Reducer::divide_into_blocks(int pass) {
  const Mat3d turn = rotation_from_angles(Vec3d{31, 47, 23} * pass);
  std::vector<Index> block_of(vertices_.size(), kNone);
  std::vector<Placed> items;
  const auto for_each_face = [&](const auto& visit) {
    for (Index face = 0; face < surface_.faces.size(); ++face) {
      if (!topology_.is_gone(face)) visit(surface_.faces[face].vertices);
    }
  };
  for_each_face([&](const auto& corners) {
    for (const Index i : corners) {
      if (std::exchange(block_of[i], 0) == kNone)
        items.push_back({to_array(cast<float>(turn * surface_.positions_m[i])), i});
    }
  });
  order_in_space(items, kBlock);
  for (std::size_t i = 0; i < items.size(); ++i) block_of[items[i].index] = i / kBlock;
  ++stamp_;
  for_each_face([&](const auto& corners) {
    if (block_of[corners[0]] == block_of[corners[1]] && block_of[corners[0]] == block_of[corners[2]]) return;
    for (const Index i : corners) vertices_[i].stamp = stamp_;
  });
  std::vector<std::vector<Index>> blocks(ceil_div(items.size(), kBlock));
  for (Index i = 0; i < vertices_.size(); ++i) {
    vertices_[i].open = vertices_[i].open && block_of[i] != kNone;
    if (vertices_[i].open && vertices_[i].stamp != stamp_) blocks[block_of[i]].push_back(i);
  }
  return blocks;
}

/// Tries the cheaper half of the collapses again and again. Returns how many faces went.
std::size_t Reducer::reduce_block(std::vector<Index>& open, const Goal& goal, std::size_t most_faces) {
  thread_local Attempt attempt;
  std::size_t removed = 0;
  while (!open.empty() && removed < most_faces) {
    const float median_m2 = rank_all(open, goal);
    // Those that want a vertex between blocks wait for another pass.
    std::erase_if(open, [&](Index i) { return vertices_[vertices_[i].target].stamp == stamp_; });
    for (std::size_t i = 0, end = open.size(); i < end && removed < most_faces; ++i) {
      const Vertex& state = vertices_[open[i]];
      if (state.cost_m2 > median_m2 || state.stale) continue;
      if (check(open[i], attempt, goal)) {
        removed += apply(attempt.collapse, open);
      } else {
        note_failure(open[i], goal);
      }
    }
  }
  return removed;
}

/// Reserves the neighbourhood of a vertex's collapse for this round. Proofs reach across the rim of a fan, so fans must
/// not even touch.
bool Reducer::claim(Index vertex) {
  constexpr std::size_t kMostFaces = 1024;  // Such a collapse fails anyway.
  const std::array ends{vertex, vertices_[vertex].target};
  if (vertices_[ends[0]].stamp == stamp_ || vertices_[ends[1]].stamp == stamp_) return false;
  thread_local std::vector<Index> near;
  near.clear();
  bool free = true;
  for (const Index end : ends) {
    topology_.for_each_face(end, [&](Index face, int corner) {
      for (const int step : {1, 2})
        free = free && vertices_[near.emplace_back(surface_.faces[face].vertices[(corner + step) % 3])].stamp != stamp_;
      return free && near.size() <= 2 * kMostFaces;
    });
  }
  for (const Index i : free ? std::span(near) : std::span<Index>()) vertices_[i].stamp = stamp_;
  return free;
}

/// In rounds: cheap collapses that do not touch each other are checked in parallel, and applied in order.
void Reducer::reduce_exactly(const Goal& goal) {
  constexpr std::size_t kWorthATask = 8;
  std::vector<Attempt> attempts(256);
  std::vector<Index> open = open_all(), chosen;
  const std::size_t at_first = open.size();
  const auto settle = [&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, chosen.size(), kWorthATask), [&](const auto& range) {
      for (std::size_t i = range.begin(); i < range.end(); ++i)
        attempts[i].passed = check(chosen[i], attempts[i], goal);
    });
    for (const auto& [collapse, handover, passed] : std::span(attempts).first(chosen.size())) {
      if (!passed) {
        note_failure(collapse.from, goal);
      } else if (face_count_ > goal.enough_faces && original_->hand_over(collapse, handover, stamp_)) {
        face_count_ -= apply(collapse, open);
      }
    }
    chosen.clear();
    if (goal.watcher) goal.watcher(1 - 0.5 * static_cast<double>(open.size()) / static_cast<double>(at_first));
  };
  while (!open.empty() && face_count_ > goal.enough_faces) {
    const float median_m2 = rank_all(open, goal);
    ++stamp_;
    for (std::size_t i = 0, end = open.size(); i < end && face_count_ > goal.enough_faces; ++i) {
      const Vertex& state = vertices_[open[i]];
      if (state.cost_m2 <= median_m2 && !state.stale && claim(open[i])) chosen.push_back(open[i]);
      if (chosen.size() == attempts.size()) settle();
    }
    settle();
  }
}

}  // namespace scanlight::meshops

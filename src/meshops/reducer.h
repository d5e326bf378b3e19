// Removes triangles by edge collapses, each of which is proven to keep the surface within a distance of the original,
// and the original within that distance of the surface. The result does not depend on the threads.
#pragma once

#include <functional>
#include <memory>

#include "meshops/original.h"
#include "meshops/topology.h"

namespace scanlight::meshops {

struct ReduceOptions {
  /// Collapses add their errors up, which is quick and overstates them. If `exact`, reduction then goes on with proofs
  /// against the original itself.
  bool exact = true;
  bool lock_open_borders = false;
  bool whole_numbers = false;  ///< New vertices keep to the integer grid.
  double normal_weight = 1;  ///< A change of the normals by 1 over a face counts as a shift by this share of its width.
  std::vector<std::uint8_t> locked;  ///< For each vertex, or empty.
};

class Reducer {
 public:
  /// Told now and then how far a call has come, from 0 to 1, from any thread. It may throw.
  using Watcher = std::function<void(double fraction)>;

  /// Positions should be measured from somewhere near them.
  Reducer(Surface surface, const ReduceOptions& options);

  /// Goes on until no collapse is within the limit, or at most `enough_faces` are left. Limits must not shrink from
  /// call to call.
  void reduce(double limit_m, std::size_t enough_faces = 0, const Watcher& watcher = {});

  std::size_t face_count() const { return face_count_ + lines_.faces.size(); }
  /// Some of its vertices are unused.
  Surface result() const;
  /// Only if `exact`: the deviation reached in each part.
  std::vector<double> measure_m(Index part_count) const;
  /// About the limit under which half of the vertices could go.
  double typical_cost_m();

 private:
  struct Vertex {
    float cost_m2 = -1;  ///< Of its next collapse; dearer ones come after a failure.
    Index target = kNone;
    Index stamp = 0;  ///< The last pass in which it lay between blocks, or the last round in which it was claimed.
    std::uint8_t failures = 0;
    bool border = false, locked = false;
    bool open = false;   ///< It may still have a collapse to try.
    bool stale = false;  ///< Its next collapse has yet to be chosen.
  };
  struct Attempt {
    Collapse collapse;
    Handover handover;
    bool passed = false;
  };
  struct Goal {
    double limit_m;
    std::size_t enough_faces;
    bool exact;
    const Watcher& watcher;
  };

  // The schedules.
  Surface remaining() const;
  std::vector<Index> open_all();
  void reduce_by_sums(const Goal& goal);
  std::vector<std::vector<Index>> divide_into_blocks(int pass);
  std::size_t reduce_block(std::vector<Index>& open, const Goal& goal, std::size_t most_faces);
  void reduce_exactly(const Goal& goal);
  bool claim(Index vertex);
  void drop_pieces(const Goal& goal);

  // One collapse, in reducer_steps.cpp.
  void rank(Index vertex, double most_cost_m2);
  /// Drops those that have nothing left to try, and returns the median cost of the others.
  float rank_all(std::vector<Index>& open, const Goal& goal);
  bool check(Index vertex, Attempt& attempt, const Goal& goal) const;
  void note_failure(Index vertex, const Goal& goal);
  /// Returns how many faces went.
  std::size_t apply(const Collapse& collapse, std::vector<Index>& open);

  Surface surface_, lines_;
  Topology topology_;
  std::vector<Quadric> quadrics_;
  std::vector<Vertex> vertices_;
  std::unique_ptr<Original> original_;
  Box3d bounds_m_;
  double normal_weight_;
  bool whole_numbers_, attached_ = false;
  std::size_t face_count_;
  double limit_m_ = 0;  ///< The largest under which something was collapsed.
  Index stamp_ = 0;
};

}  // namespace scanlight::meshops

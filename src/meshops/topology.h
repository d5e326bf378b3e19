// Which faces meet at each vertex, kept up to date through collapses.
#pragma once

#include "meshops/collapse.h"
#include "meshops/quadric.h"

namespace scanlight::meshops {

class Topology {
 public:
  /// No face of the surface may repeat a vertex.
  explicit Topology(const Surface& surface);

  bool is_gone(Index face) const { return gone_[face] != 0; }
  void remove(Index face) { gone_[face] = 1; }

  /// Calls visit(face, corner) until it returns false.
  template <class Visit>
  void for_each_face(Index vertex, const Visit& visit) const {
    for (Index at = first_[vertex]; at != kNone; at = next_[at]) {
      if (!is_gone(at / 3) && !visit(at / 3, static_cast<int>(at % 3))) return;
    }
  }

  /// Fills the fan of collapse.from and collapse.to; those of `from` come first. False if it has over `most` faces.
  bool gather(const Surface& surface, Collapse& collapse, std::size_t most) const;
  void apply(Surface& surface, const Collapse& collapse);

  /// Adds the planes of a vertex's faces, and planes that hold its borders and seams in place. Returns whether it is on
  /// an edge that is open, and whether on one that is not between two faces of one part.
  struct Edges {
    bool open = false, border = false;
  };
  Edges survey(const Surface& surface, Index vertex, Quadric& quadric) const;

 private:
  std::vector<Index> first_, next_;  ///< Lists of corners, each numbered 3 * face + corner.
  std::vector<std::uint8_t> gone_;
};

/// Takes out the faces that repeat a vertex. Returns those of them that are not just an edge of another face.
Surface take_out_lines(Surface& surface);

}  // namespace scanlight::meshops

// The surface before reduction, and the proof that the reduced one is still near it.
//
// Each original triangle knows the present faces that cover it, its holders. A collapse is sound if its new faces are
// covered by the original, and if all that its old faces held is covered by the new ones and by the other holders.
#pragma once

#include <algorithm>
#include <string>

#include "meshops/collapse.h"
#include "meshops/triangle_tree.h"

namespace scanlight::meshops {

/// Who holds which original triangles after a collapse.
struct Handover {
  std::vector<Index> triangles;
  std::vector<Index> holders;  ///< kNone, and then for each triangle in turn its faces and kNone.

  /// For the triangle whose turn it is.
  void add_holder(Index face) {
    if (*std::find_if(holders.rbegin(), holders.rend(), [&](Index i) { return i == face || i == kNone; }) != face)
      holders.push_back(face);
  }
};

class Original {
 public:
  /// `surface` has faces. Its attributes are not kept.
  explicit Original(const Surface& surface);

  /// As in measure.h.
  std::vector<double> measure_m(const Surface& reduced, Index part_count, const Tolerance& tolerance) const;

  /// Finds the holders among faces that are within the limit already. False if float32 is too coarse for that.
  bool attach(const Surface& reduced, double limit_m);

  bool allows(const Surface& reduced, const Collapse& collapse, double limit_m, Workspace& workspace,
              Handover& handover) const;
  /// The same for removing all the faces of `piece`, which `tree` leaves out of the reduced surface.
  bool is_covered_without(const Collapse& piece, const Surface& reduced, const TriangleTree& tree, double limit_m,
                          Handover& handover) const;
  /// False, and nothing changes, if another collapse of the same round has changed what the proof relied on.
  bool hand_over(const Collapse& collapse, const Handover& handover, Index round);

 private:
  /// Lists what the changed faces hold.
  void start(const Collapse& collapse, Handover& handover) const;
  bool passes_probes(const Collapse& collapse, double limit_m, Workspace& workspace) const;
  bool covers_original(const Surface& reduced, const Collapse& collapse, double limit_m, Workspace& workspace,
                       Handover& handover) const;

  Surface surface_;
  TriangleTree tree_;
  std::vector<std::u32string> holders_;  ///< As a string keeps up to three in place, most allocate nothing.
  std::vector<Index> last_round_;
  std::vector<std::vector<Index>> held_;  ///< By each face; it may have given some of them up since.
};

}  // namespace scanlight::meshops

// What a world's sightlines hide from the views of a plan, before anything is drawn.
#pragma once

#include "lod/plan.h"
#include "occlusion/visible_sets.h"

namespace scanlight {

class Foresight {
 public:
  /// Without a depth pyramid. Its cells are in host memory: those of the portals, then those of the occluders.
  Occlusion maps;
  std::vector<float> cells;

  void look(const Plan& plan);
  /// Empty unless the world has visible sets that hold for this technique in these views.
  PageFilter filter(const Plan& plan, Technique technique) const;
  /// Once the first view has moved to another cell: wishes for what may be seen from there and from the cells around.
  void wish_ahead(const Plan& plan);

 private:
  void draw_maps(const Plan& plan);

  std::shared_ptr<const VisibleSets> sets_;
  std::vector<std::pair<std::int64_t, PageSet>> known_;  ///< For each view, its cell or -1, and that cell's set.
  std::optional<Vec3d> last_eye_m_;
  std::int64_t wished_cell_ = -1;
};

}  // namespace scanlight

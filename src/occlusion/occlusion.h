// What is known to be hidden from a batch of views, and by which technique.
#pragma once

#include <optional>

#include "occlusion/pyramid.h"
#include "scanlight/culling.h"

namespace scanlight {

struct Occlusion {
  DepthPyramid portals, occluders;
  DepthPyramid depth;  ///< Of what has been drawn so far.

  SL_HD bool empty() const { return portals.cells.empty() && occluders.cells.empty() && depth.cells.empty(); }

  /// The first technique that hides it.
  SL_HD std::optional<Culler> hider(int view, const Footprint& footprint) const {
    SL_NO_UNROLL
    for (int i = 0; i < 3; ++i) {
      if ((i == 0 ? portals : i == 1 ? occluders : depth).hides(view, footprint))
        return static_cast<Culler>(static_cast<int>(Culler::portals) + i);
    }
    return std::nullopt;
  }
};

}  // namespace scanlight

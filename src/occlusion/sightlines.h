// What is known of a world's occlusion before any view is drawn.
#pragma once

#include "occlusion/occlusion_map.h"
#include "occlusion/rooms.h"
#include "occlusion/visible_sets.h"

namespace scanlight {

struct Sightlines {
  Rooms rooms;
  std::vector<Occluder> occluders;
  double opacity = 1;  ///< For close_gaps().
  std::shared_ptr<const VisibleSets> sets;
  double pixel_error = 0;  ///< The most that an object has of its own.
};

}  // namespace scanlight

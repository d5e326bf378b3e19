// A lens that is not a plain pinhole is drawn as a few pinhole pictures, its facets, which are then resampled. Every
// technique, light and shadow therefore works through every lens.
#pragma once

#include <vector>

#include "sensor/lens.h"
#include "sensor/optics.h"

namespace scanlight {

struct Facet {
  Rect window;  ///< Of the camera's picture.
  Mat3d camera_from_facet;
  Lens lens;  ///< Sees all of the window, at least as sharply. It has no near and far yet.
};

/// Covers a window of the picture, at about the least cost. No facet has a side over `largest_side`.
void cover_with_facets(const Optics<double>& optics, const Rect& window, int largest_side, std::vector<Facet>& facets);

}  // namespace scanlight

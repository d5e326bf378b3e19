// Drawing without waiting for the disk. Where a page is missing, refinement is held at its parents.
#pragma once

#include <vector>

#include "lod/select.h"
#include "stream/residency.h"

namespace scanlight {

/// Wishes for every page from the root down to the view's cut, and for those that a turn of the camera would need.
/// Appends the holds under which the selector then needs no page in view that is missing, except one with a root.
void hold_back(Residency& residency, const Instance& instance, const Selector& selector, std::vector<Detail>& holds);

}  // namespace scanlight

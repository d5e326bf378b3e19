#pragma once

#include "scanlight/visibility.h"

namespace scanlight {

/// These throw UsageError unless its settings are in range and its box has a size.
void check_zone(const RoomCell& cell);
void check_zone(const Portal& portal);

}  // namespace scanlight

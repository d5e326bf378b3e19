#pragma once

#include <functional>

#include "sensor/lens.h"

namespace scanlight {

/// The least pixel error, not below `wanted` and to within a few percent, at which drawn_at(error) is within the
/// budget. The search goes from coarse to fine, so it never reads much more than it will draw. If even the coarsest
/// level is over the budget, that level's error is returned: no part of a scene is ever dropped.
float fit_budget(float wanted, std::uint64_t budget, const Lens& lens,
                 const std::function<std::uint64_t(float)>& drawn_at);

}  // namespace scanlight

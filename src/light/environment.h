#pragma once

#include "scene/world.h"

namespace scanlight {

/// The colours of the sun and the sky for some weather. They are chosen to look right, not measured: at noon under a
/// clear sky, a white surface that faces the sun is just white.
Environment make_environment(const Settings& settings, const Sun& sun);

}  // namespace scanlight

#pragma once

#include "api/scene_state.h"

namespace scanlight {

/// Gives the scene's world the panorama that the settings name, if it has another.
void use_panorama(Scene::State& scene, const Settings& settings);

}  // namespace scanlight

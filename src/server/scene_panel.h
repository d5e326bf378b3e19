// The scene as the page's panels show and edit it.
#pragma once

#include "server/view.h"

namespace scanlight::server {

/// What is said once: the tables of settings, the device and the notes.
Message greeting(const Scene& scene);
/// What may change: values, objects and bounds.
Message description(const Scene& scene);
/// Where a camera of the view's size and lens sees the scene from, as `render` would choose.
Message home(const Scene& scene, const Json& request);

/// Sets all of the values, of the scene or of one object, or none. Those that name a file are refused.
void edit(Scene& scene, const Json& request);

}  // namespace scanlight::server

// What a page takes away. The server writes no file; the browser saves what it is sent.
#pragma once

#include "server/view.h"

namespace scanlight::server {

/// With the view as its camera. A scene without a rig gets that camera as a sensor too, and the lidar if there is one,
/// so that `simulate` takes the file. Paths are absolute.
std::string scene_file_for(const Scene& scene, const View& view, const Lidar* lidar);

/// The command that renders the view. Nothing if it takes more than options to say how the scene differs from its
/// inputs.
std::optional<std::string> render_command(const Scene& scene, const View& view);

}  // namespace scanlight::server

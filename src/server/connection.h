#pragma once

#include "scanlight/scene.h"
#include "server/http.h"
#include "server/turns.h"

namespace scanlight::server {

/// Serves one page until its connection ends. This thread listens, so that only the latest view is ever drawn; another
/// takes turns at the scene, encodes and sends, so that a page which stalls holds up no other.
void serve(Socket& socket, const Scene& scene, Turns& turns, double frame_rate);

}  // namespace scanlight::server

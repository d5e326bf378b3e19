#include "fuzz/harness.h"
#include "io/meshes/stl.h"

SCANLIGHT_FUZZ(bytes) { scanlight::fuzz::read(scanlight::io::read_stl, "input.stl", bytes); }

#include "fuzz/harness.h"
#include "io/meshes/gltf.h"

SCANLIGHT_FUZZ(bytes) { scanlight::fuzz::read(scanlight::io::read_gltf, "input.glb", bytes); }

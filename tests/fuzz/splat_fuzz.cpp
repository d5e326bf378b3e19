#include "fuzz/harness.h"
#include "io/splats/splat.h"

SCANLIGHT_FUZZ(bytes) { scanlight::fuzz::read(scanlight::io::read_splat, "input.splat", bytes); }

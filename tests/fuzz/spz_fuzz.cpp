#include "fuzz/harness.h"
#include "io/splats/spz.h"

SCANLIGHT_FUZZ(bytes) { scanlight::fuzz::read(scanlight::io::read_spz, "input.spz", bytes); }

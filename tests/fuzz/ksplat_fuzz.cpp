#include "fuzz/harness.h"
#include "io/splats/ksplat.h"

SCANLIGHT_FUZZ(bytes) { scanlight::fuzz::read(scanlight::io::read_ksplat, "input.ksplat", bytes); }

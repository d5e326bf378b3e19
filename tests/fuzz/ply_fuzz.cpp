#include "fuzz/harness.h"
#include "io/ply/ply.h"

SCANLIGHT_FUZZ(bytes) { scanlight::fuzz::read(scanlight::io::read_ply, "input.ply", bytes); }

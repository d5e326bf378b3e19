#include "fuzz/harness.h"
#include "io/points/ptx.h"

SCANLIGHT_FUZZ(bytes) { scanlight::fuzz::read(scanlight::io::read_ptx, "input.ptx", bytes); }

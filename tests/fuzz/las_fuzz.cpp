#include "fuzz/harness.h"
#include "io/points/las.h"

SCANLIGHT_FUZZ(bytes) { scanlight::fuzz::read(scanlight::io::read_las, "input.laz", bytes); }

#include "fuzz/harness.h"
#include "io/points/pcd.h"

SCANLIGHT_FUZZ(bytes) { scanlight::fuzz::read(scanlight::io::read_pcd, "input.pcd", bytes); }

#include "fuzz/harness.h"
#include "io/points/xyz.h"

SCANLIGHT_FUZZ(bytes) {
  scanlight::fuzz::read(scanlight::io::read_xyz, "input.xyz", bytes);
  scanlight::fuzz::read(scanlight::io::read_pts, "input.pts", bytes);
}

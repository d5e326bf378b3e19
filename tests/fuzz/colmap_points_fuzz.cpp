#include "fuzz/harness.h"
#include "io/points/colmap_points.h"

SCANLIGHT_FUZZ(bytes) {
  scanlight::fuzz::read(scanlight::io::read_colmap_points, "points3D.txt", bytes);
  scanlight::fuzz::read(scanlight::io::read_colmap_points, "points3D.bin", bytes);
}

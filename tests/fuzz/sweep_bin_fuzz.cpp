#include "fuzz/harness.h"
#include "io/points/sweep_bin.h"

SCANLIGHT_FUZZ(bytes) {
  scanlight::fuzz::read(scanlight::io::read_sweep_bin, "input.bin", bytes);
  scanlight::fuzz::read(scanlight::io::read_sweep_bin, "input.pcd.bin", bytes);
}

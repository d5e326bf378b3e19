#include "fuzz/harness.h"
#include "io/sensors/camera_files.h"
#include "io/sensors/lidar_files.h"
#include "io/sensors/trajectory_file.h"

SCANLIGHT_FUZZ(bytes) {
  using namespace scanlight;
  const auto read = [&](const char* name, const auto& reader) {
    try {
      reader(fuzz::write(name, bytes));
    } catch (const Error&) {
      return;
    }
  };
  read("drive.tum", [](const auto& path) { io::read_trajectory(path, 10); });
  read("lens.yaml", io::read_calibration);
  for (const char* name : {"lidar.csv", "lidar.json"}) read(name, io::read_lidar);
  for (const char* name : {"cameras.json", "cameras.txt", "images.txt", "cameras.bin", "images.bin"})
    read(name, io::read_cameras);
}

// Small questions about what lies where.
#pragma once

#include "server/picture.h"

namespace scanlight::server {

struct Hit {
  Double3 position_m;
  int label = 0;
};

/// The surface under a place in the picture, given in shares of its sides, or else the nearest within a few pixels.
std::optional<Hit> pick(const Scene& scene, const View& view, const std::array<double, 2>& place);

/// How far the ground is below a walker's eye.
std::optional<double> drop_to_ground_m(const Scene& scene, const View& view);

/// A lidar that stands level in the scene.
class PlacedLidar {
 public:
  /// `name` is that of one of the scene's lidars, or a preset. It is never taken for a file's.
  PlacedLidar(const Scene& scene, const std::string& name, const Double3& position_m);

  const Lidar& lidar() const { return lidar_; }
  std::span<const Return> returns() const { return returns_; }
  /// Sweeps again if the scene has changed, unless in a hurry and that takes long.
  void update(const Scene& scene, bool in_a_hurry);

 private:
  Lidar lidar_;
  Double3 position_m_;
  std::vector<Return> returns_;
  std::optional<std::uint64_t> revision_;
  double milliseconds_ = 0;
};

/// The names that a PlacedLidar takes.
std::vector<std::string> lidar_names(const Scene& scene);

}  // namespace scanlight::server

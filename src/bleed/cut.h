// A level of detail that is chosen by metres, and not by a view.
#pragma once

#include <functional>

#include "scene/world.h"

namespace scanlight::bleed {

struct Tolerance {
  double most_m = 0;
  /// If set, it may ask for less within a sphere of the world. It must ask no less of a sphere inside another.
  std::function<double(const Vec3d& centre_m, double radius_m)> within_m;
};

/// Calls visit(cluster, its words) for the coarsest clusters within the tolerance that the instance's clip leaves.
/// Pages are read one at a time and not kept.
void for_each_cluster(const Instance& instance, const Tolerance& tolerance,
                      const std::function<void(const Cluster&, const Word*)>& visit);

/// For the offsets that a cluster stores.
ClipRegion<float> clip_of(const Instance& instance, const Cluster& cluster);

/// For the offsets that a cluster stores, to the world less `origin_m`.
Affine3d field_from_offset(const Instance& instance, const Cluster& cluster, const Vec3d& origin_m);

}  // namespace scanlight::bleed

// The host's half of ray casting: which pages a batch of sweeps may meet, and the tables that kernels read.
#pragma once

#include <list>
#include <optional>
#include <unordered_map>

#include "scene/world.h"
#include "sensor/track.h"
#include "trace/rays.h"

namespace scanlight {

/// An object that rays see.
struct RayObject {
  Instance instance;
  const Track* track = nullptr;  ///< If it moves, world_from_asset is the track's pose times the instance's.
};

struct Launch {
  Affine3d world_from_sensor;    ///< As the sweep starts.
  const Track* track = nullptr;  ///< Of the sensor, if it moves.
  std::optional<double> time_s;  ///< Without one, objects stand where their tracks start.
  double reach_m = 0;            ///< From the sensor to the farthest origin of a ray.
  int first_ray = 0;
  std::uint32_t seed = 0;
};

/// The traced forms of assets, for as long as they are in use.
class TracedAssets {
 public:
  struct Entry {
    std::weak_ptr<const PagedAsset> source;
    TraceStyle style;
    std::shared_ptr<const PagedAsset> traced;
    bool coated = false;
    std::uint64_t last_used = 0;
    std::vector<std::uint64_t> stamps;  ///< For each page, so that a list can count it once.
  };

  /// Drops those whose source is gone, and those long unused.
  void start_call();
  Entry& of(const Instance& instance, double range_error_m);

 private:
  std::unordered_map<const PagedAsset*, std::list<Entry>> entries_;
  std::uint64_t clock_ = 0;
};

/// A page that one sweep may meet.
struct RayUse : PageKey {
  Box<float> box_m;  ///< In the sweep's frame.
  int sweep = 0, target = 0;
  std::uint64_t* stamp = nullptr;
};

class RayPlan {
 public:
  struct Subject {
    const RayObject* object;
    TracedAssets::Entry* entry;
    const Word* materials;
  };

  std::vector<SweepRecord> sweeps;
  std::vector<Affine3f> keys;
  std::vector<Target> targets;
  std::array<std::vector<RayUse>, 3> uses;  ///< By Kind, in the order of the sweeps.
  std::vector<Node> nodes;
  std::vector<TargetPage> pages;

  void clear();
  void add_sweep(const Launch& launch, std::span<const Subject> subjects, double duration_s, double far_m);

  /// Makes the trees of one pass. Without `addresses`, it can only be marked.
  void link(std::span<const RayUse> pass, std::span<const Word* const> addresses);

  /// Cuts a list into passes whose distinct pages take at most `bytes`.
  std::vector<std::span<const RayUse>> split(std::span<const RayUse> list, std::uint64_t bytes);

 private:
  void add_target(const Launch& launch, const Subject& subject, std::span<const Vec3d> path_m, double duration_s,
                  double far_m);

  std::uint64_t stamp_ = 0;
};

}  // namespace scanlight

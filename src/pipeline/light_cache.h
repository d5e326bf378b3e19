// What a back end does for bounce light.
#pragma once

#include "base/progress.h"
#include "bleed/geometry.h"
#include "bleed/probe.h"
#include "pipeline/illumination.h"
#include "pipeline/renderer.h"

namespace scanlight {

struct LightRequest {
  const World* world = nullptr;  ///< For its sun, sky and lamps.
  int bounces = 0;               ///< With none, only ambient occlusion is found.
  float sky = 1;                 ///< Of a panorama.
  bool shadows = true;
  float occlusion_m = 0;
  /// What an earlier request like this one found, to take in place of the work.
  std::span<const bleed::StoredLight> known;
  Progress progress;
};

class LightCache : public Illumination {
 public:
  /// Whether gather() includes the sun, with shadows by rays.
  bool traces_sun = false;

  /// For the geometry and the light. Cube maps that do not fit beside them are gathered again for each bounce.
  virtual std::uint64_t budget_bytes() const = 0;
  /// Lets go of the geometry, to make room for the next.
  virtual void forget() = 0;
  virtual void set_geometry(std::shared_ptr<const bleed::Geometry> geometry) = 0;
  /// After a change of lights alone, what receivers see is not found again.
  virtual void light(const LightRequest& request) = 0;

  /// For each side of each receiver, without the sun and the lamps.
  virtual std::vector<bleed::StoredLight> lights() = 0;
  /// What each side of each surfel gives off, without a lit mesh's own emission.
  virtual std::vector<Vec3f> radiances() = 0;
  /// What a white surface would give off on each side of each probe.
  virtual std::vector<Vec3f> light_at(std::span<const bleed::Probe> probes) = 0;
};

}  // namespace scanlight

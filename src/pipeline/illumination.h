// Light that belongs to a world and not to a frame, as a renderer uses it.
#pragma once

#include "light/film.h"
#include "light/gathered_light.h"
#include "lod/plan.h"
#include "surface/gbuffer.h"

namespace scanlight {

/// The pictures of a batch, with their surfaces drawn.
struct Drawn {
  Lens lens;
  Environment environment;
  std::span<const Viewpoint> viewpoints;
  GBuffer gbuffer;
};

class Illumination {
 public:
  virtual ~Illumination() = default;
  /// It holds until the next call.
  virtual GatheredLight gather(const Drawn& drawn) = 0;
  /// Whether colour is to be drawn without the blended triangles, for glaze() to add.
  virtual bool glazes() const = 0;
  virtual void glaze(const Drawn& drawn, const Film& film) = 0;
  /// Ambient occlusion. The G-buffer has tags.
  virtual void occlude(const Drawn& drawn, float* openness) = 0;
};

}  // namespace scanlight

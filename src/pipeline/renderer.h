// What the rest of the product knows of a back end.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "light/picture_planes.h"
#include "pipeline/tally.h"

namespace scanlight {

class Illumination;
class LightCache;
class Residency;
class Sensors;

/// What a caller wants to know of the cameras' culling. Each request adds to the answers.
struct Inquiry {
  std::vector<KeptCluster> kept;  ///< The clusters that were drawn, perhaps more than once.
  std::vector<ObjectTree::Bounds> boxes;
  std::vector<bool> seen;  ///< For each box, whether a pixel may show it.
};

struct RenderRequest {
  const World* world = nullptr;
  const World* casters = nullptr;  ///< What the sun sees; null for no shadows.
  float shadow_texel_px = 0;
  Illumination *light = nullptr, *occlusion = nullptr;  ///< For bounces, and for the pictures' openness.
  Lens lens;
  std::span<const Affine3d> world_from_cameras;
  float pixel_error = 1;
  Refinement refinement;
  std::optional<std::uint64_t> point_budget, splat_budget;
  int supersample = 1;
  PicturePlanes pictures;  ///< Without range.
  bool wait_for_pages = true;
  Inquiry* inquiry = nullptr;
};

struct ViewReport {
  std::array<std::uint64_t, kTechniques> drawn{};
  float pixel_error = 0;
  CullStats culled;
};

struct RenderResult {
  std::vector<ViewReport> views;
  int passes = 0;
  std::uint64_t pages_read = 0, pages_pending = 0, resident_bytes = 0, splats_over_capacity = 0;
};

/// For one thread at a time.
class Renderer {
 public:
  virtual ~Renderer() = default;
  virtual std::string name() const = 0;
  /// Memory for results, which returns to the renderer for reuse when it is released.
  virtual std::shared_ptr<void> take(std::size_t bytes) = 0;
  /// Returns once the pictures are complete.
  virtual RenderResult render(const RenderRequest& request) = 0;
  /// Until this is called with null, a frame on the CPU throws Abandoned soon after any thread sets the flag.
  virtual void watch(const std::atomic<bool>* abandon) = 0;
  /// Copies from a result to the host.
  virtual void download(void* target, const void* source, std::size_t bytes) = 0;
  /// Makes later work wait for what a CUDA stream holds now. Any thread may call it, at any time.
  virtual void wait_for_stream(std::uintptr_t stream) noexcept = 0;
  virtual Sensors& sensors() = 0;
  /// It must not outlive the renderer.
  virtual std::shared_ptr<LightCache> make_light_cache() = 0;
};

/// Each back end compiles this in a file of its own, from pipeline/light_stages.h.
template <class Exec>
std::shared_ptr<LightCache> make_light_cache(Exec& exec, Residency& residency);

}  // namespace scanlight

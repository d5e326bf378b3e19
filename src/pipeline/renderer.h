// What the rest of the product knows of a back end.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scanlight/frame.h"
#include "scene/pass.h"

namespace scanlight {

struct RenderRequest {
  const World* world = nullptr;
  const World* casters = nullptr;  ///< What the sun sees; null for no shadows.
  float shadow_texel_px = 0;
  Lens lens;
  std::span<const Affine3d> world_from_cameras;
  float pixel_error = 1;
  Refinement refinement;
  std::optional<std::uint64_t> point_budget;
  int supersample = 1;
  Outputs outputs;
};

struct ViewReport {
  std::array<std::uint64_t, kTechniques> drawn{};
  float pixel_error = 0;
};

/// The pictures lie one after another in the renderer's memory; they return to it for reuse when released.
struct RenderResult {
  std::shared_ptr<void> color, depth, normals, labels, filled;
  std::vector<ViewReport> views;
  int passes = 0;
  std::uint64_t pages_read = 0, resident_bytes = 0;
};

/// For one thread at a time.
class Renderer {
 public:
  virtual ~Renderer() = default;
  virtual std::string name() const = 0;
  /// Returns once the pictures are complete.
  virtual RenderResult render(const RenderRequest& request) = 0;
  /// Copies from a result to the host.
  virtual void download(void* target, const void* source, std::size_t bytes) = 0;
};

}  // namespace scanlight

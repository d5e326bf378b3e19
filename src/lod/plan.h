// The host's half of selection: which pages a batch of views needs, and how they divide into passes that fit in memory.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "scene/pass.h"

namespace scanlight {

/// A page that one placement may draw from.
struct PageUse : PageKey {
  std::uint32_t placement = 0;
  Rect rect;  ///< Holds what the page may cover, perhaps loosely; empty if it is only wanted in memory.
};

struct Viewpoint {
  Affine3d world_from_camera;
  float pixel_error = 0;
};

class Residency;

class Plan {
 public:
  Residency* residency = nullptr;  ///< If it does not wait in this frame, views keep to the pages that it has.
  std::vector<Detail> holds;
  std::vector<View> views;
  std::vector<Placement> placements;
  std::vector<Lamp> lamps;                             ///< For each view, the world's lights.
  std::array<std::vector<PageUse>, kTechniques> uses;  ///< In the order of view, object and page.
  std::vector<PageUse> surroundings;  ///< With selection by distance: what a turn of the camera would need.

  const std::vector<PageUse>& of(Technique technique) const { return uses[static_cast<int>(technique)]; }
  /// Empties it and keeps its memory.
  void clear();
  /// The memory that drawing all its splats at once would take.
  std::uint64_t splat_bytes() const { return splat_bytes_; }
  void add_view(const World& world, const Lens& lens, const Refinement& refinement, const Viewpoint& viewpoint);
  /// Makes their rectangles tight, for split_by_window().
  void bound_splat_pages(const World& world, const Lens& lens);

 private:
  std::uint64_t splat_bytes_ = 0;
};

/// Discs are drawn with a guard band around the picture.
inline Lens lens_for(Technique technique, const World& world, const Lens& lens) {
  return technique == Technique::discs ? lens.widened(world.solid.guard_px) : lens;
}

/// The pages of one pass.
struct PassPlan {
  Rect window;
  std::span<const PageUse> uses;
};

/// Points and triangles may be drawn in any grouping, so their list is simply cut into pieces of at most `bytes`.
void split_by_pages(std::span<const PageUse> uses, const Rect& picture, std::uint64_t bytes,
                    std::vector<PassPlan>& passes);

/// A pixel's splats must be sorted together, so the picture is cut instead, at multiples of kSplatWindowStep. The
/// passes point into `storage`.
void split_by_window(std::span<const PageUse> uses, const Rect& window, std::uint64_t bytes,
                     std::vector<PassPlan>& passes, std::vector<std::vector<PageUse>>& storage);

inline constexpr int kSplatWindowStep = 16;

}  // namespace scanlight

// The host's half of selection: which pages a batch of views needs, and how they divide into passes that fit in memory.
#pragma once

#include <array>
#include <bitset>
#include <span>
#include <vector>

#include "lod/page_walk.h"

namespace scanlight {

using Techniques = std::bitset<kTechniques>;

class Plan : public Survey {
 public:
  std::vector<View> views;
  std::vector<Lamp> lamps;  ///< For each view, the world's lights.

  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// Empties it and keeps its memory. The pages of the `deferred` techniques will be left for their walks to find.
  void clear(Techniques deferred = {});
  /// All views share the first three.
  void add_view(const World& seen, const Lens& camera, const Refinement& wanted, const Viewpoint& viewpoint);

  /// Whether a view sees the bounds of the technique's objects. No culling changes it.
  bool has(Technique technique) const { return seen_[static_cast<int>(technique)]; }
  bool defers(Technique technique) const { return deferred_[static_cast<int>(technique)]; }
  const PageWalk& walk(Technique technique) const { return walks_[static_cast<int>(technique)]; }
  const std::vector<PageUse>& of(Technique technique) const { return walk(technique).uses; }
  /// A deferred technique's walk, from its start.
  PageWalk& restart(Technique technique);

  /// The most memory that drawing all its splats at once would take.
  std::uint64_t splat_bytes() const { return splat_bytes_; }
  /// Makes their rectangles tight, for split_by_window().
  void bound_splat_pages();

 private:
  std::array<PageWalk, kTechniques> walks_{PageWalk{*this, Technique::triangles},
                                           {*this, Technique::dots},
                                           {*this, Technique::discs},
                                           {*this, Technique::splats}};
  Techniques seen_, deferred_;
  std::uint64_t splat_bytes_ = 0;
};

/// The pages of one pass.
struct PassPlan {
  Rect window;
  std::span<const PageUse> uses;
};

/// As many of the first as one pass takes, if it may have `bytes`.
std::span<const PageUse> first_pass_of(std::span<const PageUse> uses, std::uint64_t bytes);

/// Points and triangles may be drawn in any grouping, so their list is simply cut into pieces.
void split_by_pages(std::span<const PageUse> uses, const Rect& picture, std::uint64_t bytes,
                    std::vector<PassPlan>& passes);

/// Whether one pass takes them all.
bool splats_fit(std::span<const PageUse> uses, std::uint64_t bytes);

/// A pixel's splats must be sorted together, so the picture is cut instead, at multiples of kSplatWindowStep. The
/// passes point into `storage`.
void split_by_window(std::span<const PageUse> uses, const Rect& window, std::uint64_t bytes,
                     std::vector<PassPlan>& passes, std::vector<std::vector<PageUse>>& storage);

inline constexpr int kSplatWindowStep = 16;

}  // namespace scanlight

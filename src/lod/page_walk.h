// Finds the pages of one technique that a batch of views needs, from near to far, down the tree of objects and each
// asset's index. It can stop at any depth, so that what has been drawn by then hides whole branches of what is left.
#pragma once

#include <tbb/enumerable_thread_specific.h>

#include <functional>
#include <map>
#include <vector>

#include "lod/slabs.h"
#include "scene/pass.h"
#include "stream/residency.h"

namespace scanlight {

/// A page that one placement may draw from.
struct PageUse : PageKey {
  std::uint32_t placement = 0;
  Rect rect;  ///< Holds what the page may cover, perhaps loosely; empty if it is only wanted in memory.
  float near_m = 0, far_m = 0;
};

struct Viewpoint {
  Affine3d world_from_camera;
  float pixel_error = 0;
};

/// Whether any of some pages of an instance may be seen from a view. Empty if all may.
using PageFilter = std::function<bool(int view, const Instance& instance, const IndexRun& pages)>;

/// What a walk leaves out, besides what is out of view.
struct Sieve {
  Occlusion occlusion;
  PageFilter filter;
};

/// What the walks of one batch share.
struct Survey {
  Residency* residency = nullptr;  ///< If it does not wait in this frame, views keep to the pages that it has.
  const World* world = nullptr;
  Lens lens;
  Refinement refinement;
  std::vector<Viewpoint> viewpoints;
  std::vector<Placement> placements;  ///< It never shrinks, so that one thread need not clear what many then fill.
  int placement_count = 0;
  std::vector<Detail> holds;
  std::vector<PageUse> surroundings;  ///< With selection by distance: what a turn of the camera would need.

  bool holds_back() const { return residency != nullptr && !residency->waits(); }
};

/// Discs are drawn with a guard band around the picture.
inline Lens lens_for(Technique technique, const World& world, const Lens& lens) {
  return technique == Technique::discs ? lens.widened(world.solid.guard_px) : lens;
}

class PageWalk {
 public:
  /// Those of one view are in a canonical order, however the walk was divided and whatever it left out: triangles
  /// by slab, and then all by object and page. Only for splats does a later step reorder those of earlier ones.
  std::vector<PageUse> uses;
  std::vector<CullStats> culled;  ///< For each view.
  double hidden_clusters = 0;     ///< A guess at how many more would have been drawn if nothing had been hidden.

  PageWalk(Survey& survey, Technique technique) : survey_(survey), technique_(technique) {}

  void clear();
  /// Puts a view of the survey at the start of the walk. False if it sees none of the technique's objects.
  bool add_view(int view);
  /// Takes the walk to its end.
  void finish(const Sieve& sieve = {});
  /// Takes it on by about `clusters`, and gives the depth before which it has found everything; infinite at its end.
  float advance(double clusters, const Sieve& sieve);
  /// About how many clusters lie before the depth that advance() gave.
  double clusters_passed() const { return passed_; }

 private:
  /// A node of the tree of objects; with a placement, an object; with an asset too, a node of its index.
  struct Branch {
    int view = 0, placement = -1, instance = 0;
    const PagedAsset* asset = nullptr;
    IndexNode node;
    Footprint footprint;
    bool wholly_in_view = false;
  };
  struct Findings {
    std::vector<Branch> pages, later;
    std::vector<PageUse> surroundings;
    std::vector<CullStats> culled;
    double hidden_clusters = 0;
  };
  class Descent;

  /// Gives the pages of the slabs before `end`, in order, and leaves the rest for later.
  std::span<const Branch* const> open(int end, const Sieve& sieve);
  void sort_pages();
  void sort_splats();
  static PageUse use_of(const Branch& page);
  /// Those of the unpassed pages in a range of slabs, if each page's are evenly spread over its depth.
  double clusters_between(int first, int end) const;

  Survey& survey_;
  Technique technique_;
  Lens lens_;
  Slabs slabs_;
  std::map<int, std::vector<Branch>> waiting_;  ///< By slab.
  std::vector<PageUse> unpassed_;               ///< Those of `uses` that reach into `next_slab_` or beyond.
  int next_slab_ = 0;
  double passed_ = 0;
  std::vector<Branch> branches_;
  std::vector<const Branch*> pages_, unsorted_;  ///< In `findings_`.
  tbb::enumerable_thread_specific<Findings> findings_;
};

/// Of the positions in a page, or in a run of pages.
inline CameraBox box_of(const Placement& placement, const PageBounds& bounds) {
  return placement.box_in_camera(bounds.box.low, cast<float>(bounds.box.size()), bounds.margin_m);
}

}  // namespace scanlight

// One thread's part in a step of a PageWalk: the tests that a branch must pass.
#pragma once

#include "lod/holds.h"
#include "lod/page_walk.h"
#include "scene/place.h"

namespace scanlight {

/// Dots are drawn in one wave, ties among discs do not go by their order, and each wave of splats starts anew.
inline bool is_ordered_by_slab(Technique technique) { return technique == Technique::triangles; }

inline Footprint footprint_of(const Lens& lens, const Affine3d& world_from_camera, const ObjectTree::Bounds& bounds) {
  return lens.bound(box_in_camera(bounds, world_from_camera), bounds.reach_px);
}

class PageWalk::Descent {
 public:
  /// Branches in the slabs from `end` on are left for later.
  Descent(const PageWalk& walk, int end, const Sieve& sieve, Findings& found)
      : survey_(walk.survey_),
        lens_(walk.lens_),
        tree_(survey_.world->tree(walk.technique_)),
        end_m_(walk.slabs_.start_m(end)),
        occlusion_(sieve.occlusion),
        filter_(sieve.filter),
        found_(found),
        needs_footprints_(end_m_ < kInfinity || !occlusion_.empty()),
        needs_depths_(needs_footprints_ || is_ordered_by_slab(walk.technique_)) {}

  /// Calls take(instance, wholly_in_view) for those under a node that are due.
  template <class Take>
  void find_objects(int view, int index, const Take& take) const {
    const ObjectTree::Node& node = tree_.nodes()[index];
    const Footprint footprint = footprint_of(lens_, survey_.viewpoints[view].world_from_camera, node.bounds);
    const bool wholly_in_view = lens_.sees_all_of(footprint, lens_.picture());
    const Culled all{.objects = static_cast<std::uint64_t>(node.count)};
    if (footprint.rect.empty()) {
      if (!survey_.refinement.by_distance) return note(view, Culler::frustum, all);
    } else if (is_for_later(footprint)) {
      return found_.later.push_back(
          {.view = view, .node = {0, static_cast<std::uint32_t>(index)}, .footprint = footprint});
    } else if (is_hidden(view, footprint, all, static_cast<double>(node.bounds.clusters))) {
      return;
    }
    if (node.second_child == 0 || (wholly_in_view && !needs_footprints_)) {
      for (const int instance : tree_.instances(node)) take(instance, wholly_in_view);
    } else {
      find_objects(view, index + 1, take);
      find_objects(view, node.second_child, take);
    }
  }

  /// Under an object that find_objects() gave, or a branch of its index that was left for later.
  void find_pages(Branch branch) const {
    const Instance& instance = survey_.world->instances[branch.instance];
    const Viewpoint& viewpoint = survey_.viewpoints[branch.view];
    Placement& placement = survey_.placements[branch.placement];
    Selector selector{lens_, survey_.refinement, placement,
                      instance.appearance.pixel_error_in_view(viewpoint.pixel_error)};
    const bool is_new = branch.asset == nullptr;
    if (is_new) {
      placement = place(instance, viewpoint.world_from_camera);
      placement.view = branch.view;
      placement.object = branch.instance;
      if (survey_.holds_back() && !instance.live) {
        placement.first_hold = static_cast<int>(survey_.holds.size());
        hold_back(*survey_.residency, instance, selector, survey_.holds);
        placement.hold_count = static_cast<int>(survey_.holds.size()) - placement.first_hold;
      }
    }
    selector.holds = {survey_.holds.data(), std::ssize(survey_.holds)};
    if (!is_new) return pass_through(instance, selector, branch);
    branch.asset = instance.asset.get();
    branch.node = branch.asset->root();
    branch.footprint = {lens_.picture(), -kInfinity, kInfinity};
    enter(instance, selector, branch);
  }

 private:
  /// Whether some cluster within the bounds may be in the cut.
  static bool may_be_in_cut(const Selector& selector, const PageBounds& bounds, const CameraBox& box) {
    if (bounds.least_error_m == 0 || selector.placement.hold_count > 0) return true;
    const float reach_m = length(box.half_axes_m.x) + length(box.half_axes_m.y) + length(box.half_axes_m.z);
    return selector.accepts(bounds.least_error_m, bounds.least_radius_m,
                            (selector.depth_m(box.centre_m) + reach_m) * 1.001F);
  }

  /// `parent` has the node to enter, and otherwise what was found for the one above.
  void enter(const Instance& instance, const Selector& selector, const Branch& parent) const {
    const PageBounds& bounds = parent.asset->bounds(parent.node);
    const bool full_detail =
        selector.pixel_error == 0 && survey_.refinement.min_size_px == 0 && selector.placement.hold_count == 0;
    if (full_detail && bounds.least_error_m > 0) return;
    if (full_detail && parent.wholly_in_view && !needs_depths_) return pass_through(instance, selector, parent);
    if (selector.accepts(bounds.coarsest_parent)) return;
    const CameraBox box = box_of(selector.placement, bounds);
    if (!may_be_in_cut(selector, bounds, box)) return;

    Branch branch = parent;
    if (branch.wholly_in_view && !needs_footprints_) {
      if (needs_depths_) branch.footprint.near_m = Lens::nearest_m(grown_by_reach(instance.appearance, box));
    } else {
      branch.footprint = footprint_of(lens_, instance.appearance, box);
      branch.wholly_in_view = branch.wholly_in_view || lens_.sees_all_of(branch.footprint, lens_.picture());
    }
    branch.footprint.near_m = max(branch.footprint.near_m, parent.footprint.near_m);
    if (branch.footprint.rect.empty() && !survey_.refinement.by_distance)
      return note(branch.view, Culler::frustum, contents_of(branch));
    pass_through(instance, selector, branch);
  }

  void pass_through(const Instance& instance, const Selector& selector, const Branch& branch) const {
    const IndexRun pages = branch.asset->pages_under(branch.node);
    if (filter_ && !filter_(branch.view, instance, pages))
      return note(branch.view, Culler::visible_set, contents_of(branch));
    const bool in_view = !branch.footprint.rect.empty();
    if (in_view && needs_footprints_) {
      if (is_for_later(branch.footprint)) return found_.later.push_back(branch);
      const double clusters = static_cast<double>(branch.asset->pages()[pages.first].cluster_count) * pages.count;
      if (is_hidden(branch.view, branch.footprint, contents_of(branch), clusters)) return;
    }
    if (branch.node.level == 0)
      return in_view ? found_.pages.push_back(branch) : found_.surroundings.push_back({{branch.asset, pages.first}});
    const IndexRun children = branch.asset->children(branch.node);
    Branch child = branch;
    for (std::uint32_t i = 0; i < children.count; ++i) {
      child.node = {branch.node.level - 1, children.first + i};
      enter(instance, selector, child);
    }
  }

  static Culled contents_of(const Branch& branch) {
    if (branch.node.level == branch.asset->root().level) return {.objects = 1};
    return {.pages = branch.asset->pages_under(branch.node).count};
  }

  bool is_for_later(const Footprint& footprint) const { return end_m_ < kInfinity && footprint.near_m >= end_m_; }
  void note(int view, Culler culler, const Culled& contents) const { found_.culled[view].by(culler) += contents; }

  /// `clusters` is how many it has at full detail.
  bool is_hidden(int view, const Footprint& footprint, const Culled& contents, double clusters) const {
    const std::optional<Culler> hider = occlusion_.hider(view, footprint);
    if (!hider) return false;
    note(view, *hider, contents);
    const double per_cluster_px = kMaxClusterSize * square(survey_.viewpoints[view].pixel_error);
    if (*hider == Culler::depth)
      found_.hidden_clusters +=
          min(static_cast<double>(contents.objects + 1) + footprint.rect.area() / per_cluster_px, clusters);
    return true;
  }

  Survey& survey_;
  const Lens& lens_;
  const ObjectTree& tree_;
  float end_m_;
  const Occlusion& occlusion_;
  const PageFilter& filter_;
  Findings& found_;
  bool needs_footprints_, needs_depths_;
};

}  // namespace scanlight

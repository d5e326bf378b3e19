// What may be seen from anywhere in a box, in any direction: six occlusion maps around its middle.
#pragma once

#include <array>
#include <functional>

#include "occlusion/occlusion_map.h"
#include "scene/world.h"

namespace scanlight {

/// For each page, those of its clusters. Empty unless the asset is a mesh of a size to hold them for: only there do
/// pages sprawl.
using ClusterBounds = std::vector<std::vector<PageBounds>>;
ClusterBounds read_cluster_bounds(const PagedAsset& asset);

class RegionView {
 public:
  /// The last two are as in MapView.
  RegionView(std::span<const Occluder> occluders, const Box3d& region_m, double margin, double clearance_m);
  RegionView(const RegionView&) = delete;
  RegionView& operator=(const RegionView&) = delete;

  bool sees(const ObjectTree::Bounds& bounds) const;
  /// Calls visit(page) for those of an instance's pages, at every level of detail, that it may see.
  void find_pages(const Instance& instance, const ClusterBounds& clusters,
                  const std::function<void(std::uint32_t)>& visit) const;

 private:
  static constexpr int kFaces = 6;

  bool sees(int face, const CameraBox& box) const;

  Lens lens_;
  std::array<Affine3d, kFaces> world_from_faces_;
  std::vector<float> cells_;
  DepthPyramid pyramid_;
};

}  // namespace scanlight

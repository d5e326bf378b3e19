#include "lod/region_view.h"

#include <algorithm>

#include "lod/descent.h"
#include "math/axes.h"

namespace scanlight {

ClusterBounds read_cluster_bounds(const PagedAsset& asset) {
  constexpr std::uint64_t kMostTriangles = 100'000'000;
  if (asset.info().kind != Kind::mesh || asset.info().count > kMostTriangles) return {};
  ClusterBounds bounds(asset.pages().size());
  for (std::uint32_t index = 0; index < bounds.size(); ++index) {
    const std::shared_ptr<const Page> page = asset.read(index);
    std::ranges::transform(std::span(clusters_of(page->data()), asset.pages()[index].cluster_count),
                           std::back_inserter(bounds[index]), PageBounds::of);
  }
  return bounds;
}

RegionView::RegionView(std::span<const Occluder> occluders, const Box3d& region_m, double margin, double clearance_m) {
  constexpr int kSide = 96, kMostPatches = 400;
  constexpr float kHalf = kSide / 2.0F;
  lens_ = {.width = kSide, .height = kSide, .focal = {kHalf, kHalf}, .centre = {kHalf, kHalf}};
  pyramid_ = {.width = kSide, .height = kSide, .cell_bits = 0};
  cells_.resize(kFaces * pyramid_.cells_per_view());
  pyramid_.cells = {cells_.data(), std::ssize(cells_)};
  for (int face = 0; face < kFaces; ++face) {
    const Mat3d axes = frame_from_level(static_cast<Axis>(face));
    world_from_faces_[face] = {axes, region_m.centre()};
    const MapView view{lens_,      world_from_faces_[face], 0, abs(transpose(axes) * region_m.size()) / 2.0, margin,
                       clearance_m};
    draw_occluders(occluders, view, kMostPatches, pyramid_.level(face, 0));
    coarsen(pyramid_, face);
  }
}

bool RegionView::sees(int face, const CameraBox& box) const {
  // The footprint of a box that is large for its distance says little, so its halves are asked about too.
  const auto sees_part = [&](const auto& self, const CameraBox& part, int splits) -> bool {
    const Footprint footprint = lens_.bound(part, 0);
    if (footprint.rect.empty() || pyramid_.hides(face, footprint)) return false;
    if (splits == 0 || max(footprint.rect.width(), footprint.rect.height()) <= 4) return true;
    CameraBox half = part;
    Mat3f& axes = half.half_axes_m;
    Vec3f* const longest =
        std::ranges::max({&axes.x, &axes.y, &axes.z}, {}, [](Vec3f* axis) { return dot(*axis, *axis); });
    *longest = *longest * 0.5F;
    half.centre_m = part.centre_m - *longest;
    if (self(self, half, splits - 1)) return true;
    half.centre_m = part.centre_m + *longest;
    return self(self, half, splits - 1);
  };
  constexpr int kMostSplits = 8;
  return sees_part(sees_part, box, kMostSplits);
}

bool RegionView::sees(const ObjectTree::Bounds& bounds) const {
  for (int face = 0; face < kFaces; ++face) {
    if (sees(face, box_in_camera(bounds, world_from_faces_[face]))) return true;
  }
  return false;
}

void RegionView::find_pages(const Instance& instance, const ClusterBounds& clusters,
                            const std::function<void(std::uint32_t)>& visit) const {
  std::array<Placement, kFaces> placements;
  for (int face = 0; face < kFaces; ++face) placements[face] = place(instance, world_from_faces_[face]);
  const auto is_seen = [&](const PageBounds& bounds) {
    for (int face = 0; face < kFaces; ++face) {
      CameraBox box = grown_by_reach(instance.appearance, box_of(placements[face], bounds));
      // A splat is drawn as the tangent of its projection, which off the axis reaches further than it does.
      if (instance.appearance.technique == Technique::splats) box.margin_m *= 2;
      if (sees(face, box)) return true;
    }
    return false;
  };
  instance.asset->find_pages([&](const PageBounds& bounds, bool& /*settled*/) { return is_seen(bounds); },
                             [&](std::uint32_t page) {
                               if (clusters.empty() || std::ranges::any_of(clusters[page], is_seen)) visit(page);
                             });
}

}  // namespace scanlight

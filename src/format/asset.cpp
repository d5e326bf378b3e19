#include "format/asset.h"

#include "format/material_table.h"

namespace scanlight {

PageBounds PageBounds::of(const Cluster& cluster) {
  return {
      .box = {cluster.origin, cluster.origin + cast<std::int64_t>(cluster.size) * (std::int64_t{1} << cluster.shift)},
      .margin_m = cluster.margin_m,
      .coarsest_parent = cluster.parent,
      .least_error_m = cluster.own.error_m,
      .least_radius_m = cluster.own.sphere.radius};
}

PageBounds PageBounds::around(std::span<const PageBounds> parts) {
  PageBounds all;
  std::vector<Sphere> spheres;
  for (const PageBounds& part : parts) {
    all.box.extend(part.box);
    all.margin_m = max(all.margin_m, part.margin_m);
    all.coarsest_parent.error_m = max(all.coarsest_parent.error_m, part.coarsest_parent.error_m);
    all.least_error_m = min(all.least_error_m, part.least_error_m);
    all.least_radius_m = min(all.least_radius_m, part.least_radius_m);
    spheres.push_back(part.coarsest_parent.sphere);
  }
  all.coarsest_parent.sphere = enclose(spheres);
  return all;
}

PagedAsset::PagedAsset(AssetInfo info, std::vector<PageInfo> pages, PageReader reader, Page materials)
    : info_(std::move(info)),
      pages_(std::move(pages)),
      reader_(std::move(reader)),
      materials_(std::make_shared<const Page>(std::move(materials))) {
  for (int i = 0; i < static_cast<int>(info_.material_count); ++i)
    has_alpha_masks_ = has_alpha_masks_ || material_at(materials_->data(), i).has_alpha_mask();
  build_index();
}

PagedAsset::PagedAsset(const PagedAsset& like, std::vector<PageInfo> pages, PageReader reader)
    : info_(like.info_),
      pages_(std::move(pages)),
      reader_(std::move(reader)),
      materials_(like.materials_),
      has_alpha_masks_(like.has_alpha_masks_) {
  build_index();
}

void PagedAsset::build_index() {
  for (const PageInfo& page : pages_) finest_clusters_ += page.bounds.least_error_m == 0 ? page.cluster_count : 0;
  std::vector<PageBounds> below;
  below.reserve(pages_.size());
  for (const PageInfo& page : pages_) below.push_back(page.bounds);
  while (below.size() > 1) {
    std::vector<PageBounds>& level = index_.emplace_back();
    for (std::size_t first = 0; first < below.size(); first += kIndexFanOut) {
      level.push_back(
          PageBounds::around(std::span(below).subspan(first, min<std::size_t>(kIndexFanOut, below.size() - first))));
    }
    below = level;
  }
}

}  // namespace scanlight

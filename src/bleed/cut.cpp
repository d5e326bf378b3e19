#include "bleed/cut.h"

#include "math/axes.h"

namespace scanlight::bleed {

void for_each_cluster(const Instance& instance, const Tolerance& tolerance,
                      const std::function<void(const Cluster&, const Word*)>& visit) {
  const PagedAsset& asset = *instance.asset;
  const double stretch = largest_stretch(instance.world_from_asset.linear);
  const auto accepts = [&](const Detail& detail) {
    const double error_m = detail.error_m * stretch;
    if (error_m > tolerance.most_m || !tolerance.within_m) return error_m <= tolerance.most_m;
    const Vec3d centre_m =
        instance.world_from_asset * (asset.info().grid.origin_m + cast<double>(detail.sphere.centre));
    return error_m <= tolerance.within_m(centre_m, detail.sphere.radius * stretch);
  };
  asset.find_pages(
      [&](const PageBounds& bounds, bool& /*settled*/) {
        return bounds.least_error_m * stretch <= tolerance.most_m && !accepts(bounds.coarsest_parent);
      },
      [&](std::uint32_t index) {
        const std::shared_ptr<const Page> page = asset.read(index);
        for (const Cluster& cluster : std::span(clusters_of(page->data()), asset.pages()[index].cluster_count)) {
          if (accepts(cluster.own) && !accepts(cluster.parent) &&
              kept_of(instance.appearance.clip, cluster) != Kept::none)
            visit(cluster, page->data() + cluster.first_word);
        }
      });
}

ClipRegion<float> clip_of(const Instance& instance, const Cluster& cluster) {
  const ClipRegion<float> region = instance.appearance.clip.from(cluster.origin);
  return {region.axes * cluster.quantum(), region.low, region.high};
}

Affine3d field_from_offset(const Instance& instance, const Cluster& cluster, const Vec3d& origin_m) {
  const Grid& grid = instance.asset->info().grid;
  return {instance.world_from_asset.linear * diagonal(grid.step_m * cluster.quantum()),
          instance.world_from_asset * grid.position_m(cluster.origin) - origin_m};
}

}  // namespace scanlight::bleed

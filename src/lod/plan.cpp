#include "lod/plan.h"

#include <algorithm>

#include "base/fail.h"
#include "lod/select.h"
#include "scene/place.h"

namespace scanlight {
namespace {

/// With the projections and tile lists that drawing them takes.
std::uint64_t bytes_to_draw_splats(std::uint64_t page_bytes, std::uint64_t clusters) {
  constexpr std::uint64_t kPerSplat = 80;
  return page_bytes + kPerSplat * kMaxClusterSize * clusters;
}

struct SplatLoad {
  std::uint64_t bytes = 0, clusters = 0;

  explicit SplatLoad(std::span<const PageUse> uses) {
    for (const PageUse& use : uses) bytes += use.info().bytes(), clusters += use.info().cluster_count;
    bytes = bytes_to_draw_splats(bytes, clusters);
  }
};

}  // namespace

void Plan::clear(Techniques deferred) {
  deferred_ = deferred;
  seen_ = {};
  splat_bytes_ = 0;
  placement_count = 0;
  views.clear(), viewpoints.clear(), holds.clear(), lamps.clear(), surroundings.clear();
  for (PageWalk& walk : walks_) walk.clear();
}

void Plan::add_view(const World& seen, const Lens& camera, const Refinement& wanted, const Viewpoint& viewpoint) {
  world = &seen, lens = camera, refinement = wanted;
  viewpoints.push_back(viewpoint);
  const std::size_t earlier_splats = of(Technique::splats).size();
  for (int i = 0; i < kTechniques; ++i) {
    if (walks_[i].add_view(static_cast<int>(views.size()))) seen_.set(i);
    if (!deferred_[i]) walks_[i].finish();
  }
  if (const auto nodes = seen.tree(Technique::splats).nodes(); defers(Technique::splats) && !nodes.empty()) {
    const std::uint64_t clusters = nodes.front().bounds.clusters;
    constexpr std::uint64_t kLargestCluster = sizeof(Word) * kMaxClusterSize * (8 + sh_word_count(kMaxShDegree));
    splat_bytes_ += bytes_to_draw_splats(clusters * kLargestCluster, clusters);
  }
  splat_bytes_ += SplatLoad(std::span(of(Technique::splats)).subspan(earlier_splats)).bytes;
  for (const Light& light : seen.lights) lamps.push_back(make_lamp(light, viewpoint.world_from_camera));
  views.push_back(make_view(seen, viewpoint.world_from_camera, viewpoint.pixel_error));
}

PageWalk& Plan::restart(Technique technique) {
  PageWalk& walk = walks_[static_cast<int>(technique)];
  walk.clear();
  for (int view = 0; view < std::ssize(views); ++view) walk.add_view(view);
  return walk;
}

void Plan::bound_splat_pages() {
  for (PageUse& use : walks_[static_cast<int>(Technique::splats)].uses) {
    const Placement& placement = placements[use.placement];
    use.rect =
        footprint_of(lens, world->instances[placement.object].appearance, box_of(placement, use.info().bounds)).rect;
  }
}

std::span<const PageUse> first_pass_of(std::span<const PageUse> uses, std::uint64_t bytes) {
  std::size_t count = 0;
  for (std::uint64_t size = 0, candidates = 0; count < uses.size(); ++count) {
    size += uses[count].info().bytes();
    candidates += uses[count].info().cluster_count;
    if (count > 0 && (size > bytes || candidates > kMaxCandidates)) break;
  }
  return uses.first(count);
}

void split_by_pages(std::span<const PageUse> uses, const Rect& picture, std::uint64_t bytes,
                    std::vector<PassPlan>& passes) {
  do {
    passes.push_back({picture, first_pass_of(uses, bytes)});
    uses = uses.subspan(passes.back().uses.size());
  } while (!uses.empty());
}

bool splats_fit(std::span<const PageUse> uses, std::uint64_t bytes) {
  const SplatLoad load(uses);
  return load.bytes <= bytes && load.clusters <= kMaxCandidates;
}

void split_by_window(std::span<const PageUse> uses, const Rect& window, std::uint64_t bytes,
                     std::vector<PassPlan>& passes, std::vector<std::vector<PageUse>>& storage) {
  if (splats_fit(uses, bytes)) return passes.push_back({window, uses});
  if (max(window.width(), window.height()) <= kSplatWindowStep) {
    fail("about {} splats fall on one spot of the picture, more than fit in memory at once. Raise --memory to {}M.",
         SplatLoad(uses).clusters * kMaxClusterSize, ceil_div(2 * SplatLoad(uses).bytes, 1 << 20));
  }

  for (const Rect& half : halves_of(window, kSplatWindowStep)) {
    std::vector<PageUse> inside;
    std::ranges::copy_if(uses, std::back_inserter(inside), [&](const PageUse& use) { return use.rect.overlaps(half); });
    const std::size_t earlier = passes.size();
    split_by_window(inside, half, bytes, passes, storage);
    if (passes.size() == earlier + 1) storage.push_back(std::move(inside));
  }
}

}  // namespace scanlight

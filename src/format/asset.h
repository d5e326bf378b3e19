// An asset is a table of pages, each a few hundred clusters of one level of detail that lie near each other.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "format/cluster.h"
#include "format/georeference.h"
#include "format/zone.h"
#include "scanlight/data.h"

namespace scanlight {

/// The Clusters, then their planes.
using Page = std::vector<Word>;

SL_HD const Cluster* clusters_of(const Word* page) { return reinterpret_cast<const Cluster*>(page); }

/// Enough about a set of clusters to tell that a view draws none of them.
struct PageBounds {
  Box<std::int64_t> box;  ///< Of the positions, on the grid.
  float margin_m = 0;
  Detail coarsest_parent;  ///< Encloses every parent.
  float least_error_m = kInfinity;
  float least_radius_m = kInfinity;

  static PageBounds of(const Cluster& cluster);
  static PageBounds around(std::span<const PageBounds> parts);
};

struct PageInfo {
  PageBounds bounds;
  std::uint32_t cluster_count = 0;
  std::uint32_t word_count = 0;

  std::uint64_t bytes() const { return std::uint64_t{word_count} * sizeof(Word); }
};
static_assert(sizeof(PageInfo) == 88);

/// position = origin + step * integer. Positions stay integers until the camera has been subtracted from them.
struct Grid {
  Vec3d origin_m;
  Vec3d step_m{1, 1, 1};

  Vec3d position_m(const Vec3l& cell) const { return origin_m + step_m * cast<double>(cell); }
  Vec3l nearest(const Vec3d& position_m) const {
    const Vec3d p = position_m - origin_m;
    return {std::llrint(p.x / step_m.x), std::llrint(p.y / step_m.y), std::llrint(p.z / step_m.z)};
  }
};

struct AssetInfo {
  Kind kind = Kind::points;
  std::uint64_t count = 0;  ///< Primitives at full detail.
  std::uint16_t attributes = 0;
  Box3d bounds_m;
  std::vector<Vec3d> outline_m;  ///< Extreme points of the bulk of the data, without its outliers.
  Grid grid;
  Axis up = Axis::z;
  bool up_is_stated = false;
  std::array<std::uint16_t, 2> intensity_range = {0, 65535};  ///< Of the bulk.
  std::uint32_t material_count = 0;
  Georeference georeference;
  std::vector<std::string> notes;
  std::vector<Light> lights;
  std::vector<Zone> zones;
  std::uint64_t file_checksum = 0;  ///< Of the whole `.scan` file that it is read from; 0 if there is none.

  Box3d bulk_m() const {
    Box3d box;
    for (const Vec3d& point : outline_m) box.extend(point);
    return box;
  }
};

/// Gives a page of an asset, from memory or from a file. Safe to call from several threads.
using PageReader = std::function<std::shared_ptr<const Page>(std::uint32_t page)>;

/// A page, at level 0, or a run of pages in an asset's index.
struct IndexNode {
  std::uint32_t level = 0, index = 0;
};
struct IndexRun {
  std::uint32_t first = 0, count = 0;
};

/// Immutable, so any number of objects, scenes and threads may share one.
class PagedAsset : public std::enable_shared_from_this<PagedAsset> {
 public:
  static constexpr std::uint32_t kIndexBits = 3, kIndexFanOut = 1 << kIndexBits;

  PagedAsset(AssetInfo info, std::vector<PageInfo> pages, PageReader reader, Page materials);
  /// Other pages with the description and the materials of `like`.
  PagedAsset(const PagedAsset& like, std::vector<PageInfo> pages, PageReader reader);

  const AssetInfo& info() const { return info_; }
  std::span<const PageInfo> pages() const { return pages_; }
  std::shared_ptr<const Page> read(std::uint32_t page) const { return reader_(page); }
  /// The block of format/material_table.h; empty for points and splats.
  const std::shared_ptr<const Page>& materials() const { return materials_; }
  bool has_alpha_masks() const { return has_alpha_masks_; }
  /// In the pages that hold full detail.
  std::uint64_t finest_clusters() const { return finest_clusters_; }

  /// There must be pages.
  IndexNode root() const { return {static_cast<std::uint32_t>(index_.size()), 0}; }
  const PageBounds& bounds(const IndexNode& node) const {
    return node.level == 0 ? pages_[node.index].bounds : index_[node.level - 1][node.index];
  }
  /// On the level below.
  IndexRun children(const IndexNode& node) const {
    return run_of(node.index, kIndexBits, node.level == 1 ? pages_.size() : index_[node.level - 2].size());
  }
  IndexRun pages_under(const IndexNode& node) const {
    return run_of(node.index, kIndexBits * node.level, pages_.size());
  }

  /// Calls visit(page) in table order for the pages that pass wanted(bounds, settled), which is asked about runs of
  /// pages first, to skip them whole. What it leaves in the flag `settled` for a run, it gets for the run's parts.
  template <class Wanted, class Visit>
  void find_pages(const Wanted& wanted, const Visit& visit) const {
    if (!pages_.empty()) descend(root(), false, wanted, visit);
  }

 private:
  static IndexRun run_of(std::uint32_t index, std::uint32_t bits, std::uint64_t size) {
    const std::uint64_t first = std::uint64_t{index} << bits;
    return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(min(std::uint64_t{1} << bits, size - first))};
  }

  template <class Wanted, class Visit>
  void descend(const IndexNode& node, bool settled, const Wanted& wanted, const Visit& visit) const {
    if (!wanted(bounds(node), settled)) return;
    if (node.level == 0) return visit(node.index);
    const IndexRun run = children(node);
    for (std::uint32_t i = 0; i < run.count; ++i) descend({node.level - 1, run.first + i}, settled, wanted, visit);
  }

  void build_index();

  AssetInfo info_;
  std::vector<PageInfo> pages_;
  std::vector<std::vector<PageBounds>> index_;  ///< Each level bounds runs of kIndexFanOut entries of the one below.
  PageReader reader_;
  std::shared_ptr<const Page> materials_;
  bool has_alpha_masks_ = false;
  std::uint64_t finest_clusters_ = 0;
};

struct PageKey {
  const PagedAsset* asset = nullptr;
  std::uint32_t page = 0;

  const PageInfo& info() const { return asset->pages()[page]; }
};

}  // namespace scanlight

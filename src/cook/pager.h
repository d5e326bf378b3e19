// From clusters to pages.
#pragma once

#include <span>
#include <vector>

#include "format/asset_writer.h"

namespace scanlight {

/// A cluster with its planes, not yet in a page.
struct Draft {
  Cluster cluster;
  std::vector<Word> words;
};

/// Sets a cluster's origin, size and sphere from positions on the grid, and gives their offsets. Positions are rounded
/// to multiples of 2^cluster.shift steps.
std::vector<Vec3i> bound_cluster(const Grid& grid, std::span<const Vec3l> cells, Cluster& cluster);

/// Small pages are read more precisely, but the host looks at every page in view in every frame, so those of a very
/// large asset are larger.
inline std::size_t page_bytes_for(std::uint64_t primitives) {
  return (primitives < 200'000'000 ? 512 : primitives < 400'000'000 ? 1024 : 2048) << 10;
}

/// Gathers the clusters of a subtree into pages, each of one level. Subtrees are joined in tree order, so a page's
/// clusters lie near each other.
class Pager {
 public:
  void add(int level, Draft draft);
  /// Makes a page of each level that has grown to `page_bytes`.
  void join(Pager&& right, std::size_t page_bytes);
  /// Makes pages of whatever is left.
  void finish();
  /// The pages that are complete, which the caller may take.
  std::vector<NewPage>& pages() { return pages_; }

 private:
  struct Level {
    std::vector<Draft> drafts;
    std::size_t words = 0;
  };

  void make_page(int level);

  std::vector<Level> levels_;
  std::vector<NewPage> pages_;
};

}  // namespace scanlight

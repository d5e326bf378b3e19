// The hierarchy of points or splats. Going up the k-d tree, whenever four or more clusters are without a parent, one
// coarser cluster replaces them all.
#pragma once

#include "cook/arrange.h"
#include "cook/pager.h"

namespace scanlight {

/// A cluster, and what it was encoded from.
template <class Content>
struct Encoded {
  Draft draft;
  Content content;
  double error_m = 0;
};

/// Derived has `Encoded<Content> coarsen(std::span<const Content> children, int level) const`.
template <class Derived, class Content>
class TreeBuilder {
 public:
  /// The clusters that have no parent yet.
  struct Branch {
    std::vector<Draft> drafts;
    std::vector<Content> contents;
    std::vector<int> levels;
    Pager pager;
  };

  void join(Branch& left, Branch&& right) const {
    constexpr std::size_t kLeastChildren = 4;
    std::ranges::move(right.drafts, std::back_inserter(left.drafts));
    std::ranges::move(right.contents, std::back_inserter(left.contents));
    std::ranges::copy(right.levels, std::back_inserter(left.levels));
    if (left.drafts.size() >= kLeastChildren) replace_open(left);
    left.pager.join(std::move(right.pager), page_bytes_);
  }

  void close(Branch& root) const {
    if (root.drafts.size() > 1) replace_open(root);
    if (!root.drafts.empty()) root.pager.add(root.levels[0], std::move(root.drafts[0]));
  }

 protected:
  /// A branch for each cell; leaf(run) encodes a cluster of full detail.
  template <class MakeLeaf>
  std::vector<Branch> build_cells(std::span<const Leaf<Cell>> cells, const MakeLeaf& leaf) const {
    std::vector<Branch> branches(cells.size());
    tbb::parallel_for(std::size_t{0}, cells.size(),
                      [&](std::size_t i) { branches[i] = build_cell(cells[i].content, leaf); });
    return branches;
  }

 private:
  friend Derived;
  explicit TreeBuilder(const AssetInfo& info)
      : page_bytes_(max<std::size_t>(page_bytes_for(info.count), info.kind == Kind::splats ? 1 << 20 : 0)) {}

  static void open(Branch& branch, Encoded<Content> cluster, int level) {
    branch.drafts.push_back(std::move(cluster.draft));
    branch.contents.push_back(std::move(cluster.content));
    branch.levels.push_back(level);
  }

  template <class MakeLeaf>
  Branch build_cell(const Cell& cell, const MakeLeaf& leaf) const {
    Branch branch;
    if (cell.count <= kMaxClusterSize) return open(branch, leaf(cell), 0), branch;
    const std::size_t left = left_share(cell.count, kMaxClusterSize);
    branch = build_cell({cell.first, left}, leaf);
    join(branch, build_cell({cell.first + left, cell.count - left}, leaf));
    return branch;
  }

  void replace_open(Branch& branch) const {
    const int level = std::ranges::max(branch.levels) + 1;
    Encoded<Content> parent = static_cast<const Derived&>(*this).coarsen(branch.contents, level);
    std::vector<Sphere> spheres{parent.draft.cluster.own.sphere};
    auto error_m = static_cast<float>(parent.error_m);
    for (const Draft& child : branch.drafts) {
      spheres.push_back(child.cluster.own.sphere);
      error_m = max(error_m, child.cluster.own.error_m * 1.01F);
    }
    const Detail detail{enclose(spheres), error_m};
    parent.draft.cluster.own = detail;
    parent.draft.cluster.parent.sphere = detail.sphere;
    for (std::size_t i = 0; i < branch.drafts.size(); ++i) {
      branch.drafts[i].cluster.parent = detail;
      branch.pager.add(branch.levels[i], std::move(branch.drafts[i]));
    }
    branch.drafts.clear(), branch.contents.clear(), branch.levels.clear();
    open(branch, std::move(parent), level);
  }

  std::size_t page_bytes_;
};

}  // namespace scanlight

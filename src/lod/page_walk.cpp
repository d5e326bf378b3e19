#include "lod/page_walk.h"

#include <hwy/contrib/sort/vqsort.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "lod/descent.h"

namespace scanlight {

void PageWalk::clear() {
  uses.clear();
  culled.clear();
  hidden_clusters = passed_ = 0;
  waiting_.clear();
  unpassed_.clear();
  next_slab_ = 0;
}

bool PageWalk::add_view(int view) {
  culled.resize(view + 1);
  if (survey_.world->tree(technique_).nodes().empty()) return false;
  lens_ = lens_for(technique_, *survey_.world, survey_.lens);
  slabs_ = Slabs(lens_);
  waiting_[0].push_back({.view = view});
  const ObjectTree::Node& root = survey_.world->tree(technique_).nodes().front();
  return !footprint_of(lens_, survey_.viewpoints[view].world_from_camera, root.bounds).rect.empty();
}

std::span<const PageWalk::Branch* const> PageWalk::open(int end, const Sieve& sieve) {
  // Objects are placed in parallel, so first the tree gives up those that are due.
  branches_.clear();
  for (Findings& found : findings_) found.pages.clear();
  const auto descent_of = [&](Findings& findings) {
    findings.culled.resize(culled.size());
    return Descent(*this, end, sieve, findings);
  };
  const Descent trees = descent_of(findings_.local());
  for (auto due = waiting_.begin(); due != waiting_.end() && due->first < end; due = waiting_.erase(due)) {
    for (const Branch& branch : due->second) {
      if (branch.placement >= 0) {
        branches_.push_back(branch);
        continue;
      }
      trees.find_objects(branch.view, static_cast<int>(branch.node.index), [&](int instance, bool wholly_in_view) {
        branches_.push_back({.view = branch.view,
                             .placement = survey_.placement_count++,
                             .instance = instance,
                             .wholly_in_view = wholly_in_view});
      });
    }
  }
  survey_.placements.resize(max<std::size_t>(survey_.placements.size(), survey_.placement_count));
  constexpr std::size_t kGrain = 128;
  const auto descend = [&](const tbb::blocked_range<std::size_t>& range) {
    const Descent descent = descent_of(findings_.local());
    for (std::size_t i = range.begin(); i < range.end(); ++i) descent.find_pages(branches_[i]);
  };
  const tbb::blocked_range<std::size_t> all(0, branches_.size(), kGrain);
  all.is_divisible() && !survey_.holds_back() ? tbb::parallel_for(all, descend) : descend(all);

  pages_.clear();
  for (Findings& found : findings_) {
    for (const Branch& page : found.pages) pages_.push_back(&page);
    for (const Branch& branch : found.later) waiting_[slabs_.of(branch.footprint.near_m)].push_back(branch);
    survey_.surroundings.insert(survey_.surroundings.end(), found.surroundings.begin(), found.surroundings.end());
    for (std::size_t view = 0; view < found.culled.size(); ++view) culled[view] += found.culled[view];
    hidden_clusters += std::exchange(found.hidden_clusters, 0);
    found.later.clear(), found.surroundings.clear(), found.culled.clear();
  }
  sort_pages();
  return pages_;
}

void PageWalk::sort_pages() {
  const bool by_slab = is_ordered_by_slab(technique_);
  const auto key_of = [&](const Branch* page) {
    const std::uint64_t slab = by_slab ? slabs_.of(page->footprint.near_m) : 0;
    return hwy::uint128_t{.lo = std::uint64_t{page->node.index} << 32,
                          .hi = static_cast<std::uint64_t>(page->view) << 44 | slab << 28 | page->instance};
  };
  if (std::ranges::is_sorted(pages_, std::less(), key_of)) return;
  unsorted_ = pages_;
  std::vector<hwy::uint128_t> keys(pages_.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = key_of(pages_[i]), keys[i].lo |= i;
  hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
  for (std::size_t i = 0; i < keys.size(); ++i) pages_[i] = unsorted_[static_cast<std::uint32_t>(keys[i].lo)];
}

PageUse PageWalk::use_of(const Branch& page) {
  return {{page.asset, page.node.index},
          static_cast<std::uint32_t>(page.placement),
          page.footprint.rect,
          page.footprint.near_m,
          page.footprint.far_m};
}

void PageWalk::finish(const Sieve& sieve) {
  if (waiting_.empty()) return;
  for (const Branch* page : open(Slabs::kEnd, sieve)) uses.push_back(use_of(*page));
  if (next_slab_ > 0) sort_splats();
}

void PageWalk::sort_splats() {
  if (technique_ != Technique::splats) return;
  std::ranges::sort(uses, {}, [&](const PageUse& use) {
    const Placement& placement = survey_.placements[use.placement];
    return std::tuple(placement.view, placement.object, use.page);
  });
}

double PageWalk::clusters_between(int first, int end) const {
  const float from_m = slabs_.start_m(first), to_m = slabs_.start_m(end);
  double clusters = 0;
  for (const PageUse& use : unpassed_) {
    // Little of a page that the eye is in lies in view close by, so its share starts at nothing.
    const float near_m = max(use.near_m, 0.0F), per_m = 1 / max(use.far_m - near_m, 1e-30F);
    const auto share = [&](float depth_m) { return clamp((depth_m - near_m) * per_m, 0, 1); };
    clusters += static_cast<double>(use.info().cluster_count) * (share(to_m) - share(from_m));
  }
  return clusters;
}

float PageWalk::advance(double clusters, const Sieve& sieve) {
  if (clusters == kInfinity) return finish(sieve), kInfinity;
  const int first = next_slab_;
  const auto fits = [&](int end) { return clusters_between(first, end) <= clusters; };
  while (next_slab_ < Slabs::kEnd) {
    const int due = waiting_.empty() ? Slabs::kEnd : waiting_.begin()->first;
    if (!fits(due)) {
      const int too_far = *std::ranges::partition_point(std::views::iota(next_slab_, due + 1), fits);
      next_slab_ = max(too_far - 1, max(next_slab_, first + 1));
      break;
    }
    next_slab_ = due;
    if (due == Slabs::kEnd) break;
    const double so_far = clusters_between(first, due);
    const std::span<const Branch* const> pages = open(due + 1, sieve);
    double more = 0;
    for (const Branch* page : pages) more += use_of(*page).info().cluster_count;
    if (so_far > 0 && !pages.empty() && so_far + more > clusters) {
      // The little that this wave has may well spare us loading them.
      for (const Branch* page : pages) waiting_[due].push_back(*page);
      break;
    }
    for (const Branch* page : pages) unpassed_.push_back(uses.emplace_back(use_of(*page)));
    ++next_slab_;
  }
  sort_splats();
  passed_ += clusters_between(first, next_slab_);
  const float reached_m = slabs_.start_m(next_slab_);
  std::erase_if(unpassed_, [&](const PageUse& use) { return use.far_m < reached_m; });
  return waiting_.empty() && unpassed_.empty() ? kInfinity : reached_m;
}

}  // namespace scanlight

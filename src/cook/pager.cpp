#include "cook/pager.h"

#include <cstring>
#include <utility>

namespace scanlight {

std::vector<Vec3i> bound_cluster(const Grid& grid, std::span<const Vec3l> cells, Cluster& cluster) {
  Box<std::int64_t> box;
  for (const Vec3l& cell : cells) box.extend(cell);
  const std::int64_t half = std::int64_t{1} << cluster.shift >> 1;
  const auto offset_of = [&](const Vec3l& cell) {
    const Vec3l d = cell - box.low;
    return cast<std::int32_t>(
        Vec3l{(d.x + half) >> cluster.shift, (d.y + half) >> cluster.shift, (d.z + half) >> cluster.shift});
  };
  cluster.origin = box.low;
  cluster.size = offset_of(box.high);
  const Vec3d half_m = cast<double>(cluster.size) * grid.step_m * (cluster.quantum() / 2);
  const Sphere sphere{cast<float>(cast<double>(box.low) * grid.step_m + half_m), static_cast<float>(length(half_m))};
  cluster.own.sphere = cluster.parent.sphere = enclose({&sphere, 1});

  std::vector<Vec3i> offsets(cells.size());
  std::ranges::transform(cells, offsets.begin(), offset_of);
  return offsets;
}

void Pager::add(int level, Draft draft) {
  if (level >= std::ssize(levels_)) levels_.resize(level + 1);
  levels_[level].words += kClusterWords + draft.words.size();
  levels_[level].drafts.push_back(std::move(draft));
}

void Pager::join(Pager&& right, std::size_t page_bytes) {
  std::ranges::move(right.pages_, std::back_inserter(pages_));
  for (int level = 0; level < std::ssize(right.levels_); ++level) {
    for (Draft& draft : right.levels_[level].drafts) add(level, std::move(draft));
  }
  for (int level = 0; level < std::ssize(levels_); ++level) {
    if (levels_[level].words * sizeof(Word) >= page_bytes) make_page(level);
  }
}

void Pager::finish() {
  for (int level = 0; level < std::ssize(levels_); ++level) {
    if (levels_[level].words > 0) make_page(level);
  }
}

void Pager::make_page(int level) {
  Level pending = std::exchange(levels_[level], {});
  NewPage page{.level = level};
  page.words.reserve(pending.words);
  page.words.resize(pending.drafts.size() * kClusterWords);
  std::vector<PageBounds> bounds;
  for (Draft& draft : pending.drafts) {
    draft.cluster.first_word = page.words.size();
    std::memcpy(&page.words[bounds.size() * kClusterWords], &draft.cluster, sizeof(Cluster));
    page.words.insert(page.words.end(), draft.words.begin(), draft.words.end());
    bounds.push_back(PageBounds::of(draft.cluster));
  }
  page.info = {PageBounds::around(bounds), static_cast<std::uint32_t>(bounds.size()),
               static_cast<std::uint32_t>(page.words.size())};
  pages_.push_back(std::move(page));
}

}  // namespace scanlight

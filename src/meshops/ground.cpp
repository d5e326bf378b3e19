#include "meshops/ground.h"

#include <algorithm>
#include <ranges>

namespace scanlight::meshops {

/// The lowest of some columns in blocks of several sizes.
class Ground::Lowlands {
 public:
  void add(const Column& column) {
    for (int level = 1; level <= kLevels; ++level) {
      const Column*& lowest = lowest_[key_of(column, level, 0, 0)];
      if (lowest == nullptr || column.height < lowest->height) lowest = &column;
    }
  }

  /// Whether one of another region lies lower than the step and the slope allow.
  bool lie_below(const Column& column, double step, double slope) const {
    for (int i = 0; i < 9 * kLevels; ++i) {
      const auto found = lowest_.find(key_of(column, 1 + i / 9, i % 3 - 1, i / 3 % 3 - 1));
      if (found == lowest_.end() || found->second->region == column.region) continue;
      const Column& low = *found->second;
      if (column.height - low.height > step + slope * length(cast<double>(column.cell - low.cell))) return true;
    }
    return false;
  }

 private:
  static constexpr int kLevels = 8;
  static std::uint64_t key_of(const Column& column, int level, int dx, int dy) {
    return Occupancy::key_of({(column.cell.x >> level) + dx, (column.cell.y >> level) + dy, level});
  }

  std::unordered_map<std::uint64_t, const Column*> lowest_;
};

Ground::Ground(const Occupancy& occupancy, double step) {
  for (const Vec3i& cell : occupancy.cells()) {
    const Vec3i foot{cell.x, cell.y, 0};
    if (!all_.empty() && all_.back().cell == foot) continue;
    const Occupancy::Sum* sum = occupancy.find(cell);
    index_[Occupancy::key_of(foot)] = all_.size();
    all_.push_back({foot, cell.z, cell.z + double{sum->offsets.z / sum->weight}});
  }
  for (Column& column : all_) {
    for (int side = 0; side < 4; ++side) column.neighbours[side] = find(column.cell + kSides[side]);
  }
  choose_ground(step);
  grow(step);
  part_levels(step);
}

bool Ground::is_near(const Vec3i& cell, int reach) const {
  for (int x = cell.x - reach; x <= cell.x + reach; ++x) {
    for (int y = cell.y - reach; y <= cell.y + reach; ++y) {
      const Index near = find({x, y, 0});
      if (is_ground(near) && abs(cell.z + 0.5 - all_[near].height) <= reach + 0.5) return true;
    }
  }
  return false;
}

void Ground::choose_ground(double step) {
  constexpr double kSteepest = 1.2;
  constexpr std::size_t kLargeRegion = 64;
  const auto regions =
      find_regions([](const Column& a, const Column& b) { return abs(a.height - b.height) <= kSteepest; });
  std::size_t large = 0;
  for (const std::vector<Index>& region : regions) large = max(large, min(region.size(), kLargeRegion));
  for (const std::vector<Index>& region : regions) {
    std::size_t drops = 0, others = 0;
    for (const Index i : region) {
      for (const Index near : all_[i].neighbours) {
        const double rise = near == kNone ? 0 : all_[near].height - all_[i].height;
        drops += rise < -max(step, kSteepest) ? 1 : 0;
        others += near == kNone ? 1 : rise > kSteepest ? 3 : 0;
      }
    }
    for (const Index i : region) all_[i].ground = 3 * drops <= others, all_[i].region = region[0];
  }

  // Scraps must lie almost level with the large regions, and must not be stray points below them.
  const auto is_large = [&](const std::vector<Index>& region) {
    return region.size() >= large && all_[region[0]].ground;
  };
  Lowlands lowlands;
  for (const std::vector<Index>& region : regions | std::views::filter(is_large)) {
    for (const Index i : region) lowlands.add(all_[i]);
  }
  for (const std::vector<Index>& region : regions) {
    const double slope = region.size() >= large ? 0.6 : 0.1;
    const auto is_out_of_place = [&](Index i) {
      const auto towers = [&](Index near) { return near != kNone && all_[near].height > all_[i].height + step; };
      return lowlands.lie_below(all_[i], step, slope) ||
             (region.size() < 4 && std::ranges::all_of(all_[i].neighbours, towers));
    };
    if (!all_[region[0]].ground || 3 * std::ranges::count_if(region, is_out_of_place) < std::ssize(region)) continue;
    for (const Index i : region) all_[i].ground = false;
  }
}

void Ground::part_levels(double step) {
  std::vector<Column*> upper;
  for (Column& column : all_) {
    for (int i = 0; i < 9 && column.ground; ++i) {
      const Index near = find(column.cell + Vec3i{i % 3 - 1, i / 3 - 1, 0});
      if (is_ground(near) && column.height - all_[near].height > max(step, 3.0)) upper.push_back(&column);
    }
  }
  for (Column* column : upper) column->ground = false;
}

void Ground::grow(double step) {
  for (int pass = 0; pass < 2; ++pass) {
    std::vector<std::pair<Index, double>> added;
    for (Index i = 0; i < all_.size(); ++i) {
      double sum = 0;
      int count = 0;
      for (const Index near : all_[i].neighbours) {
        if (is_ground(near)) sum += all_[near].height, ++count;
      }
      if (all_[i].ground || count == 0) continue;
      const bool is_low = abs(all_[i].height - sum / count) <= step / 2;
      if (is_low || count >= 3) added.emplace_back(i, is_low ? all_[i].height : sum / count);
    }
    for (const auto& [i, height] : added) all_[i].ground = true, all_[i].height = height;
  }
}

void Ground::drop(const std::function<bool(const Vec3i&)>& is_unwanted) {
  for (Column& column : all_)
    column.ground = column.ground && !is_unwanted({column.cell.x, column.cell.y, column.lowest});
}

void Ground::clean_up(int erosion, double least_island) {
  for (int pass = 0; pass < erosion; ++pass) {
    std::vector<Column*> rim;
    for (Column& column : all_) {
      if (!std::ranges::all_of(column.neighbours, [&](Index near) { return is_ground(near); })) rim.push_back(&column);
    }
    for (Column* column : rim) column->ground = false;
  }
  for (const auto& region : find_regions([](const Column& a, const Column& b) { return a.ground && b.ground; })) {
    if (static_cast<double>(region.size()) >= least_island) continue;
    for (const Index i : region) all_[i].ground = false;
  }
}

Surface Ground::sheet() const {
  std::vector<CellSide> tops;
  for (const Column& column : all_) {
    if (column.ground) tops.push_back({column.cell, 5});
  }
  return wrap_cells(tops, [&](const Vec3i& corner) {
    double sum = 0;
    int count = 0;
    for (int i = 0; i < 4; ++i) {
      if (const Index near = find({corner.x - i % 2, corner.y - i / 2, 0}); is_ground(near))
        sum += all_[near].height, ++count;
    }
    return Vec3d{static_cast<double>(corner.x), static_cast<double>(corner.y), sum / count};
  });
}

Index Ground::find(const Vec3i& foot) const {
  const auto found = index_.find(Occupancy::key_of(foot));
  return found == index_.end() ? kNone : found->second;
}

std::vector<std::vector<Index>> Ground::find_regions(bool (*are_joined)(const Column&, const Column&)) const {
  std::vector<std::vector<Index>> regions;
  std::vector<bool> seen(all_.size());
  for (Index start = 0; start < all_.size(); ++start) {
    if (seen[start]) continue;
    seen[start] = true;
    std::vector<Index>& region = regions.emplace_back(1, start);
    for (std::size_t i = 0; i < region.size(); ++i) {
      const Column& column = all_[region[i]];
      for (const Index near : column.neighbours) {
        if (near != kNone && !seen[near] && are_joined(column, all_[near])) seen[near] = true, region.push_back(near);
      }
    }
  }
  return regions;
}

}  // namespace scanlight::meshops

#include "cook/mesh_levels.h"

#include <meshoptimizer.h>
#include <tbb/parallel_for.h>

#include "base/parallel.h"
#include "cook/mesh_group.h"
#include "format/mesh_planes.h"
#include "meshops/surface.h"

namespace scanlight {
namespace {

using meshops::Index;
using meshops::kNone;

/// A cluster whose groups have failed this often stays a root.
constexpr int kMostFailures = 2;

struct Grouping {
  std::vector<Index> vertices;  ///< The orphans point into it.
  std::vector<std::vector<Orphan*>> groups;
  std::vector<std::uint8_t> shared;
};

/// Vertices are the same if their positions are, whatever their parts and attributes. Returns the distinct positions.
std::vector<Vec3f> number_vertices(std::span<Orphan> orphans, std::vector<Index>& numbers) {
  std::vector<std::size_t> firsts{0};
  for (const Orphan& orphan : orphans) firsts.push_back(firsts.back() + orphan.draft->cluster.vertex_count);
  std::vector<Vec3i> cells(firsts.back());
  tbb::parallel_for(std::size_t{0}, orphans.size(), [&](std::size_t i) {
    const auto& [cluster, words] = *orphans[i].draft;
    const MeshPlanes planes(cluster, words.data());
    for (int k = 0; k < cluster.vertex_count; ++k) cells[firsts[i] + k] = cast<int>(cluster.origin) + planes.offset(k);
  });
  numbers = meshops::number_distinct(cells);
  for (std::size_t i = 0; i < orphans.size(); ++i)
    orphans[i].vertices = std::span(numbers).subspan(firsts[i], firsts[i + 1] - firsts[i]);
  std::vector<Vec3f> positions;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (numbers[i] == positions.size()) positions.push_back(cast<float>(cells[i]));
  }
  return positions;
}

/// Clusters that share many vertices go together, so the fine borders that the last level left fall inside groups.
Grouping make_groups(std::span<Orphan> orphans) {
  constexpr std::size_t kClustersInGroup = 32;
  Grouping grouping;
  const std::vector<Vec3f> positions = number_vertices(orphans, grouping.vertices);
  grouping.shared.resize(positions.size());
  std::vector<Orphan*> active;
  std::vector<Index> vertices, counts;
  for (Orphan& orphan : orphans) {
    if (orphan.failures < kMostFailures) {
      active.push_back(&orphan);
      vertices.insert(vertices.end(), orphan.vertices.begin(), orphan.vertices.end());
      counts.push_back(orphan.vertices.size());
    } else {
      for (const Index vertex : orphan.vertices) grouping.shared[vertex] = 1;
    }
  }
  if (active.empty()) return grouping;

  std::vector<Index> partitions(active.size()), group_of_vertex(positions.size(), kNone);
  std::vector<Index> group_of_partition(
      meshopt_partitionClusters(partitions.data(), vertices.data(), vertices.size(), counts.data(), counts.size(),
                                &positions[0].x, positions.size(), sizeof(Vec3f), kClustersInGroup),
      kNone);
  for (std::size_t i = 0; i < active.size(); ++i) {
    Index& group = group_of_partition[partitions[i]];  // In the order of the clusters, which keeps pages compact.
    if (group == kNone) group = grouping.groups.size(), grouping.groups.emplace_back();
    grouping.groups[group].push_back(active[i]);
    for (const Index vertex : active[i]->vertices) {
      const Index earlier = std::exchange(group_of_vertex[vertex], group);
      if (earlier != kNone && earlier != group) grouping.shared[vertex] = 1;
    }
  }
  return grouping;
}

std::size_t triangles_in(std::span<const Orphan> orphans) {
  std::size_t count = 0;
  for (const Orphan& orphan : orphans) count += orphan.draft->cluster.count;
  return count;
}

}  // namespace

std::vector<std::vector<Draft>> build_mesh_levels(std::vector<Draft>& full_detail, const Grid& grid,
                                                  const Page& materials, const CookOptions& options) {
  constexpr std::size_t kFewestTriangles = 32;
  std::vector<Orphan> orphans(full_detail.size());
  for (std::size_t i = 0; i < orphans.size(); ++i) orphans[i].draft = &full_detail[i];
  const std::size_t total = triangles_in(orphans);
  std::vector<std::vector<Draft>> levels;
  for (std::size_t left = total; left > kFewestTriangles;) {
    const Grouping grouping = make_groups(orphans);
    if (grouping.groups.empty()) break;
    // The fewer triangles are left, the more time each may take. Decimating twice strays so far that distant views draw
    // four times the triangles.
    const bool hurries = left > max<std::uint64_t>(options.most_with_care, total / 2);
    const Effort effort = hurries ? Effort::decimate : left > total / 8 ? Effort::sums : Effort::exact;
    std::vector<Draft> drafts;
    std::vector<std::vector<Float2>> errors;
    std::size_t done = 0;
    map_in_order(
        grouping.groups.size(), 8 * tbb::this_task_arena::max_concurrency(),
        [&](std::size_t i) { return reduce_group(grouping.groups[i], grouping.shared, grid, materials, effort); },
        [&](ReducedGroup reduced) {
          for (Orphan* orphan : grouping.groups[done++]) {
            orphan->failures += grouping.groups.size() == 1 ? kMostFailures : 1;
            if (!reduced.drafts.empty()) left -= std::exchange(orphan->draft, nullptr)->cluster.count;
          }
          for (const Draft& draft : reduced.drafts) left += draft.cluster.count;
          std::ranges::move(reduced.drafts, std::back_inserter(drafts));
          std::ranges::move(reduced.errors, std::back_inserter(errors));
          report(options.progress, "reducing", 1 - static_cast<double>(left) / static_cast<double>(total));
        });
    std::erase_if(orphans, [](const Orphan& orphan) { return orphan.draft == nullptr; });
    for (std::size_t i = 0; i < drafts.size(); ++i) orphans.push_back({&drafts[i], std::move(errors[i])});
    if (!drafts.empty()) levels.push_back(std::move(drafts));
  }
  return levels;
}

}  // namespace scanlight

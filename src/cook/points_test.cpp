#include <algorithm>
#include <map>

#include "cook/cook.h"
#include "cook/discs.h"
#include "format/scan_file.h"
#include "support/files.h"
#include "support/shapes.h"

namespace scanlight::test {
namespace {

std::shared_ptr<const PagedAsset> cook(const Points& points, AssetWriter& writer, const CookOptions& options = {}) {
  const std::unique_ptr<Cook<Points>> cook = cook_points(options);
  cook->add(points);
  return cook->finish({}, Grid{{}, {0.001, 0.001, 0.001}}, writer);
}

struct Stored {
  std::vector<Cluster> clusters;
  std::vector<std::array<std::int64_t, 3>> leaf_cells;

  explicit Stored(const PagedAsset& asset) {
    for (std::uint32_t index = 0; index < asset.pages().size(); ++index) {
      const std::shared_ptr<const Page> page = asset.read(index);
      for (const Cluster& cluster : std::span(clusters_of(page->data()), asset.pages()[index].cluster_count)) {
        clusters.push_back(cluster);
        const PointPlanes planes(cluster, page->data() + cluster.first_word);
        for (int i = 0; i < cluster.count && cluster.own.error_m == 0; ++i) {
          leaf_cells.push_back(to_array(cluster.origin + cast<std::int64_t>(planes.offset(i))));
        }
      }
    }
    std::ranges::sort(leaf_cells);
  }
};

void expect_sound_hierarchy(const Points& points) {
  const ScratchFolder folder;
  const auto asset = cook(points, *write_to_scan_file(folder / "a.scan"), {1 << 20, folder.path()});
  const Stored stored(*asset);
  std::vector<std::array<std::int64_t, 3>> expected;
  expected.reserve(points.positions.size());
  for (const Double3& position : points.positions)
    expected.push_back(to_array(asset->info().grid.nearest(to_vec(position))));
  std::ranges::sort(expected);
  EXPECT_TRUE(stored.leaf_cells == expected);

  // Every parent that a cluster names exists, and encloses it with a larger error.
  std::multimap<float, Sphere> own;
  for (const Cluster& cluster : stored.clusters) own.emplace(cluster.own.error_m, cluster.own.sphere);
  for (const Cluster& cluster : stored.clusters) {
    const Sphere &inner = cluster.own.sphere, &outer = cluster.parent.sphere;
    ASSERT_GT(cluster.parent.error_m, cluster.own.error_m);
    ASSERT_LE(length(inner.centre - outer.centre) + inner.radius, outer.radius);
    const auto [first, end] = own.equal_range(cluster.parent.error_m);
    ASSERT_TRUE(cluster.parent.error_m == kInfinity ||
                std::any_of(first, end, [&](const auto& entry) { return entry.second.centre == outer.centre; }));
  }
  EXPECT_EQ(
      std::ranges::count(stored.clusters, kInfinity, [](const Cluster& cluster) { return cluster.parent.error_m; }), 1);
  EXPECT_LT(stored.clusters.size(), 40 + points.positions.size() / 150);
}

TEST(PointHierarchy, KeepsEveryPointUnderOneRoot) {
  for (const int count : {1, 2, 256, 257, 5000, 600000})
    expect_sound_hierarchy(scatter_points(count, sphere({5e5, 4e6, 0}, 40), count));
}

TEST(PointHierarchy, TakesDuplicatesLinesAndOutliers) {
  expect_sound_hierarchy({std::vector<Double3>(600000, {1, 2, 3})});
  expect_sound_hierarchy(scatter_points(20000, rectangle({}, {900, 0, 0}, {}), 1));
  Points strayed = scatter_points(1000, sphere({5e5, 4e6, 0}, 1), 2);
  strayed.positions[500] = {0, 0, 0};
  strayed.positions[501] = {9e9, -9e9, 9e9};
  expect_sound_hierarchy(strayed);
}

struct Fitted {
  std::vector<PointRecord> points;
  std::vector<Disc> discs;

  Fitted(const Points& cloud, VectorTarget target) {
    for (const Double3& position : cloud.positions) points.push_back({to_vec(position)});
    const std::vector<Leaf<Cell>> cells = arrange(std::span(points), kMaxClusterSize, kInfinity);
    discs = find_discs(points, cells, target);
  }
  Vec3d normal(std::size_t i) const { return normalize(cast<double>(PointPlanes<Word>::normal(int{discs[i].normal}))); }

  /// The share of random places on a surface that some disc reaches, by trying every disc.
  double coverage(const Surface& surface) const {
    const Points probes = scatter_points(2000, surface, 99);
    const auto covered = std::ranges::count_if(probes.positions, [&](const Double3& probe) {
      for (std::size_t i = 0; i < points.size(); ++i) {
        if (length(points[i].position_m - to_vec(probe)) <= discs[i].radius_m) return true;
      }
      return false;
    });
    return static_cast<double>(covered) / 2000;
  }
};

TEST(Discs, FaceAlongTheNormalAndCloseTheSurfaceOnEveryVectorTarget) {
  const Vec3d centre_m{5e5, 4e6, 10};
  for (const VectorTarget target : usable_vector_targets()) {
    const Fitted fitted(scatter_points(9000, sphere(centre_m, 2), 3), target);
    double area_m2 = 0;
    for (std::size_t i = 0; i < fitted.points.size(); ++i) {
      ASSERT_GT(abs(dot(fitted.normal(i), (fitted.points[i].position_m - centre_m) / 2.0)), std::cos(radians(6)));
      area_m2 += square(fitted.discs[i].radius_m);
    }
    EXPECT_GT(fitted.coverage(sphere(centre_m, 2)), 0.995);
    EXPECT_LT(area_m2 / (4 * 2 * 2), 6);  // How many times over the sphere is covered.
  }
}

TEST(Discs, BridgeScanLines) {
  Points lines;
  for (int i = 0; i < 10000; ++i) lines.positions.push_back({i % 500 * 0.004, 0, std::floor(i / 500.0) * 0.1});
  const Fitted fitted(lines, usable_vector_targets().front());
  EXPECT_GT(abs(fitted.normal(5000).y), 0.99);
  EXPECT_GT(fitted.coverage(rectangle({}, {2, 0, 0}, {0, 0, 1.9})), 0.97);
}

TEST(Discs, OfStrayPointsStaySmall) {
  Points cloud = scatter_points(5000, rectangle({}, {1, 0, 0}, {0, 1, 0}), 4);
  for (int i = 0; i < 5; ++i) cloud.positions[i] = {3.0 * i, 1.0 * i * i, 7};
  EXPECT_LT(std::ranges::max(Fitted(cloud, usable_vector_targets().front()).discs, {}, &Disc::radius_m).radius_m, 0.08);
}

TEST(ScanFile, ReportsAnyFlippedByteAndAnyCut) {
  const ScratchFolder folder;
  cook(scatter_points(300, sphere({}, 1), 5), *write_to_scan_file(folder / "a.scan"));
  const Bytes sound = InputFile(folder / "a.scan").read_all();
  for (std::size_t i = 0; i < sound.size(); i += i < 64 || i + 400 > sound.size() ? 1 : 17) {
    Bytes flipped = sound;
    flipped[i] ^= std::byte{0x10};
    ASSERT_THAT([&] { Stored(*open_scan_file(folder.write("b.scan", flipped))); }, fails_with("damaged")) << i;
    ASSERT_THAT([&] { open_scan_file(folder.write("b.scan", std::span(sound).first(i))); }, fails_with("cut short"))
        << i;
  }
}

TEST(ScanFile, GivesBackThePagesThatMemoryHolds) {
  const ScratchFolder folder;
  Points points = scatter_points(70001, sphere({}, 900), 6);
  points.intensities.assign(points.positions.size(), 777);
  const auto held = cook(points, *write_to_memory()), stored = cook(points, *write_to_scan_file(folder / "a.scan"));
  ASSERT_EQ(held->pages().size(), stored->pages().size());
  for (std::uint32_t page = 0; page < held->pages().size(); ++page)
    EXPECT_TRUE(*held->read(page) == *stored->read(page));
}

}  // namespace
}  // namespace scanlight::test

// Frames that do not wait for pages, and frames that are given up.

#include <thread>

#include "base/abandoned.h"
#include "base/fail.h"
#include "render/backends.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Streaming);

const Camera kCamera = Camera::pinhole(64, 48, 70);
const Pose kInside = look_at({1.1, 0, 0}, {0.6, 1, 0});

/// The same asset in pages of a few clusters, of which `is_lost` says which cannot be read. Only a root may be read by
/// the thread that renders.
Asset in_small_pages(const Asset& asset, const std::function<bool(std::uint32_t)>& is_lost) {
  const std::shared_ptr<const PagedAsset> whole = asset.state().paged;
  std::vector<PageInfo> table;
  std::vector<std::shared_ptr<const Page>> pages;
  for (std::uint32_t i = 0; i < whole->pages().size(); ++i) {
    const std::shared_ptr<const Page> source = whole->read(i);
    const std::span all(clusters_of(source->data()), whole->pages()[i].cluster_count);
    for (std::size_t first = 0; first < all.size(); first += 3) {
      const std::size_t count = min<std::size_t>(3, all.size() - first);
      Page page = *source;
      std::copy_n(source->begin() + first * kClusterWords, count * kClusterWords, page.begin());
      std::vector<PageBounds> bounds;
      for (const Cluster& cluster : all.subspan(first, count)) bounds.push_back(PageBounds::of(cluster));
      table.push_back(
          {PageBounds::around(bounds), static_cast<std::uint32_t>(count), static_cast<std::uint32_t>(page.size())});
      pages.push_back(std::make_shared<const Page>(std::move(page)));
    }
  }
  const PageReader reader = [=, renderer = std::this_thread::get_id()](std::uint32_t page) {
    if (table[page].bounds.coarsest_parent.error_m == kInfinity) return pages[page];
    EXPECT_NE(std::this_thread::get_id(), renderer);
    if (is_lost(page)) fail("page {} is lost.", page);
    return pages[page];
  };
  return make_asset(std::make_shared<const PagedAsset>(whole->info(), table, reader, *whole->materials()), "paged");
}

Frame without_waiting(const Scene& scene) { return scene.render(kCamera, kInside, {.wait_for_pages = false}); }

int holes_in(const Frame& frame) {
  const Pictures depth = frame.depth.on_host();
  return static_cast<int>(std::ranges::count(depth.floats(), kInfinity));
}

/// Every frame on the way must be closed.
Frame settled(const Scene& scene, int* failures = nullptr) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    try {
      Frame frame = without_waiting(scene);
      EXPECT_EQ(holes_in(frame), 0);
      if (frame.pages_pending == 0) return frame;
    } catch (const Error&) {
      if (failures == nullptr) throw;
      ++*failures;
    }
  }
}

const Asset& closed_ball() {
  static const Asset asset(grid_mesh(128, 64, sphere({1, 0, 0}, 2)));
  return asset;
}

TEST_P(Streaming, FramesRefineToTheOneThatWaits) {
  for (const Asset& asset : {closed_ball(), Asset(scatter_points(12'000, sphere({1, 0, 0}, 2), 1))}) {
    Scene scene = make_scene(), waiting = make_scene();
    for (Scene* each : {&scene, &waiting})
      change(*each, [](Settings& all) { all.points = PointMode::solid, all.point_scale = 2; });
    scene.add(in_small_pages(asset, [](std::uint32_t) { return false; }));
    waiting.add(asset);
    const Frame first = without_waiting(scene), last = settled(scene);
    const Shown expected = show(waiting, kCamera, kInside);
    const auto drawn = [](const ViewStats& stats) { return stats.points + stats.triangles; };
    EXPECT_GT(first.pages_pending, 0);
    EXPECT_NE(drawn(first.views[0]), drawn(last.views[0]));
    EXPECT_EQ(drawn(last.views[0]), drawn(show(scene, kCamera, kInside).views[0]));
    const Pictures color = last.color.on_host();
    EXPECT_TRUE(std::ranges::equal(color.bytes(), expected.color));
  }
}

TEST_P(Streaming, WhicheverPagesAreMissingTheSurfaceIsClosed) {
  Scene whole = make_scene();
  whole.add(closed_ball());
  const std::uint64_t all = show(whole, kCamera, kInside).views[0].triangles;
  int failures = 0, coarser = 0;
  for (std::uint32_t seed = 0; seed < (is_slow() ? 2U : 12U); ++seed) {
    Scene scene = make_scene();
    scene.add(in_small_pages(closed_ball(),
                             [seed](std::uint32_t page) { return Random(seed * 1000 + page).uniform() < 0.1; }));
    const std::uint64_t drawn = settled(scene, &failures).views[0].triangles;
    coarser += drawn != all ? 1 : 0;
  }
  EXPECT_GT(failures, 0);
  EXPECT_GT(coarser, 0);
}

TEST_P(Streaming, AViewThatDoesNotFitSettlesCoarserWithinTheMemoryLimit) {
  const Asset paged = in_small_pages(closed_ball(), [](std::uint32_t) { return false; });
  Scene roomy = make_scene();
  roomy.add(paged);
  const Frame full = settled(roomy);
  Scene tight = make_scene(full.resident_bytes / 2);
  tight.add(paged);
  const Frame frame = settled(tight);
  EXPECT_LE(frame.resident_bytes, full.resident_bytes / 2);
  EXPECT_NE(frame.views[0].triangles, full.views[0].triangles);
}

TEST_P(Streaming, AnAbandonedFrameLeavesNoTraceInTheNext) {
  if (is_slow() || GetParam() == "cuda") GTEST_SKIP() << "only the CPU abandons frames";
  Scene scene = make_scene();
  change(scene, [](Settings& all) { all.points = PointMode::solid, all.shadows = true; });
  scene.add(closed_ball()), scene.add(scatter_points(9000, sphere({0, 1.5, 0}, 0.5), 1));
  scene.add(scatter_splats(3000, 0.5, 0.01, 0.05, 0, 1));
  const Camera camera = Camera::pinhole(600, 300, 90);
  const Shown expected = show(scene, camera, kInside);
  std::atomic<bool> abandon;
  scene.state().renderer().watch(&abandon);
  for (int wait_us = 0; wait_us < 12'000; wait_us += 700) {
    std::jthread other([&] { std::this_thread::sleep_for(std::chrono::microseconds(wait_us)), abandon = true; });
    EXPECT_THROW(for (;;) scene.render(camera, look_at({1.2, 0.2, 0}, {0.2, 1, 0})), Abandoned);
    other.join();
    abandon = false;
    EXPECT_TRUE(show(scene, camera, kInside).same_bits(expected));
  }
}

}  // namespace
}  // namespace scanlight::test

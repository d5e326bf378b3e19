#include "stream/page_cache.h"

#include <gmock/gmock.h>

namespace scanlight {
namespace {

constexpr std::uint32_t kWords = 25;

/// Each page's words are its number.
std::shared_ptr<const PagedAsset> make_asset() {
  const PageReader reader = [](std::uint32_t page) { return std::make_shared<const Page>(kWords, page); };
  return std::make_shared<const PagedAsset>(AssetInfo{}, std::vector<PageInfo>(8, {{.box = {{}, {}}}, 1, kWords}),
                                            reader, Page{});
}

std::vector<std::uint32_t> resident(PageCache& cache, const PagedAsset& asset) {
  std::vector<std::uint32_t> pages;
  for (std::uint32_t page = 0; page < 8; ++page) {
    if (const Word* words = cache.find({&asset, page})) pages.push_back(*words);
  }
  return pages;
}

TEST(PageCache, EvictsTheLeastRecentlyUsed) {
  const auto asset = make_asset();
  PageCache cache(400, read_pages);
  for (const std::uint32_t page : {0, 1, 2, 3, 0, 4, 5}) cache.acquire({{{asset.get(), page}, {asset.get(), page}}});
  EXPECT_THAT(resident(cache, *asset), testing::ElementsAre(0, 3, 4, 5));
  EXPECT_EQ(cache.pages_loaded(), 6);
  EXPECT_EQ(cache.bytes(), 400);
}

TEST(PageCache, KeepsThePagesOfTheLastTwoCalls) {
  const auto asset = make_asset();
  PageCache cache(0, read_pages);
  for (const std::uint32_t page : {0, 1, 2}) cache.acquire({{{asset.get(), page}}});
  EXPECT_THAT(resident(cache, *asset), testing::ElementsAre(1, 2));
}

TEST(PageCache, FreesThePagesOfAnAssetThatIsGone) {
  auto asset = make_asset();
  PageCache cache(400, read_pages);
  cache.acquire({{{asset.get(), 1}}});
  asset.reset();
  cache.forget_expired();
  EXPECT_EQ(cache.bytes(), 0);
}

}  // namespace
}  // namespace scanlight

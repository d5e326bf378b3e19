#pragma once

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "format/asset.h"

namespace scanlight {

/// Keeps pages in one memory, host or device, within a budget, and evicts the least recently used.
///
/// The pages of the last two calls of acquire() always stay, so one pass can be drawn while the next is loaded. Callers
/// keep each within half the budget.
class PageCache {
 public:
  using Words = std::shared_ptr<const Word>;
  /// A page that is made as it is read may have another size than its asset states.
  struct Loaded {
    Words words;
    std::uint64_t bytes = 0;
  };
  using Loader = std::function<std::vector<Loaded>(std::span<const PageKey> keys)>;

  PageCache(std::uint64_t budget_bytes, Loader loader) : budget_bytes_(budget_bytes), loader_(std::move(loader)) {}

  /// Loads those of the pages that are missing, and gives the addresses of all, in a list that the next call reuses.
  std::span<const Word* const> acquire(std::span<const PageKey> keys);
  /// Null if the page is not in memory.
  const Word* find(const PageKey& key) { return slot(key).words.get(); }
  /// Of a page that is in memory.
  std::uint64_t bytes_of(const PageKey& key) { return slot(key).bytes; }
  /// Counts as a use of a page that is in memory. False if it is not.
  bool touch(const PageKey& key);
  /// Takes pages that were read elsewhere, as one call of acquire() would.
  void adopt(std::span<const PageKey> keys, std::vector<Loaded> pages);
  /// Evicts what it may until so many more bytes fit.
  void make_room(std::uint64_t bytes);
  /// Frees the pages of assets that no longer exist. Call it whenever that may have happened.
  void forget_expired();

  std::uint64_t budget_bytes() const { return budget_bytes_; }
  std::uint64_t bytes() const { return bytes_; }
  std::uint64_t pages_loaded() const { return pages_loaded_; }

 private:
  struct Slot {
    Words words;
    std::uint64_t last_used = 0;
    std::uint64_t bytes = 0;
  };
  struct Entry {
    std::weak_ptr<const PagedAsset> asset;
    std::vector<Slot> slots;
  };

  Slot& slot(const PageKey& key) {
    if (recent_ == nullptr || recent_->first != key.asset) look_up(*key.asset);
    return recent_->second.slots[key.page];
  }
  void look_up(const PagedAsset& asset);
  void store(std::span<const PageKey> keys, std::vector<Loaded> pages);

  std::uint64_t budget_bytes_;
  Loader loader_;
  std::unordered_map<const PagedAsset*, Entry> entries_;
  std::pair<const PagedAsset* const, Entry>* recent_ = nullptr;
  std::vector<const Word*> addresses_;
  std::uint64_t clock_ = 1, bytes_ = 0, pages_loaded_ = 0;
};

PageCache::Loaded as_loaded(const std::shared_ptr<const Page>& page);

/// A Loader that reads pages from their assets, in parallel.
std::vector<PageCache::Loaded> read_pages(std::span<const PageKey> keys);

}  // namespace scanlight

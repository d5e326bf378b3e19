// Brings pages to where kernels can read them: from the asset to the host's cache, and from there to the device's.
#pragma once

#include <tbb/task_group.h>

#include <optional>

#include "stream/page_cache.h"
#include "stream/page_reader_pool.h"

namespace scanlight {

/// A page that a frame would like to have.
struct Wish : PageKey {
  bool needed = false;  ///< Otherwise only a later frame may need it.
  float urgency = 0;
};

class Residency {
 public:
  /// Copies words to the device.
  using Uploader = std::function<PageCache::Words(std::span<const Word>)>;

  /// Without an uploader, kernels read host memory.
  Residency(std::uint64_t host_bytes, std::uint64_t device_bytes, Uploader upload);
  Residency(const Residency&) = delete;
  Residency& operator=(const Residency&) = delete;
  ~Residency() noexcept;

  /// The most that one call of acquire() or prefetch() may name.
  std::uint64_t bytes_per_pass() const;

  /// A frame that does not wait takes in the pages that have arrived, and fails, once, for one that could not be read.
  void start_frame(bool waits = true);
  bool waits() const { return waits_; }
  /// Whether the page can be acquired without reading it.
  bool wish(const Wish& wish);
  /// Ends a frame. Of its wishes, the most urgent that fit in a pass are kept in memory, or read in the background.
  /// Returns how many that it needed are on their way.
  std::uint64_t send_wishes();

  /// The pages stay until the next call; the list of their addresses only until the next prefetch().
  std::span<const Word* const> acquire(std::span<const PageKey> keys);
  /// Whether acquire() would have nothing to do. No background read may be running.
  bool holds(const PageKey& key) { return nearest().find(key) != nullptr; }
  /// Starts to read pages in the background.
  void prefetch(std::vector<PageKey> keys);
  /// Words that stay for as long as others hold them, outside the budget.
  const Word* table(const std::shared_ptr<const Page>& table);
  const Word* materials(const PagedAsset& asset) { return table(asset.materials()); }

  /// Waits for background reads, as the assets that they name may be about to go.
  void settle() noexcept;
  std::uint64_t pages_read() const { return host_.pages_loaded(); }
  std::uint64_t resident_bytes() const { return device_ ? device_->bytes() : host_.bytes(); }

 private:
  PageCache& nearest() { return device_ ? *device_ : host_; }
  PageReaderPool& readers();
  void take_in_arrivals();

  Uploader upload_;
  PageCache host_;
  std::optional<PageCache> device_;
  std::unordered_map<const Page*, std::pair<std::weak_ptr<const Page>, PageCache::Words>> tables_;
  tbb::task_group background_;
  bool waits_ = true;
  std::vector<Wish> wishes_;
  std::optional<PageReaderPool> readers_;
};

}  // namespace scanlight

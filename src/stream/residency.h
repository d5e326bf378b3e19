// Brings pages to where kernels can read them: from the asset to the host's cache, and from there to the device's.
#pragma once

#include <tbb/task_group.h>

#include <optional>

#include "stream/page_cache.h"

namespace scanlight {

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

  void start_frame();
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

  Uploader upload_;
  PageCache host_;
  std::optional<PageCache> device_;
  std::unordered_map<const Page*, std::pair<std::weak_ptr<const Page>, PageCache::Words>> tables_;
  tbb::task_group background_;
};

}  // namespace scanlight

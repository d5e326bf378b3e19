#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <thread>

#include "format/asset.h"

namespace scanlight {

/// Reads pages on threads of its own, which go on between frames.
class PageReaderPool {
 public:
  struct Arrival {
    std::shared_ptr<const PagedAsset> asset;
    std::uint32_t index = 0;
    std::shared_ptr<const Page> page;  ///< Null if it could not be read.
    std::exception_ptr failure;
  };

  explicit PageReaderPool(int threads);

  /// Replaces the list of pages to read, most urgent first. Those that are under way or have arrived are left out.
  void ask(std::span<const PageKey> keys);
  std::vector<Arrival> take_arrivals();
  /// Such a page is not read again.
  bool has_failed(const PageKey& key) const;

 private:
  using Name = std::pair<std::shared_ptr<const PagedAsset>, std::uint32_t>;

  void work(const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::condition_variable_any asked_;
  std::deque<Name> queue_;
  std::set<Name> started_, failed_;
  std::vector<Arrival> arrivals_;
  std::vector<std::jthread> threads_;
};

}  // namespace scanlight

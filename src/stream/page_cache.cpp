#include "stream/page_cache.h"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace scanlight {

void PageCache::look_up(const PagedAsset& asset) {
  const auto [entry, added] = entries_.try_emplace(&asset);
  if (added) entry->second = {asset.weak_from_this(), std::vector<Slot>(asset.pages().size())};
  recent_ = &*entry;
}

std::span<const Word* const> PageCache::acquire(std::span<const PageKey> keys) {
  ++clock_;
  addresses_.clear();
  std::vector<PageKey> missing;
  std::uint64_t missing_bytes = 0;
  for (const PageKey& key : keys) {
    Slot& wanted = slot(key);
    if (!wanted.words && wanted.last_used != clock_) {
      missing.push_back(key);
      missing_bytes += key.info().bytes();
    }
    wanted.last_used = clock_;
    addresses_.push_back(wanted.words.get());
  }
  if (missing.empty()) return addresses_;

  make_room(missing_bytes);
  std::vector<Loaded> loaded = loader_(missing);
  for (std::size_t i = 0; i < missing.size(); ++i) {
    slot(missing[i]) = {std::move(loaded[i].words), clock_, loaded[i].bytes};
    bytes_ += loaded[i].bytes;
  }
  pages_loaded_ += missing.size();
  std::ranges::transform(keys, addresses_.begin(), [&](const PageKey& key) { return find(key); });
  return addresses_;
}

void PageCache::make_room(std::uint64_t bytes) {
  if (bytes_ + bytes <= budget_bytes_) return;
  std::vector<Slot*> idle;
  for (auto& [asset, entry] : entries_) {
    for (Slot& candidate : entry.slots) {
      if (candidate.words && candidate.last_used + 1 < clock_) idle.push_back(&candidate);
    }
  }
  std::ranges::sort(idle, {}, &Slot::last_used);
  for (Slot* oldest : idle) {
    if (bytes_ + bytes <= budget_bytes_) break;
    bytes_ -= oldest->bytes;
    *oldest = {};
  }
}

void PageCache::forget_expired() {
  recent_ = nullptr;
  std::erase_if(entries_, [&](const auto& item) {
    if (!item.second.asset.expired()) return false;
    for (const Slot& dropped : item.second.slots) bytes_ -= dropped.bytes;
    return true;
  });
}

std::vector<PageCache::Loaded> read_pages(std::span<const PageKey> keys) {
  std::vector<PageCache::Loaded> pages(keys.size());
  tbb::parallel_for(std::size_t{0}, keys.size(), [&](std::size_t i) {
    const std::shared_ptr<const Page> page = keys[i].asset->read(keys[i].page);
    pages[i] = {{page, page->data()}, page->size() * sizeof(Word)};
  });
  return pages;
}

}  // namespace scanlight

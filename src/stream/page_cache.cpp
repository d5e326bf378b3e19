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
  store(missing, loader_(missing));
  std::ranges::transform(keys, addresses_.begin(), [&](const PageKey& key) { return find(key); });
  return addresses_;
}

bool PageCache::touch(const PageKey& key) {
  Slot& used = slot(key);
  if (used.words) used.last_used = clock_;
  return used.words != nullptr;
}

void PageCache::adopt(std::span<const PageKey> keys, std::vector<Loaded> pages) {
  ++clock_;
  store(keys, std::move(pages));
  make_room(0);
}

void PageCache::store(std::span<const PageKey> keys, std::vector<Loaded> pages) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (touch(keys[i])) continue;
    slot(keys[i]) = {std::move(pages[i].words), clock_, pages[i].bytes};
    bytes_ += pages[i].bytes;
    ++pages_loaded_;
  }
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

PageCache::Loaded as_loaded(const std::shared_ptr<const Page>& page) {
  return {{page, page->data()}, page->size() * sizeof(Word)};
}

std::vector<PageCache::Loaded> read_pages(std::span<const PageKey> keys) {
  std::vector<PageCache::Loaded> pages(keys.size());
  tbb::parallel_for(std::size_t{0}, keys.size(),
                    [&](std::size_t i) { pages[i] = as_loaded(keys[i].asset->read(keys[i].page)); });
  return pages;
}

}  // namespace scanlight

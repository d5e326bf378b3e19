#include "stream/residency.h"

#include <tbb/task_arena.h>

#include <algorithm>

namespace scanlight {

Residency::Residency(std::uint64_t host_bytes, std::uint64_t device_bytes, Uploader upload)
    : upload_(std::move(upload)), host_(host_bytes, read_pages) {
  if (!upload_) return;
  device_.emplace(device_bytes, [this](std::span<const PageKey> keys) {
    host_.acquire(keys);
    std::vector<PageCache::Loaded> pages;
    pages.reserve(keys.size());
    for (const PageKey& key : keys)
      pages.push_back({upload_({host_.find(key), host_.bytes_of(key) / sizeof(Word)}), host_.bytes_of(key)});
    return pages;
  });
}

Residency::~Residency() noexcept { settle(); }

std::uint64_t Residency::bytes_per_pass() const {
  return (device_ ? min(device_->budget_bytes(), host_.budget_bytes()) : host_.budget_bytes()) / 2;
}

void Residency::settle() noexcept {
  try {
    background_.wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch): a page that failed is read again, and reported, if it is needed.
  }
}

void Residency::start_frame(bool waits) {
  waits_ = waits;
  wishes_.clear();
  host_.forget_expired();
  if (device_) device_->forget_expired();
  std::erase_if(tables_, [](const auto& item) { return item.second.first.expired(); });
  if (!waits || readers_) take_in_arrivals();
}

PageReaderPool& Residency::readers() {
  return readers_ ? *readers_ : readers_.emplace(clamp(tbb::this_task_arena::max_concurrency() / 2, 1, 8));
}

void Residency::take_in_arrivals() {
  const std::vector<PageReaderPool::Arrival> arrivals = readers().take_arrivals();
  std::vector<PageKey> keys;
  std::vector<PageCache::Loaded> pages;
  std::exception_ptr failure;
  for (const PageReaderPool::Arrival& arrival : arrivals) {
    if (arrival.failure) failure = arrival.failure;
    if (!arrival.page) continue;
    keys.push_back({arrival.asset.get(), arrival.index});
    pages.push_back(as_loaded(arrival.page));
  }
  host_.adopt(keys, std::move(pages));
  if (failure && !waits_) std::rethrow_exception(failure);
}

bool Residency::wish(const Wish& wish) {
  wishes_.push_back(wish);
  // What is needed must still be there when its pass comes.
  if (wish.needed) return (device_ && device_->touch(wish)) || host_.touch(wish);
  return nearest().find(wish) != nullptr || host_.find(wish) != nullptr;
}

std::uint64_t Residency::send_wishes() {
  if (waits_ && wishes_.empty()) return 0;
  std::ranges::stable_sort(wishes_, std::greater(), [](const Wish& w) { return std::pair(w.needed, w.urgency); });
  std::set<std::pair<const PagedAsset*, std::uint32_t>> seen;
  std::vector<PageKey> missing;
  std::uint64_t bytes = 0, missing_bytes = 0, pending = 0;
  for (const Wish& wish : wishes_) {
    if (!seen.emplace(wish.asset, wish.page).second) continue;
    bytes += wish.info().bytes();
    if (bytes > bytes_per_pass()) break;
    if ((device_ && device_->touch(wish)) || host_.touch(wish) || readers().has_failed(wish)) continue;
    missing.push_back(wish);
    missing_bytes += wish.info().bytes();
    pending += wish.needed ? 1 : 0;
  }
  host_.make_room(missing_bytes);
  readers().ask(missing);
  return pending;
}

std::span<const Word* const> Residency::acquire(std::span<const PageKey> keys) {
  settle();
  return nearest().acquire(keys);
}

void Residency::prefetch(std::vector<PageKey> keys) {
  if (!waits_) return;
  settle();
  if (device_) std::erase_if(keys, [&](const PageKey& key) { return device_->find(key) != nullptr; });
  if (!keys.empty()) background_.run([this, keys = std::move(keys)] { host_.acquire(keys); });
}

const Word* Residency::table(const std::shared_ptr<const Page>& table) {
  if (!upload_ || table->empty()) return table->data();
  auto& [owner, words] = tables_[table.get()];
  if (!words) {
    owner = table;
    words = upload_(*table);
  }
  return words.get();
}

}  // namespace scanlight

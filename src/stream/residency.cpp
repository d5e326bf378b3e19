#include "stream/residency.h"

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

void Residency::start_frame() {
  host_.forget_expired();
  if (device_) device_->forget_expired();
  std::erase_if(tables_, [](const auto& item) { return item.second.first.expired(); });
}

std::span<const Word* const> Residency::acquire(std::span<const PageKey> keys) {
  settle();
  return nearest().acquire(keys);
}

void Residency::prefetch(std::vector<PageKey> keys) {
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

#include "stream/page_reader_pool.h"

#include <unistd.h>

#include <tuple>
#include <utility>

namespace scanlight {

PageReaderPool::PageReaderPool(int threads) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

void PageReaderPool::ask(std::span<const PageKey> keys) {
  const std::scoped_lock lock(mutex_);
  queue_.clear();
  for (const PageKey& key : keys) {
    Name name{key.asset->shared_from_this(), key.page};
    if (!started_.contains(name) && !failed_.contains(name)) queue_.push_back(std::move(name));
  }
  asked_.notify_all();
}

std::vector<PageReaderPool::Arrival> PageReaderPool::take_arrivals() {
  const std::scoped_lock lock(mutex_);
  for (const Arrival& arrival : arrivals_) {
    started_.erase({arrival.asset, arrival.index});
    if (arrival.failure) failed_.emplace(arrival.asset, arrival.index);
  }
  return std::exchange(arrivals_, {});
}

bool PageReaderPool::has_failed(const PageKey& key) const {
  const std::scoped_lock lock(mutex_);
  return !failed_.empty() && failed_.contains({key.asset->shared_from_this(), key.page});
}

void PageReaderPool::work(const std::stop_token& stop) {
  std::ignore = ::nice(5);  // On Linux, of this thread alone. A frame is more urgent than the next one's pages.
  std::unique_lock lock(mutex_);
  while (asked_.wait(lock, stop, [&] { return !queue_.empty(); }) && !stop.stop_requested()) {
    Arrival arrival{queue_.front().first, queue_.front().second};
    started_.insert(std::move(queue_.front()));
    queue_.pop_front();
    lock.unlock();
    try {
      arrival.page = arrival.asset->read(arrival.index);
    } catch (...) {
      arrival.failure = std::current_exception();
    }
    lock.lock();
    arrivals_.push_back(std::move(arrival));
  }
}

}  // namespace scanlight

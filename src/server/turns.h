#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

namespace scanlight::server {

/// One thread that does the clients' work on the scene, first come, first served. The scene's own lock is not fair, and
/// a renderer keeps working memory for each thread that has used it.
class Turns {
 public:
  void take(const std::function<void()>& work) {
    std::packaged_task<void()> task(work);
    std::future<void> done = task.get_future();
    {
      const std::scoped_lock lock(mutex_);
      queue_.push_back(std::move(task));
    }
    queued_.notify_one();
    done.get();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (queued_.wait(lock, stop, [&] { return !queue_.empty(); })) {
      std::packaged_task<void()> task = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<std::packaged_task<void()>> queue_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace scanlight::server

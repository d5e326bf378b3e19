#include "backend/checked/fibers.h"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <vector>

#include "base/fail.h"

namespace scanlight {

struct Fibers::State {
  using Fiber = boost::context::fiber;
  static constexpr std::size_t kStackBytes = std::size_t{256} << 10;

  struct Thread {
    Fiber fiber, scheduler;
    bool busy = false;
  };
  struct Warp {
    std::array<std::uint64_t, kWarpSize> arriving{}, exchanged{};
    std::vector<int> waiting;
  };

  int index = 0, count = 0, thread_count = 0;
  const std::function<void(FiberGroup&)>* body = nullptr;
  std::vector<std::unique_ptr<Thread>> threads;  ///< Each runs one body after another, to reuse its stack.
  std::vector<Warp> warps;
  std::vector<int> ready, waiting;
  std::mt19937 random{2};

  void add_thread() {
    const int id = static_cast<int>(threads.size());
    Thread& thread = *threads.emplace_back(std::make_unique<Thread>());
    thread.fiber =
        Fiber(std::allocator_arg, boost::context::fixedsize_stack(kStackBytes), [this, &thread, id](Fiber&& scheduler) {
          thread.scheduler = std::move(scheduler);
          while (body != nullptr) {
            FiberGroup group(*this, id);
            (*body)(group);
            thread.busy = false;
            yield(id);
          }
          return std::move(thread.scheduler);
        });
  }

  void yield(int id) { threads[id]->scheduler = std::move(threads[id]->scheduler).resume(); }
  void resume(int id) { threads[id]->fiber = std::move(threads[id]->fiber).resume(); }

  /// Waits until `needed` threads are in the queue.
  void wait(int id, std::vector<int>& queue, int needed) {
    queue.push_back(id);
    if (std::ssize(queue) == needed) {
      ready.insert(ready.end(), queue.begin(), queue.end());
      queue.clear();
    }
    yield(id);
  }
};

Fibers::Fibers() : state_(std::make_unique<State>()) {}

Fibers::~Fibers() {
  state_->body = nullptr;
  for (int id = 0; id < std::ssize(state_->threads); ++id) {
    if (!state_->threads[id]->busy) state_->resume(id);
  }
}

void Fibers::run(int index, int count, int threads, const std::function<void(FiberGroup&)>& body) {
  State& state = *state_;
  state.index = index;
  state.count = count;
  state.thread_count = threads;
  state.body = &body;
  state.warps.resize(threads / kWarpSize);
  while (std::ssize(state.threads) < threads) state.add_thread();
  for (int id = 0; id < threads; ++id) {
    state.threads[id]->busy = true;
    state.ready.push_back(id);
  }
  while (!state.ready.empty()) {
    std::swap(state.ready[state.random() % state.ready.size()], state.ready.back());
    const int id = state.ready.back();
    state.ready.pop_back();
    state.resume(id);
  }
  if (std::ranges::any_of(state.threads, &State::Thread::busy))
    fail("some threads of a group wait for others that never come");
}

int FiberGroup::index() const { return state_.index; }
int FiberGroup::count() const { return state_.count; }
void FiberGroup::sync() { state_.wait(thread_, state_.waiting, state_.thread_count); }

const std::array<std::uint64_t, kWarpSize>& FiberGroup::exchange(std::uint64_t value) {
  Fibers::State::Warp& mine = state_.warps[warp()];
  mine.arriving[lane()] = value;
  if (mine.waiting.size() == kWarpSize - 1) mine.exchanged = mine.arriving;
  state_.wait(thread_, mine.waiting, kWarpSize);
  return mine.exchanged;
}

std::uint32_t FiberGroup::ballot(bool flag) {
  std::uint32_t bits = 0;
  for (const std::uint64_t bit : exchange(flag ? 1U << lane() : 0)) bits |= bit;
  return bits;
}

std::uint32_t FiberGroup::least(std::uint32_t value) { return std::ranges::min(exchange(value)); }

}  // namespace scanlight

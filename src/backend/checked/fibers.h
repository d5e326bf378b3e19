// A group of GPU threads as fibers on one CPU thread. A fiber runs until it must wait for others, and the next is drawn
// at random, so a missing barrier shows as a wrong result and a misplaced one as a reported deadlock.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <random>

#include "exec/executor.h"

namespace scanlight {

class FiberGroup;

class Fibers {
 public:
  Fibers();
  Fibers(const Fibers&) = delete;
  Fibers& operator=(const Fibers&) = delete;
  ~Fibers();

  void run(int index, int count, int threads, const std::function<void(FiberGroup&)>& body);

 private:
  friend FiberGroup;
  struct State;
  std::unique_ptr<State> state_;
};

/// The group interface of exec/executor.h.
class FiberGroup {
 public:
  FiberGroup(Fibers::State& state, int thread) : state_(state), thread_(thread) {}

  int index() const;
  int count() const;
  int thread() const { return thread_; }
  int warp() const { return thread_ / kWarpSize; }
  int lane() const { return thread_ % kWarpSize; }

  void sync();
  void sync_warp() { exchange(0); }
  std::uint32_t ballot(bool flag);
  template <std::integral T>
  T shuffle(T value, int from) {
    return static_cast<T>(exchange(value).at(from));
  }
  std::uint32_t least(std::uint32_t value);
  std::uint32_t most(std::uint32_t value) { return ~least(~value); }

 private:
  /// Waits for the whole warp and gives every lane's value.
  const std::array<std::uint64_t, kWarpSize>& exchange(std::uint64_t value);

  Fibers::State& state_;
  int thread_;
};

}  // namespace scanlight

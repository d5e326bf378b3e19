#pragma once

#include <algorithm>
#include <vector>

#include "exec/executor.h"
#include "scanlight/data.h"

namespace scanlight {

/// Everything that kernels count while a batch is drawn. It is read back once, at the end.
class Counters {
 public:
  void reset(Executor auto& exec, int views, int passes) {
    views_ = views;
    device_ = buffer_.zeroed(exec, kKinds * views + passes);
  }
  /// Waits for the kernels.
  void read(Executor auto& exec) {
    host_.resize(device_.size);
    exec.download(host_.data(), device_.data, host_.size() * sizeof(std::uint64_t));
  }

  Span<std::uint64_t> drawn(Kind kind) const {
    return {device_.slice(static_cast<int>(kind) * views_, views_), views_};
  }
  /// How long a list a pass needed.
  std::uint64_t* demand(int pass) const { return device_.slice(kKinds * views_ + pass, 1); }

  std::uint64_t drawn_read(Kind kind, int view) const { return host_[static_cast<int>(kind) * views_ + view]; }
  std::uint64_t demand_read(int pass) const { return host_[kKinds * views_ + pass]; }

 private:
  static constexpr int kKinds = 3;
  int views_ = 0;
  Buffer<std::uint64_t> buffer_;
  Span<std::uint64_t> device_;
  std::vector<std::uint64_t> host_;
};

}  // namespace scanlight

// Culling by depth never changes a picture, so whether to try it is only a question of time. After frames in which it
// did not pay, it rests.
#pragma once

#include <array>

#include "math/scalar.h"

namespace scanlight {

class CullingGate {
 public:
  /// Once for each batch.
  bool is_open() {
    if (resting_ == 0) return true;
    --resting_;
    return false;
  }

  /// After a batch for which it was open.
  void note(bool paid) {
    // Tries are a prime number of batches apart, so that they fall on each camera of a rig in turn.
    constexpr std::array kPeriods{1, 1, 3, 7, 17, 31};
    failures_ = paid ? 0 : min<int>(failures_ + 1, kPeriods.size() - 1);
    resting_ = kPeriods[failures_] - 1;
  }

 private:
  int failures_ = 0, resting_ = 0;
};

}  // namespace scanlight

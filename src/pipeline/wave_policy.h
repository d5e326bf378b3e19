// Culling by depth never changes a picture, so whether to try it, and in how many waves, is only a question of time.
// After batches in which it did not pay, it rests.
#pragma once

#include <array>

#include "exec/executor.h"
#include "lod/plan.h"
#include "pipeline/tally.h"

namespace scanlight {

class WavePolicy {
 public:
  explicit WavePolicy(const WaveCosts& costs) : costs_(costs) {}

  /// For the next batch. If `thorough`, time does not count.
  void choose(const World& world, bool thorough);
  Techniques chosen() const { return chosen_; }
  bool has_chosen(Technique technique) const { return chosen_[static_cast<int>(technique)]; }
  bool is_thorough() const { return thorough_; }

  /// For a technique's next wave; infinite if it takes all that are left.
  double next_clusters(const Plan& plan, Technique technique) const;

  /// Before each drawing of the batch.
  void start_counting() { efforts_ = {}; }
  void note_pyramid(const Plan& plan, Technique technique);
  void note_end(const Plan& plan, Technique technique);
  /// Once the batch is finished.
  void judge(Technique technique, const Selected& selected);

 private:
  /// In discs, besides what kernels count.
  struct Effort {
    double spent = 0, saved = 0;
    bool was_made = false;
  };
  struct Rest {
    int failures = 0, batches_left = 0;
  };

  /// The first batch of a scene spends its time on loading, beside which a wave costs little.
  WaveCosts costs() const {
    return is_cold_ ? WaveCosts{min(costs_.first_clusters, 24.0), min(costs_.growth, 2.0)} : costs_;
  }

  WaveCosts costs_;
  Techniques chosen_;
  bool thorough_ = false, is_cold_ = true;
  std::size_t objects_ = 0;
  std::array<Effort, kTechniques> efforts_;
  std::array<Rest, kTechniques> rests_;
};

}  // namespace scanlight

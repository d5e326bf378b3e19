#include "pipeline/budget.h"

namespace scanlight {

float fit_budget(float wanted, std::uint64_t budget, const Lens& lens,
                 const std::function<std::uint64_t(float)>& drawn_at) {
  constexpr float kFinest = 1.0F / 256;  // Below this the next step is full detail.
  constexpr int kBisections = 4;
  float fits = max(wanted, static_cast<float>(max(lens.width, lens.height)));
  while (fits > wanted) {
    float finer = max(fits / 2 < kFinest ? 0 : fits / 2, wanted);
    if (drawn_at(finer) <= budget) {
      fits = finer;
      continue;
    }
    for (int i = 0; i < kBisections; ++i) {
      const float middle = (fits + finer) / 2;
      (drawn_at(middle) <= budget ? fits : finer) = middle;
    }
    break;
  }
  return fits;
}

}  // namespace scanlight

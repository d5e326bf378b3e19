#include "base/vector_target.h"

#include <hwy/targets.h>

namespace scanlight {

const std::vector<VectorTarget>& usable_vector_targets() {
  static const std::vector<VectorTarget> targets = [] {
    std::vector<VectorTarget> usable;
#ifdef SL_X86_TARGETS
    if ((hwy::SupportedTargets() & HWY_AVX3) != 0) usable.push_back(VectorTarget::avx512);
    if ((hwy::SupportedTargets() & HWY_AVX2) != 0) usable.push_back(VectorTarget::avx2);
#endif
    usable.push_back(VectorTarget::baseline);
    return usable;
  }();
  return targets;
}

std::string_view name_of(VectorTarget target) {
  return target == VectorTarget::avx512 ? "avx512" : target == VectorTarget::avx2 ? "avx2" : "baseline";
}

}  // namespace scanlight

// Run-time choice among the builds that cmake/VectorTargets.cmake makes.
#pragma once

#include <string_view>
#include <vector>

namespace scanlight {

enum class VectorTarget { avx512, avx2, baseline };

/// Those that this processor can run, the fastest first.
const std::vector<VectorTarget>& usable_vector_targets();

std::string_view name_of(VectorTarget target);

}  // namespace scanlight

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and names.
/// Declares an entry point in the namespace of each build.
#define SL_DECLARE_VECTOR_ENTRY(declaration) \
  namespace for_avx512 {                     \
  declaration;                               \
  }                                          \
  namespace for_avx2 {                       \
  declaration;                               \
  }                                          \
  namespace for_baseline {                   \
  declaration;                               \
  }

#ifdef SL_X86_TARGETS
#define SL_VECTOR_ENTRY(target, name)                   \
  ((target) == VectorTarget::avx512 ? &for_avx512::name \
   : (target) == VectorTarget::avx2 ? &for_avx2::name   \
                                    : &for_baseline::name)
#else
#define SL_VECTOR_ENTRY(target, name) (static_cast<void>(target), &for_baseline::name)
#endif
// NOLINTEND(bugprone-macro-parentheses)

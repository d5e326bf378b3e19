#pragma once

#include "scanlight/asset.h"

namespace scanlight {

inline void report(const Progress& progress, std::string_view step, double fraction) {
  if (progress) progress(step, fraction);
}

}  // namespace scanlight

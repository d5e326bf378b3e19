#pragma once

#include <string>
#include <vector>

namespace scanlight::bench {

/// Each benchmark program defines this, for the words after its name. It gives the exit status.
int run(const std::vector<std::string>& words);

}  // namespace scanlight::bench

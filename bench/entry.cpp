#include "entry.h"

#include <cstdio>
#include <filesystem>

int main(int count, char** words) {
  try {
    return scanlight::bench::run({words + 1, words + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", std::filesystem::path(words[0]).filename().c_str(), error.what());
    return 1;
  }
}

#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "scanlight/error.h"

namespace scanlight {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// Fails with a message that starts with the file's name.
template <class... Args>
[[noreturn]] void fail_in(const std::filesystem::path& file, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(file.string() + ": " + fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_usage(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace scanlight

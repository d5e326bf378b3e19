#pragma once

#include <exception>

namespace scanlight {

/// Ends work whose result is no longer wanted.
struct Abandoned : std::exception {};

/// Out of line, so that the sealed builds for each instruction set throw the one type.
[[noreturn]] void throw_abandoned();

}  // namespace scanlight

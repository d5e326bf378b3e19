#pragma once

#include <stdexcept>

#define SCANLIGHT_API __attribute__((visibility("default")))

namespace scanlight {

/// Bad input or a failure. The message names the file, the place and the remedy.
class SCANLIGHT_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A wrong call: a value out of range, an unknown setting, arrays that do not fit together.
class SCANLIGHT_API UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace scanlight

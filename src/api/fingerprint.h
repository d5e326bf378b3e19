// Numbers by which stored or cached work can tell that its scene has changed.
#pragma once

#include "api/scene_state.h"

namespace scanlight {

/// A hash of values in the order in which they are added. It is the same in every run.
class Fingerprint {
 public:
  Fingerprint& add_bytes(std::span<const std::byte> bytes);

  /// Each must have no padding and no pointers.
  template <class... Values>
  Fingerprint& add(const Values&... values) {
    static_assert((std::is_trivially_copyable_v<Values> && ...));
    return (add_bytes(std::as_bytes(std::span(&values, 1))), ...);
  }

  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

/// Of its contents. It is worked out once, and for a `.scan` file no page is read.
std::uint64_t fingerprint_of(const std::shared_ptr<const PagedAsset>& asset);

inline std::uint64_t fingerprint_of(const Asset::State& asset) { return fingerprint_of(asset.paged); }

/// Of an asset, its pose, its clip, and the size and opacity of its points or splats.
std::uint64_t fingerprint_of(const Instance& instance);

}  // namespace scanlight

// What culling leaves out of a view. docs/visibility.md says when each technique pays.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "scanlight/error.h"

namespace scanlight {

/// In the order in which they are asked.
enum class Culler { frustum, back_faces, visible_set, portals, occluders, depth };
inline constexpr int kCullers = 6;

SCANLIGHT_API std::string_view to_string(Culler culler);

/// Each thing counts once, at the level of the hierarchy at which it was left out.
struct Culled {
  std::uint64_t objects = 0;
  std::uint64_t pages = 0;  ///< Of any level of detail. They were not loaded.
  std::uint64_t clusters = 0;

  Culled& operator+=(const Culled& more) {
    objects += more.objects, pages += more.pages, clusters += more.clusters;
    return *this;
  }
};

struct CullStats : std::array<Culled, kCullers> {
  Culled& by(Culler culler) { return at(static_cast<std::size_t>(culler)); }
  const Culled& by(Culler culler) const { return at(static_cast<std::size_t>(culler)); }

  CullStats& operator+=(const CullStats& more) {
    for (std::size_t i = 0; i < size(); ++i) at(i) += more[i];
    return *this;
  }
};

}  // namespace scanlight

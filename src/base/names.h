// The words for enumerations, as users and files spell them.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "scanlight/culling.h"
#include "scanlight/settings.h"

namespace scanlight {

/// In the order of the enumerators.
constexpr auto names_of(Kind) { return std::to_array<std::string_view>({"points", "splats", "mesh"}); }
constexpr auto names_of(Axis) { return std::to_array<std::string_view>({"x", "y", "z", "-x", "-y", "-z"}); }
constexpr auto names_of(Device) { return std::to_array<std::string_view>({"auto", "cpu", "cuda"}); }
constexpr auto names_of(PointMode) { return std::to_array<std::string_view>({"points", "cones", "solid"}); }
constexpr auto names_of(Lighting) { return std::to_array<std::string_view>({"unlit", "shadows", "full"}); }
constexpr auto names_of(HiddenPoints) { return std::to_array<std::string_view>({"screen", "prepass"}); }
constexpr auto names_of(PointNormals) { return std::to_array<std::string_view>({"import", "depth"}); }
constexpr auto names_of(LightType) { return std::to_array<std::string_view>({"point", "spot", "directional"}); }
constexpr auto names_of(Selection) { return std::to_array<std::string_view>({"frustum", "distance"}); }
constexpr auto names_of(Projection) {
  return std::to_array<std::string_view>({"pinhole", "orthographic", "fisheye", "equirectangular"});
}
constexpr auto names_of(OccluderUse) { return std::to_array<std::string_view>({"auto", "on", "off", "virtual"}); }
constexpr auto names_of(Occluders) { return std::to_array<std::string_view>({"named", "auto"}); }
constexpr auto names_of(Culler) {
  return std::to_array<std::string_view>({"frustum", "back_faces", "visible_set", "portals", "occluders", "depth"});
}
constexpr auto names_of(Colorize) {
  return std::to_array<std::string_view>({"colors", "intensity", "rainbow-intensity", "rainbow-height", "class"});
}

template <class Enum>
concept Named = requires(Enum value) { names_of(value); };

template <Named Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <Named Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  constexpr auto kNames = names_of(Enum{});
  const auto found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Enum>(found - kNames.begin());
}

}  // namespace scanlight

#include "format/info_codec.h"

#include <nlohmann/json.hpp>

#include "base/names.h"

namespace scanlight {
namespace {

using nlohmann::json;

Vec3d vec_at(const json& object, const char* key) { return to_vec(object.at(key).get<Double3>()); }

/// Whether every grid position within the bounds has a number that kernels can subtract from another.
bool grid_fits(const AssetInfo& info) {
  const double most_steps = info.kind == Kind::mesh ? 0x1p30 * 1.001 : 0x1p61;
  const Vec3d reach_m = max(abs(info.bounds_m.low - info.grid.origin_m), abs(info.bounds_m.high - info.grid.origin_m));
  for (int axis = 0; axis < 3; ++axis) {
    if (!(info.grid.step_m[axis] > 0 && info.bounds_m.size()[axis] >= 0 &&
          reach_m[axis] <= most_steps * info.grid.step_m[axis]))
      return false;
  }
  return !info.outline_m.empty();
}

}  // namespace

std::string encode_info(const AssetInfo& info) {
  std::vector<Double3> outline;
  std::ranges::transform(info.outline_m, std::back_inserter(outline), to_array<double>);
  json object{{"kind", name_of(info.kind)},
              {"count", info.count},
              {"attributes", info.attributes},
              {"min", to_array(info.bounds_m.low)},
              {"max", to_array(info.bounds_m.high)},
              {"outline", outline},
              {"grid_origin", to_array(info.grid.origin_m)},
              {"grid_step", to_array(info.grid.step_m)},
              {"up", name_of(info.up)},
              {"up_is_stated", info.up_is_stated},
              {"intensity_range", info.intensity_range},
              {"material_count", info.material_count},
              {"crs", info.georeference.crs_wkt},
              {"metres_per_unit", info.georeference.metres_per_unit},
              {"notes", info.notes}};
  if (const std::optional<FileGrid>& grid = info.georeference.grid) {
    object["source_scale"] = grid->scale;
    object["source_offset"] = grid->offset;
  }
  for (const Light& light : info.lights) {
    object["lights"].push_back({{"type", name_of(light.type)},
                                {"position", light.position},
                                {"direction", light.direction},
                                {"color", light.color},
                                {"intensity", light.intensity},
                                {"range", light.range.value_or(0)},
                                {"inner_angle", light.inner_angle},
                                {"outer_angle", light.outer_angle}});
  }
  for (const Zone& zone : info.zones) {
    const auto& [axes, centre_m] = zone.frame;
    object["zones"].push_back({{"name", zone.name},
                               {"portal", zone.is_portal},
                               {"x", to_array(axes.x)},
                               {"y", to_array(axes.y)},
                               {"z", to_array(axes.z)},
                               {"centre", to_array(centre_m)},
                               {"half", to_array(zone.half_m)}});
  }
  return object.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::optional<AssetInfo> decode_info(std::string_view text) {
  try {
    const json object = json::parse(text);
    const std::optional<Kind> kind = from_name<Kind>(object.at("kind").get<std::string>());
    const std::optional<Axis> up = from_name<Axis>(object.at("up").get<std::string>());
    if (!kind || !up) return std::nullopt;
    AssetInfo info{.kind = *kind,
                   .count = object.at("count"),
                   .attributes = object.at("attributes"),
                   .bounds_m = {vec_at(object, "min"), vec_at(object, "max")},
                   .grid = {vec_at(object, "grid_origin"), vec_at(object, "grid_step")},
                   .up = *up,
                   .up_is_stated = object.at("up_is_stated"),
                   .intensity_range = object.at("intensity_range"),
                   .material_count = object.at("material_count"),
                   .georeference = {object.at("crs"), object.at("metres_per_unit")},
                   .notes = object.at("notes")};
    for (const json& point : object.at("outline")) info.outline_m.push_back(to_vec(point.get<Double3>()));
    if (object.contains("source_scale"))
      info.georeference.grid = FileGrid{object.at("source_scale"), object.at("source_offset")};
    for (const json& light : object.value("lights", json::array())) {
      const std::optional<LightType> type = from_name<LightType>(light.at("type").get<std::string>());
      if (!type) return std::nullopt;
      const double range = light.at("range");
      info.lights.push_back({*type, light.at("position"), light.at("direction"), light.at("color"),
                             light.at("intensity"), range > 0 ? std::optional(range) : std::nullopt,
                             light.at("inner_angle"), light.at("outer_angle")});
    }
    for (const json& zone : object.value("zones", json::array())) {
      const Mat3d axes{vec_at(zone, "x"), vec_at(zone, "y"), vec_at(zone, "z")};
      info.zones.push_back({zone.at("name"), zone.at("portal"), {axes, vec_at(zone, "centre")}, vec_at(zone, "half")});
    }
    if (info.count > 0 && !grid_fits(info)) return std::nullopt;
    return info;
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

}  // namespace scanlight

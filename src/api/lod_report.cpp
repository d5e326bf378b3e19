#include <nlohmann/json.hpp>

#include "scanlight/mesh_tools.h"

namespace scanlight {

std::string to_json(const LodReport& report) {
  using Json = nlohmann::ordered_json;
  const auto json_of = [](const LodPart& part) {
    return Json{{"name", part.name},
                {"triangles", part.triangles},
                {"deviation", part.deviation_m},
                {"switch_distance", part.switch_distance_m}};
  };
  const auto unless = [](bool absent, const Json& value) { return absent ? Json() : value; };
  Json levels = Json::array();
  for (const LodLevel& level : report.levels) {
    Json& entry = levels.emplace_back(json_of(level));
    entry.update(Json{{"set", unless(level.set.empty(), level.set)},
                      {"level", level.level},
                      {"file", unless(level.file.empty(), level.file.string())},
                      {"max_deviation", unless(!level.max_deviation_m, level.max_deviation_m.value_or(0))},
                      {"screen_size", unless(level.texture_size == 0, level.screen_size)},
                      {"texture_size", unless(level.texture_size == 0, level.texture_size)}});
    for (const LodPart& part : level.parts) entry["parts"].push_back(json_of(part));
  }
  return Json{{"diameter", report.diameter_m}, {"levels", levels}, {"notes", report.notes}}.dump(
      2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace scanlight

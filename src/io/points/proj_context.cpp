#include "io/points/proj_context.h"

#include <array>
#include <cmath>

namespace scanlight::io {
namespace {

const PJ* if_crs(const PJ* object) { return object != nullptr && proj_is_crs(object) != 0 ? object : nullptr; }

}  // namespace

bool LengthUnit::same_as(const LengthUnit& other) const { return std::abs(metres / other.metres - 1) < 1e-7; }

ProjContext::ProjContext(Database database) : context_(proj_context_create()) {
  proj_log_func(context_, nullptr, [](void*, int, const char*) {});
  if (database == Database::closed) {
    // PROJ opens its database whenever it can find one.
    const char* nowhere = "/dev/null";
    proj_context_set_search_paths(context_, 1, &nowhere);
  }
  proj_context_set_enable_network(context_, 0);
}

ProjContext::~ProjContext() {
  for (PJ* object : objects_) proj_destroy(object);
  proj_context_destroy(context_);
}

const PJ* ProjContext::parse_wkt(const std::string& wkt) {
  // Survey software often strays from the grammar.
  const std::array<const char*, 2> lenient = {"STRICT=NO", nullptr};
  return if_crs(make(proj_create_from_wkt, wkt.c_str(), lenient.data(), nullptr, nullptr));
}

const PJ* ProjContext::parse(const std::string& definition) {
  if (definition.empty()) return nullptr;
  if (is_wkt(definition)) return parse_wkt(definition);
  return if_crs(make(proj_create, (definition.starts_with('+') ? definition + " +type=crs" : definition).c_str()));
}

const PJ* ProjContext::without_datum_shift(const PJ* crs) {
  return proj_get_type(crs) == PJ_TYPE_BOUND_CRS ? make(proj_get_source_crs, crs) : crs;
}

std::optional<LengthUnit> ProjContext::axis_unit(const PJ* crs, int axis) {
  const PJ* axes = make(proj_crs_get_coordinate_system, crs);
  const char* name = nullptr;
  double metres = 0;
  proj_cs_get_axis_info(context_, axes, axis, nullptr, nullptr, nullptr, &metres, &name, nullptr, nullptr);
  if (name == nullptr || !std::isnormal(metres) || metres < 0) return std::nullopt;
  return LengthUnit{name, metres};
}

CrsParts ProjContext::split(const PJ* crs) {
  CrsParts parts{.horizontal = without_datum_shift(crs)};
  if (proj_get_type(parts.horizontal) == PJ_TYPE_COMPOUND_CRS) {
    parts.vertical = without_datum_shift(make(proj_crs_get_sub_crs, parts.horizontal, 1));
    parts.horizontal = without_datum_shift(make(proj_crs_get_sub_crs, parts.horizontal, 0));
  }
  parts.type = proj_get_type(parts.horizontal);
  if (!parts.is_geographic()) parts.horizontal_unit = axis_unit(parts.horizontal, 0).value_or(LengthUnit{});
  parts.vertical_unit = parts.vertical != nullptr ? axis_unit(parts.vertical, 0) : axis_unit(parts.horizontal, 2);
  return parts;
}

const PJ* ProjContext::join(const PJ* horizontal, const PJ* vertical) {
  if (vertical == nullptr) return horizontal;
  const std::string name = name_of(horizontal) + " + " + name_of(vertical);
  return make(proj_create_compound_crs, name.c_str(), horizontal, vertical);
}

std::string ProjContext::wkt(const PJ* crs) const {
  const std::array<const char*, 2> one_line = {"MULTILINE=NO", nullptr};
  for (const PJ_WKT_TYPE version : {PJ_WKT1_GDAL, PJ_WKT2_2019}) {
    if (const char* text = proj_as_wkt(context_, crs, version, one_line.data())) return text;
  }
  return "";
}

bool is_wkt(const std::string& text) {
  return proj_context_guess_wkt_dialect(nullptr, text.c_str()) != PJ_GUESSED_NOT_WKT;
}

std::string name_of(const PJ* object) {
  const char* name = object != nullptr ? proj_get_name(object) : nullptr;
  return name != nullptr ? name : "unknown";
}

}  // namespace scanlight::io

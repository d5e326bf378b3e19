// Key and code numbers are those of OGC GeoTIFF 1.1.
#include "io/points/geokeys.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>

#include "io/points/proj_context.h"
#include "io/points/slot.h"

namespace scanlight::io {
namespace {

enum class Key : std::uint16_t {
  model = 1024,
  citation = 1026,
  geodetic_crs = 2048,
  datum = 2050,
  projected_crs = 3072,
  projected_citation = 3073,
  projection = 3074,
  method = 3075,
  unit = 3076,
  unit_size = 3077,
  parallel_1 = 3078,
  parallel_2 = 3079,
  origin_longitude = 3080,
  origin_latitude = 3081,
  false_easting = 3082,
  false_northing = 3083,
  false_origin_longitude = 3084,
  false_origin_latitude = 3085,
  false_origin_easting = 3086,
  false_origin_northing = 3087,
  centre_longitude = 3088,
  centre_latitude = 3089,
  origin_scale = 3092,
  vertical_crs = 4096,
  vertical_unit = 4099,
};

constexpr int kProjectedModel = 1;
constexpr int kGeographicModel = 2;
constexpr int kUserDefined = 32767;
enum class Method { transverse_mercator = 1, lambert_two_parallels = 8, lambert_one_parallel = 9, albers = 11 };

class GeoKeys {
 public:
  explicit GeoKeys(const GeoKeyRecords& records) {
    using Entry = std::array<std::uint16_t, 4>;
    constexpr std::uint16_t kInPlace = 0, kInDoubles = 34736, kInText = 34737;
    // The first entry is the directory's header.
    for (Slot<Entry> entry{sizeof(Entry)}; entry.end() <= records.directory.size(); entry.offset = entry.end()) {
      const auto [id, location, count, value] = entry.get(records.directory.data());
      const Slot<double> number{value * sizeof(double)};
      if (location == kInPlace) codes_[Key{id}] = value;
      if (location == kInDoubles && number.end() <= records.doubles.size()) {
        numbers_[Key{id}] = number.get(records.doubles.data());
      }
      if (location == kInText && value < records.text.size()) {
        const std::string_view text = as_text(records.text).substr(value, count);
        texts_[Key{id}] = text.substr(0, text.find_first_of(std::string_view("|\"\0", 3)));
      }
    }
  }

  /// 0 if absent.
  int code(Key key) const { return first_of(codes_, {key}).value_or(0); }
  /// Writers disagree about which of several keys holds a parameter.
  std::optional<double> number(std::initializer_list<Key> keys) const { return first_of(numbers_, keys); }
  std::string name() const { return first_of(texts_, {Key::projected_citation, Key::citation}).value_or("unnamed"); }

 private:
  template <class T>
  static std::optional<T> first_of(const std::map<Key, T>& values, std::initializer_list<Key> keys) {
    for (const Key key : keys) {
      if (const auto found = values.find(key); found != values.end()) return found->second;
    }
    return std::nullopt;
  }

  std::map<Key, int> codes_;
  std::map<Key, double> numbers_;
  std::map<Key, std::string> texts_;
};

const PJ* look_up(ProjContext& proj, int code, PJ_CATEGORY category = PJ_CATEGORY_CRS) {
  if (code == 0 || code == kUserDefined) return nullptr;
  return proj.make(proj_create_from_database, "EPSG", std::to_string(code).c_str(), category, 0, nullptr);
}

const PJ* if_of_type(const PJ* object, PJ_TYPE type) { return proj_get_type(object) == type ? object : nullptr; }

std::optional<LengthUnit> unit_of(const ProjContext& proj, int code) {
  // The usual units are answered here, so that a file with WKT and keys does not open the database.
  switch (code) {
    case 0: return std::nullopt;
    case 9001: return LengthUnit{};
    case 9002: return LengthUnit{"foot", 0.3048};
    case 9003: return LengthUnit{"US survey foot", 1200.0 / 3937};
    default: break;
  }
  const char* name = nullptr;
  const char* category = nullptr;
  double metres = 0;
  const bool known =
      proj_uom_get_info_from_database(proj.get(), "EPSG", std::to_string(code).c_str(), &name, &metres, &category) != 0;
  if (!known || std::string_view(category) != "linear") return std::nullopt;
  return LengthUnit{name, metres};
}

std::optional<LengthUnit> horizontal_unit(const ProjContext& proj, const GeoKeys& keys) {
  const double metres = keys.number({Key::unit_size}).value_or(0);
  if (keys.code(Key::unit) == kUserDefined && std::isnormal(metres) && metres > 0) {
    return LengthUnit{"user-defined unit", metres};
  }
  return unit_of(proj, keys.code(Key::unit));
}

const PJ* geographic_crs(ProjContext& proj, const GeoKeys& keys) {
  if (const PJ* crs = look_up(proj, keys.code(Key::geodetic_crs))) return crs;
  const PJ* datum = look_up(proj, keys.code(Key::datum), PJ_CATEGORY_DATUM);
  if (datum == nullptr) return nullptr;
  return proj.make(proj_create_geographic_crs_from_datum, name_of(datum).c_str(), datum,
                   proj.make(proj_create_ellipsoidal_2D_cs, PJ_ELLPS2D_LATITUDE_LONGITUDE, nullptr, 0.0));
}

/// The projections of the state plane and UTM families; null for others.
const PJ* conversion(ProjContext& proj, const GeoKeys& keys, const LengthUnit& unit) {
  if (const PJ* listed = look_up(proj, keys.code(Key::projection), PJ_CATEGORY_COORDINATE_OPERATION)) return listed;
  const auto value = [&](std::initializer_list<Key> choices) { return keys.number(choices).value_or(0); };
  const auto make = [&](auto function, auto... shape) {
    return proj.make(function, value({Key::false_origin_latitude, Key::origin_latitude, Key::centre_latitude}),
                     value({Key::false_origin_longitude, Key::origin_longitude, Key::centre_longitude}), shape...,
                     value({Key::false_origin_easting, Key::false_easting}),
                     value({Key::false_origin_northing, Key::false_northing}), nullptr, 0.0, unit.name.c_str(),
                     unit.metres);
  };
  const double scale = keys.number({Key::origin_scale}).value_or(1);
  const double parallel_1 = value({Key::parallel_1});
  const double parallel_2 = value({Key::parallel_2});
  switch (static_cast<Method>(keys.code(Key::method))) {
    case Method::transverse_mercator: return make(proj_create_conversion_transverse_mercator, scale);
    case Method::lambert_one_parallel: return make(proj_create_conversion_lambert_conic_conformal_1sp, scale);
    case Method::lambert_two_parallels:
      return make(proj_create_conversion_lambert_conic_conformal_2sp, parallel_1, parallel_2);
    case Method::albers: return make(proj_create_conversion_albers_equal_area, parallel_1, parallel_2);
  }
  return nullptr;
}

const PJ* horizontal_crs(ProjContext& proj, const GeoKeys& keys) {
  const std::optional<LengthUnit> stated_unit = horizontal_unit(proj, keys);
  const LengthUnit unit = stated_unit.value_or(LengthUnit{});
  if (const PJ* listed = if_of_type(look_up(proj, keys.code(Key::projected_crs)), PJ_TYPE_PROJECTED_CRS)) {
    // Surveys in feet often cite the metric form of their zone.
    if (!stated_unit || unit.same_as(proj.split(listed).horizontal_unit)) return listed;
    return proj.make(proj_crs_alter_cs_linear_unit, listed, unit.name.c_str(), unit.metres, nullptr, nullptr);
  }
  const PJ* geographic = geographic_crs(proj, keys);
  if (const PJ* projection = conversion(proj, keys, unit); projection != nullptr && geographic != nullptr) {
    return proj.make(
        proj_create_projected_crs, keys.name().c_str(), geographic, projection,
        proj.make(proj_create_cartesian_2D_cs, PJ_CART2D_EASTING_NORTHING, unit.name.c_str(), unit.metres));
  }
  if (keys.code(Key::model) != kProjectedModel && geographic != nullptr) return geographic;
  if (keys.code(Key::model) == kGeographicModel) return proj.parse("EPSG:4326");
  // Nothing is known but the units. Metres need no system to carry them.
  if (unit.metres == 1 && unit_of(proj, keys.code(Key::vertical_unit)).value_or(unit).metres == 1) return nullptr;
  return proj.parse_wkt(
      fmt::format(R"(LOCAL_CS["{0}",LOCAL_DATUM["{0}",0],UNIT["{1}",{2}],AXIS["X",EAST],AXIS["Y",NORTH]])", keys.name(),
                  unit.name, unit.metres));
}

/// Null if the keys say nothing about heights that `horizontal` does not.
const PJ* vertical_crs(ProjContext& proj, const GeoKeys& keys, const CrsParts& horizontal) {
  const PJ* listed = if_of_type(look_up(proj, keys.code(Key::vertical_crs)), PJ_TYPE_VERTICAL_CRS);
  const std::optional<LengthUnit> unit = unit_of(proj, keys.code(Key::vertical_unit));
  const LengthUnit implied = proj.split(proj.join(horizontal.horizontal, listed)).height_unit();
  if (!unit || unit->same_as(implied)) return listed;
  const std::string datum = name_of(proj.make(proj_crs_get_datum, listed));
  return proj.make(proj_create_vertical_crs, fmt::format("{} height ({})", datum, unit->name).c_str(), datum.c_str(),
                   unit->name.c_str(), unit->metres);
}

}  // namespace

std::string resolve_crs(const GeoKeyRecords& records, const std::string& stated_wkt) {
  if (records.directory.empty()) return stated_wkt;
  const GeoKeys keys(records);
  ProjContext proj;
  ProjContext without_database(ProjContext::Database::closed);
  const CrsParts stated = without_database.split(without_database.parse_wkt(stated_wkt));
  if (stated.horizontal != nullptr) {
    const std::optional<LengthUnit> unit = unit_of(proj, keys.code(Key::vertical_unit));
    if (stated.vertical_unit || !unit || unit->same_as(stated.horizontal_unit)) return stated_wkt;
  }
  const PJ* horizontal = stated.horizontal != nullptr ? proj.parse_wkt(stated_wkt) : horizontal_crs(proj, keys);
  if (horizontal == nullptr) return stated_wkt;
  const PJ* whole = proj.join(horizontal, vertical_crs(proj, keys, proj.split(horizontal)));
  return proj.wkt(whole != nullptr ? whole : horizontal);
}

}  // namespace scanlight::io

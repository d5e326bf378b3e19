#include "io/points/crs.h"

#include <algorithm>
#include <cctype>
#include <string_view>

#include "io/points/proj_context.h"

namespace scanlight::io {
namespace {

bool same_code(const PJ* a, const PJ* b) {
  const auto same = [&](const char* (*part)(const PJ*, int)) {
    return part(a, 0) != nullptr && part(b, 0) != nullptr && std::string_view(part(a, 0)) == part(b, 0);
  };
  return same(proj_get_id_auth_name) && same(proj_get_id_code);
}

bool equivalent(const ProjContext& proj, const PJ* a, const PJ* b) {
  return proj_is_equivalent_to_with_ctx(proj.get(), a, b, PJ_COMP_EQUIVALENT) != 0;
}

/// Point files hold easting first, whatever order their system's definition has.
const PJ* easting_first(ProjContext& proj, const PJ* crs) {
  const PJ* turned = proj.make(proj_normalize_for_visualization, crs);
  return turned != nullptr ? turned : crs;
}

}  // namespace

bool same_crs(const std::string& wkt_a, const std::string& wkt_b) {
  if (wkt_a == wkt_b) return true;
  ProjContext proj;
  const CrsParts a = proj.split(proj.parse(wkt_a));
  const CrsParts b = proj.split(proj.parse(wkt_b));
  if (a.horizontal == nullptr || b.horizontal == nullptr) return false;
  if (a.vertical != nullptr && b.vertical != nullptr && !same_code(a.vertical, b.vertical) &&
      !equivalent(proj, a.vertical, b.vertical)) {
    return false;
  }
  // Some writers change a system's unit and keep its code.
  if (!a.horizontal_unit.same_as(b.horizontal_unit)) return false;
  return same_code(a.horizontal, b.horizontal) ||
         equivalent(proj, easting_first(proj, a.horizontal), easting_first(proj, b.horizontal));
}

std::string crs_name(const std::string& wkt) {
  ProjContext proj(ProjContext::Database::closed);
  return name_of(proj.parse_wkt(wkt));
}

std::string crs_wkt(const std::string& code) {
  if (is_wkt(code)) return code;
  // PROJ would take other text as a name to search for, and answer with the nearest match.
  const auto in_code = [](unsigned char c) { return std::isalnum(c) != 0 || c == ':' || c == '+'; };
  if (code.find(':') == std::string::npos || !std::ranges::all_of(code, in_code)) return "";
  ProjContext proj;
  return proj.wkt(proj.parse(code));
}

bool is_projected_in_metres(const std::string& wkt) {
  ProjContext proj(ProjContext::Database::closed);
  const CrsParts parts = proj.split(proj.parse_wkt(wkt));
  return parts.type == PJ_TYPE_PROJECTED_CRS && parts.horizontal_unit.metres == 1 && parts.height_unit().metres == 1;
}

}  // namespace scanlight::io

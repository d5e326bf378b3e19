#include "io/points/placement.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "io/points/crs.h"
#include "io/points/proj_context.h"
#include "math/vec.h"

namespace scanlight::io {
namespace {

constexpr double kLeastEarthRadiusM = 6.3e6;

void scale(std::span<Double3> positions, const Double3& factors) {
  if (factors == Double3{1, 1, 1}) return;
  for (Double3& position : positions) position = to_array(to_vec(position) * to_vec(factors));
}

Double3 metres_per_unit(const CrsParts& crs) {
  return {crs.horizontal_unit.metres, crs.horizontal_unit.metres, crs.height_unit().metres};
}

/// Unlike the centre of the bounds, it is not moved by a stray point or by the antimeridian.
Double3 median_by_x(std::span<const Double3> sample) {
  std::vector<Double3> finite;
  std::ranges::copy_if(sample, std::back_inserter(finite), [](const Double3& p) { return is_finite(to_vec(p)); });
  if (finite.empty()) return {};
  const auto middle = finite.begin() + std::ssize(finite) / 2;
  std::ranges::nth_element(finite, middle);
  return *middle;
}

/// Whether all but a few stray points are angles that lie close enough together for one projection. Local coordinates
/// under a wrong label seldom are.
bool could_be_degrees(std::span<const Double3> sample) {
  constexpr double kReachDeg = 30;
  const Double3 centre = median_by_x(sample);
  const auto outside = [&](const Double3& p) {
    return p[0] < -180 || p[0] > 360 || std::abs(p[1]) > 90 || std::abs(p[1] - centre[1]) > kReachDeg ||
           std::abs(std::remainder(p[0] - centre[0], 360)) > kReachDeg;
  };
  return std::ranges::count_if(sample, outside) <= std::ssize(sample) / 100;
}

/// The UTM zone of a position in degrees, on the datum and with the heights of its own system.
std::string utm_wkt(const std::string& geographic_wkt, const Double3& position_deg) {
  ProjContext proj;
  const CrsParts source = proj.split(proj.parse_wkt(geographic_wkt));
  const int zone = static_cast<int>(clamp(position_deg[0] + 180, 0.0, 540.0) / 6) % 60 + 1;
  const bool north = position_deg[1] >= 0;
  const std::string name = fmt::format("{} / UTM zone {}{}", name_of(source.horizontal), zone, north ? 'N' : 'S');
  const PJ* utm =
      proj.make(proj_create_projected_crs, name.c_str(), proj.make(proj_crs_demote_to_2D, nullptr, source.horizontal),
                proj.make(proj_create_conversion_utm, zone, north ? 1 : 0),
                proj.make(proj_create_cartesian_2D_cs, PJ_CART2D_EASTING_NORTHING, nullptr, 0.0));
  return proj.wkt(proj.join(utm, source.vertical));
}

std::string requested_wkt(const std::string& definition) {
  ProjContext proj;
  const PJ* crs = proj.parse(definition);
  if (proj.split(crs).type != PJ_TYPE_PROJECTED_CRS) {
    fail(
        "points cannot be brought into \"{}\", which is not a known projected coordinate system. Name one such as "
        "EPSG:32632.",
        crs != nullptr ? name_of(crs) : definition);
  }
  // WKT is kept to the letter, so that the tiles of one survey compare equal as text.
  return is_wkt(definition) ? definition : proj.wkt(crs);
}

/// The change of horizontal coordinates between two systems. Heights would need geoid grids, which PROJ downloads.
class Transform {
 public:
  Transform(const std::string& source_wkt, const std::string& target_wkt) {
    const CrsParts source = proj_.split(proj_.parse_wkt(source_wkt));
    const CrsParts target = proj_.split(proj_.parse_wkt(target_wkt));
    geocentric_ = source.type == PJ_TYPE_GEOCENTRIC_CRS;
    const PJ* found =
        proj_.make(proj_create_crs_to_crs_from_pj, source.horizontal, target.horizontal, nullptr, nullptr);
    if (found != nullptr) operation_ = proj_.make(proj_normalize_for_visualization, found);
  }

  bool exists() const { return operation_ != nullptr; }

  void apply(Double3& position) {
    const PJ_COORD from = proj_coord(position[0], position[1], geocentric_ ? position[2] : 0, HUGE_VAL);
    const PJ_XYZ to = proj_trans(operation_, PJ_FWD, from).xyz;
    position = {to.x, to.y, geocentric_ ? to.z : position[2]};
  }

  /// Of the last call to apply(): 0 within one datum, and negative if the shift between the datums is unknown.
  double accuracy_m() {
    const PJ* used = proj_.make([&](PJ_CONTEXT*) { return proj_trans_get_last_used_operation(operation_); });
    return proj_coordoperation_has_ballpark_transformation(proj_.get(), used) != 0
               ? -1
               : max(proj_coordoperation_get_accuracy(proj_.get(), used), 0.0);
  }

 private:
  ProjContext proj_;
  PJ* operation_ = nullptr;
  bool geocentric_ = false;
};

}  // namespace

class Placement::Projection : public tbb::enumerable_thread_specific<Transform> {
  using enumerable_thread_specific::enumerable_thread_specific;
};

Placement::Placement(const std::filesystem::path& path, const std::string& wkt, const std::optional<FileGrid>& grid,
                     const ReadOptions& options, std::span<const Double3> sample)
    : georeference_{.grid = grid} {
  ProjContext proj(ProjContext::Database::closed);
  CrsParts source = proj.split(proj.parse_wkt(wkt));
  if (!wkt.empty() && source.horizontal == nullptr) {
    notes_.emplace_back("The coordinate system cannot be understood and is ignored; --units states the unit.");
  } else if (source.is_geographic() && (options.metres_per_unit || !could_be_degrees(sample))) {
    notes_.push_back(fmt::format("The coordinate system, {}, is ignored because the coordinates cannot be its degrees.",
                                 name_of(source.horizontal)));
    source = {};
  }
  take_units(source, options);
  if (source.horizontal == nullptr) {
    if (!options.crs.empty()) notes_.emplace_back("No coordinate system is stated, so the points are not reprojected.");
    return;
  }
  georeference_.crs_wkt = wkt;
  if (!options.crs.empty() && (source.is_geographic() || !same_crs(wkt, options.crs))) {
    project(path, source, requested_wkt(options.crs), median_by_x(sample));
  } else if (source.is_geographic()) {
    const Double3 centre_deg = median_by_x(sample);
    project(path, source, utm_wkt(wkt, centre_deg), centre_deg);
  } else if (source.type == PJ_TYPE_GEOCENTRIC_CRS && length(to_vec(median_by_x(sample))) > kLeastEarthRadiusM) {
    notes_.emplace_back("The coordinates are Earth-centred, so no axis points up; --crs projects them.");
  }
}

Placement::~Placement() = default;

void Placement::take_units(const CrsParts& source, const ReadOptions& options) {
  if (options.metres_per_unit) {
    scale_before_.fill(*options.metres_per_unit);
  } else {
    scale_before_ = metres_per_unit(source);
    const LengthUnit& across = source.horizontal_unit;
    const LengthUnit height = source.height_unit();
    if (!across.same_as(height)) {
      notes_.push_back(fmt::format("Converted to metres: the horizontal unit is the {} and the vertical unit the {}.",
                                   source.is_geographic() ? "degree" : across.name, height.name));
    } else if (across.metres != 1) {
      notes_.push_back(fmt::format("Converted to metres: the unit is the {} ({:.10g} m){}.", across.name, across.metres,
                                   source.vertical_unit ? "" : ", which is assumed for heights too"));
    }
  }
  georeference_.metres_per_unit = scale_before_;
}

void Placement::project(const std::filesystem::path& path, const CrsParts& source, const std::string& target_wkt,
                        const Double3& example) {
  ProjContext proj(ProjContext::Database::closed);
  const CrsParts target = proj.split(proj.parse_wkt(target_wkt));
  const std::string route = fmt::format("from {} to {}", name_of(source.horizontal), name_of(target.horizontal));
  projection_ = std::make_unique<Projection>(georeference_.crs_wkt, target_wkt);
  Transform& transform = projection_->local();
  if (!transform.exists()) fail_in(path, "cannot be reprojected {}. Bring it into that system first.", route);

  for (int axis = 0; axis < (source.type == PJ_TYPE_GEOCENTRIC_CRS ? 3 : 2); ++axis) {
    scale_before_[axis] /= source.horizontal_unit.metres;
  }
  scale_after_ = {target.horizontal_unit.metres, target.horizontal_unit.metres, 1};
  georeference_ = {.crs_wkt = target_wkt, .metres_per_unit = metres_per_unit(target)};

  Double3 trial = to_array(to_vec(example) * to_vec(scale_before_));
  transform.apply(trial);
  if (!is_finite(to_vec(trial))) {
    fail_in(path, "cannot be projected {} at {}, {}. Check the file's coordinate system.", route, example[0],
            example[1]);
  }
  notes_.push_back(fmt::format("Projected {}.", route));
  if (const double accuracy_m = transform.accuracy_m(); accuracy_m < 0) {
    notes_.emplace_back("The shift between the two datums is unknown and is not applied.");
  } else if (accuracy_m > 0) {
    notes_.push_back(fmt::format("The shift between the two datums is accurate to {:g} m.", accuracy_m));
  }
  if (target.vertical != nullptr && name_of(source.vertical) != name_of(target.vertical)) {
    notes_.push_back(fmt::format("Heights keep their datum and are not shifted to {}.", name_of(target.vertical)));
  }
}

void Placement::to_metres(std::span<Double3> positions) const {
  scale(positions, scale_before_);
  if (!projection_) return;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, positions.size(), 4096), [&](const auto& range) {
    Transform& transform = projection_->local();
    for (Double3& position : positions.subspan(range.begin(), range.size())) transform.apply(position);
  });
  scale(positions, scale_after_);
}

}  // namespace scanlight::io

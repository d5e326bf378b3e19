#include "light/sun_position.h"

#include <chrono>
#include <sstream>

#include "math/scalar.h"

namespace scanlight {

std::optional<double> days_since_j2000(std::string_view time) {
  using namespace std::chrono;
  std::string text(time);
  if (text.ends_with('Z')) text.replace(text.size() - 1, 1, "+00:00");
  if (text.size() > 10 && text[10] == ' ') text[10] = 'T';
  for (const char* form : {"%FT%T%Ez", "%FT%R%Ez"}) {
    sys_time<microseconds> moment;
    std::istringstream in(text);
    if (from_stream(in, form, moment) && in.peek() == EOF)
      return duration<double, days::period>(moment - (sys_days(2000y / 1 / 1) + 12h)).count();
  }
  return std::nullopt;
}

// The low-precision formulas of the Astronomical Almanac.
Sun sun_at(double days, double latitude_deg, double longitude_deg) {
  const double anomaly = radians(357.528 + 0.9856003 * days), tilt = radians(23.439 - 4e-7 * days);
  const double ecliptic =
      radians(280.460 + 0.9856474 * days + 1.915 * std::sin(anomaly) + 0.020 * std::sin(2 * anomaly));
  const double right_ascension = std::atan2(std::cos(tilt) * std::sin(ecliptic), std::cos(ecliptic));
  const double declination = std::asin(std::sin(tilt) * std::sin(ecliptic));
  const double hour = radians(280.46061837 + 360.98564736629 * days + longitude_deg) - right_ascension,
               latitude = radians(latitude_deg);
  const double east = -std::cos(declination) * std::sin(hour);
  const double north =
      std::sin(declination) * std::cos(latitude) - std::cos(declination) * std::cos(hour) * std::sin(latitude);
  const double up =
      std::sin(declination) * std::sin(latitude) + std::cos(declination) * std::cos(hour) * std::cos(latitude);
  return {std::fmod(degrees(std::atan2(east, north)) + 360, 360), degrees(std::atan2(up, std::hypot(east, north)))};
}

}  // namespace scanlight

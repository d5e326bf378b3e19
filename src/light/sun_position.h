#pragma once

#include <optional>
#include <string_view>

#include "scanlight/settings.h"

namespace scanlight {

/// Days since noon UTC on 1 January 2000, from a time such as 2026-06-21T14:30+02:00 or 2026-06-21 12:30:15Z. The
/// offset from UTC is needed, since a place's time zone is not known.
std::optional<double> days_since_j2000(std::string_view time);

/// To about a hundredth of a degree between 1950 and 2050, without refraction.
Sun sun_at(double days_since_j2000, double latitude_deg, double longitude_deg);

}  // namespace scanlight

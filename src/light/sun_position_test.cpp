#include "light/sun_position.h"

#include <gtest/gtest.h>

namespace scanlight {
namespace {

// The worked example of NREL's Solar Position Algorithm (Reda and Andreas 2004), whose elevation includes 0.016 degrees
// of refraction.
TEST(SunPosition, MatchesAPublishedExample) {
  const Sun sun = sun_at(days_since_j2000("2003-10-17T12:30:30-07:00").value_or(0), 39.742476, -105.1786);
  EXPECT_NEAR(sun.azimuth, 194.340, 0.02);
  EXPECT_NEAR(sun.elevation, 90 - 50.112 - 0.016, 0.02);
}

TEST(SunPosition, ATimeNeedsItsOffset) {
  EXPECT_EQ(days_since_j2000("2000-01-02 12:00Z"), 1);
  EXPECT_EQ(days_since_j2000("2000-01-01T20:00:00.0+02:00"), 0.25);
  for (const char* bad : {"2000-01-01T12:00", "2000-02-30T12:00Z", "01/02/2000 12:00Z", "2000-01-01T12:00Z!"}) {
    EXPECT_FALSE(days_since_j2000(bad)) << bad;
  }
}

}  // namespace
}  // namespace scanlight

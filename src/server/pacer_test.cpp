#include "server/pacer.h"

#include <gmock/gmock.h>

namespace scanlight::server {
namespace {

constexpr std::array kSize{1920, 1080};

/// The quality after a while, if a full picture takes so long to draw and to send.
Quality settle(double draw_s, double send_s) {
  Pacer pacer(30);
  pacer.sent(0, true), pacer.shown(0.001);
  for (int i = 0; i < 100; ++i) {
    const double scale = pacer.quality_for(kSize).scale;
    pacer.drew(draw_s * scale * scale, true);
    pacer.sent(i, true), pacer.shown(i + 0.001 + send_s * scale * scale);
  }
  return pacer.quality_for(kSize);
}

TEST(Pacer, AQuickRendererDrawsEverything) {
  EXPECT_EQ(settle(0.005, 0).scale, 1);
  EXPECT_EQ(settle(0.005, 0).error_factor, 1);
}

TEST(Pacer, ASlowRendererOrLineDrawsWhatFitsAPeriod) {
  const Quality drawn = settle(0.2, 0), sent = settle(0.001, 0.4);
  EXPECT_NEAR(0.2 * drawn.scale * drawn.scale, 0.022, 0.004);
  EXPECT_GT(drawn.error_factor, 1.5);
  EXPECT_NEAR(0.4 * sent.scale * sent.scale / 2, 0.022, 0.008);
}

TEST(Pacer, FramesWaitForThoseNotYetShown) {
  Pacer pacer(30);
  pacer.shown(0);
  pacer.sent(0, true), pacer.sent(0, true);
  EXPECT_FALSE(pacer.may_send());
  pacer.shown(0.01);
  EXPECT_TRUE(pacer.may_send());
}

}  // namespace
}  // namespace scanlight::server

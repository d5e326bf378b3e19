// Renders a spiral ramp of points to spiral.png.

#include <scanlight/scanlight.h>

#include <cmath>
#include <cstdio>

int main() try {
  scanlight::Points points;
  for (int along = 0; along < 2000; ++along) {
    for (int across = 0; across < 100; ++across) {
      const double angle = along * 0.006, radius = 1 + across * 0.01;
      points.positions.push_back({radius * std::cos(angle), radius * std::sin(angle), 0.2 * angle});
    }
  }

  scanlight::Scene scene;
  scene.add(points);
  const auto camera = scanlight::Camera::pinhole(640, 480, 60);
  const scanlight::Frame frame = scene.render(camera, scanlight::look_at({4, -5, 4}, {0, 0, 1}));
  frame.color.save("spiral.png");
  return frame.views[0].points > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

#pragma once

#include "api/bleeding.h"
#include "render/backends.h"
#include "support/rooms.h"

namespace scanlight::test {

inline std::vector<float> floats_of(const Pictures& pictures) {
  const Pictures host = pictures.on_host();
  return {host.floats().begin(), host.floats().end()};
}

inline std::vector<float> radiance(const Scene& scene, const Camera& camera, const Pose& pose) {
  return floats_of(scene.render(camera, pose, {ColorFormat::linear, false}).color);
}

inline double mean(std::span<const float> values) {
  return std::reduce(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

inline Mesh painted(Mesh mesh, const Material& material) { return mesh.material = material, mesh; }

/// The back ends, with few and large surfels so that the checked one is quick too.
class Coarsely : public OnEveryBackend {
 protected:
  Scene make_lit_scene(int bounces, double surfel_size_m, std::uint64_t memory_bytes = std::uint64_t{4} << 30) const {
    Scene scene = make_scene(memory_bytes);
    change(scene, [&](Settings& s) {
      s.bounces = bounces, s.surfel_size = surfel_size_m, s.max_solid_angle = 0.09;
      s.sun.on = false, s.sky = 0, s.shadows = true, s.points = PointMode::solid, s.background = Double3{};
    });
    return scene;
  }
};

#define TEST_COARSELY_ON_EVERY_BACKEND(Suite)                                                           \
  using Suite = Coarsely; /* NOLINT(*-macro-parentheses): it is a name. */                              \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("avx512", "avx2", "baseline", "checked", "cuda"), \
                           [](const auto& named) { return named.param; })

}  // namespace scanlight::test

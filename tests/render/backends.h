// A fixture that runs a test on every vector target, on the checked executor and on CUDA.
#pragma once

#include "api/scene_state.h"
#include "support/files.h"
#include "support/reference.h"
#include "support/shapes.h"

namespace scanlight::test {

/// A frame in host memory.
struct Shown {
  std::vector<std::uint8_t> color;
  std::vector<float> depth_m;
  std::vector<ViewStats> views;
  int passes = 0;
  std::vector<float> normals;
  std::vector<std::uint16_t> labels;
  std::vector<std::uint8_t> filled;

  Vec3d normal(std::size_t pixel) const { return {normals[3 * pixel], normals[3 * pixel + 1], normals[3 * pixel + 2]}; }
  bool same_bits(const Shown& other) const { return color == other.color && depth_m == other.depth_m; }
  int hits() const;
};

Shown show(const Scene& scene, const Camera& camera, std::span<const Pose> poses);
inline Shown show(const Scene& scene, const Camera& camera, const Pose& pose) {
  return show(scene, camera, {&pose, 1});
}

template <class Edit>
void change(Scene& scene, const Edit& edit) {
  Settings settings = scene.settings();
  edit(settings);
  scene.set_settings(settings);
}

class OnEveryBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  /// With z up, full detail, one-pixel dots, no shadows and a dark blue background.
  Scene make_scene(std::uint64_t memory_bytes = std::uint64_t{4} << 30) const;
  /// The same, holding the objects of a reference scene.
  Scene make_scene(const ReferenceScene& objects, std::uint64_t memory_bytes = std::uint64_t{4} << 30) const;

  /// Rounding may move a sample across a pixel's border, so a small share of pixels may differ outright.
  void expect_like_reference(ReferenceScene objects, const Camera& camera, const Pose& pose,
                             double share_that_may_differ) const;

  /// The checked executor takes microseconds a primitive.
  static bool is_slow() { return GetParam() == "checked"; }
};

#define TEST_ON_EVERY_BACKEND(Suite)                                                                    \
  using Suite = OnEveryBackend; /* NOLINT(*-macro-parentheses): it is a name. */                        \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("avx512", "avx2", "baseline", "checked", "cuda"), \
                           [](const auto& named) { return named.param; })

}  // namespace scanlight::test

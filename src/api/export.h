#pragma once

#include "api/scene_state.h"
#include "io/common/model.h"

namespace scanlight {

/// Changes colours on their way to a file, one call at a time. Positions and normals are in the world.
struct Repaint {
  std::function<void(Points& points, bool normals_have_a_side)> points;
  std::function<void(Mesh& mesh)> mesh;
};

/// As Scene::export_to(), for some of a scene's instances. `repaint` may be null.
std::vector<std::string> export_instances(Scene::State& scene, std::span<const Instance> instances,
                                          const std::filesystem::path& path, const Progress& progress,
                                          const Repaint* repaint);

/// Throws UsageError if writing to `path` would replace a file that the scene was read from.
void check_not_an_input(const Scene::State& scene, const std::filesystem::path& path);

}  // namespace scanlight

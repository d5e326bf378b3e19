// From a scene back to a scene file.
#pragma once

#include "api/scene_file.h"
#include "api/scene_state.h"

namespace scanlight {

/// With the position, rotation and scale that give its pose. Nothing if that shears.
std::optional<ObjectSettings> placed_settings(const Object& object);

/// Throws UsageError for an object that no file can describe.
SceneFile to_scene_file(const Scene& scene);

/// Paths are relative to `folder`, or absolute if that is empty.
std::string scene_file_text(const SceneFile& scene, const std::filesystem::path& folder);

/// Those whose values are not the same as in `base`.
template <class Group>
std::vector<SettingInfo> changed_settings(const Group& group, const Group& base = {}) {
  const std::vector<SettingInfo> now = describe(group), before = describe(base);
  std::vector<SettingInfo> changed;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (now[i].value != before[i].value) changed.push_back(now[i]);
  }
  return changed;
}

}  // namespace scanlight

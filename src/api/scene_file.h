// The scene file, which docs/scene-file.md describes.
#pragma once

#include "scanlight/asset.h"
#include "scanlight/rig.h"
#include "scanlight/visibility.h"

namespace scanlight {

struct SceneFile {
  struct Entry {
    std::filesystem::path file;
    LoadSettings load;
    ObjectSettings settings;
    std::string place;  ///< Such as "scene.yaml: line 4", for messages.
    std::optional<Trajectory> trajectory;
  };

  Settings settings;
  Shot shot;
  std::vector<Entry> objects;
  std::vector<Light> lights;
  std::vector<Sensor> sensors;
  std::vector<RoomCell> cells;
  std::vector<Portal> portals;
};

/// What the file does not set stays as in `start` and, for each object, as in `load`, whose up axis is not passed on.
SceneFile read_scene_file(const std::filesystem::path& path, SceneFile start, LoadSettings load);

/// One for each object. Objects that read the same file in the same way share theirs.
std::vector<Asset> load_assets(const SceneFile& scene, const Resources& resources, const Progress& progress);

}  // namespace scanlight

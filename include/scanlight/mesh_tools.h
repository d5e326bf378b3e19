// Levels of detail, proxies and colliders. docs/mesh-tools.md describes them, and docs/settings.md their settings.
#pragma once

#include "scanlight/scene.h"

namespace scanlight {

/// The view that switch distances are for.
struct SCANLIGHT_API Screen {
  double fov = 60;
  int width = 1920;

  /// The size of the average pixel across the view, at a distance.
  double pixel_m(double distance_m) const;
};

/// The levels are given by one of max_deviation, distance, ratio and triangles, or else by `set`.
struct SCANLIGHT_API LodSettings : Screen {
  std::vector<double> max_deviation, distance, ratio, triangles;
  std::optional<int> zones;
  std::vector<std::string> set;
  bool lock_borders = false;
  bool separate = false;
};

struct SCANLIGHT_API ProxySettings : Screen {
  std::optional<int> screen_size;
  std::optional<double> distance;
  std::optional<int> texture_size;
};

struct SCANLIGHT_API ColliderSettings {
  std::optional<double> spacing;
  bool ground_only = false;
  double step_height = 0.3;
  int erosion = 0;
  std::optional<double> min_island;

  friend bool operator==(const ColliderSettings&, const ColliderSettings&) = default;
};

/// A node that has meshes, or a whole level.
struct LodPart {
  std::string name;
  std::uint64_t triangles = 0;
  double deviation_m = 0;        ///< No point of it is farther from the original, nor the other way round.
  double switch_distance_m = 0;  ///< From where on that is within a pixel.
};

struct LodLevel : LodPart {
  std::string set;
  int level = 0;                          ///< 0 is the original.
  std::filesystem::path file;             ///< Empty if it is not written.
  std::optional<double> max_deviation_m;  ///< As asked.
  int screen_size = 0,
      texture_size = 0;  ///< What it spans at its switch distance, and the texture that is enough there.
  std::vector<LodPart> parts;
};

struct LodReport {
  double diameter_m = 0;
  std::vector<LodLevel> levels;
  std::vector<std::string> notes;  ///< Among them, every level that was skipped.
};

/// Writes levels of a mesh file, with its node tree and materials, or of any other input that holds meshes.
SCANLIGHT_API LodReport write_lods(const std::filesystem::path& input, const std::filesystem::path& output,
                                   const LodSettings& settings, const LoadSettings& reading = {},
                                   const Resources& resources = {}, const Progress& progress = {});
/// The same for the objects of a scene, a node each.
SCANLIGHT_API LodReport write_lods(const Scene& scene, const std::filesystem::path& output, const LodSettings& settings,
                                   const Progress& progress = {});
SCANLIGHT_API std::string to_json(const LodReport& report);

struct ReducedMesh {
  Mesh mesh;
  double deviation_m = 0;
};

/// One level of one mesh.
SCANLIGHT_API ReducedMesh reduce(const Mesh& mesh, const LodSettings& settings, const Resources& resources = {},
                                 const Progress& progress = {});

/// As Asset(mesh), but without levels of detail, and so far quicker to make: for a mesh that changes every frame.
SCANLIGHT_API Asset full_detail_asset(const Mesh& mesh, const Resources& resources = {});

struct Proxy {
  Mesh mesh;  ///< In the scene's world.
  std::uint64_t source_triangles = 0;
  double diameter_m = 0, switch_distance_m = 0;
  int screen_size = 0, texture_size = 0;
};

/// Of all the scene's objects, which must be meshes.
SCANLIGHT_API Proxy make_proxy(const Scene& scene, const ProxySettings& settings, const Progress& progress = {});

struct Collider {
  Mesh mesh;  ///< In the scene's world.
  double spacing_m = 0;
};

/// Of the scene's points and splats. With default settings, assets that all hold a collider give those.
SCANLIGHT_API Collider make_collider(const Scene& scene, const ColliderSettings& settings = {},
                                     const Progress& progress = {});

/// As import_asset(), with a collider stored in the asset.
SCANLIGHT_API Asset import_with_collider(const Paths& inputs, const std::filesystem::path& output,
                                         const ColliderSettings& collider, const LoadSettings& settings = {},
                                         const Resources& resources = {}, const Progress& progress = {});

/// Writes GLB, or OBJ with its materials beside it. `up` is the mesh's axis, which GLB turns to y.
SCANLIGHT_API void save_mesh(const std::filesystem::path& path, const Mesh& mesh, Axis up);
/// Throws UsageError unless the name is that of a GLB or OBJ file, and not that of an input.
SCANLIGHT_API void check_mesh_name(const std::filesystem::path& path, const Paths& inputs = {});

}  // namespace scanlight

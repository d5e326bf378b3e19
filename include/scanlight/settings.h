// Every setting, under the name that the command line (with hyphens), the scene file and Python also use.
// docs/settings.md describes them, as does describe().
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scanlight/data.h"
#include "scanlight/error.h"

namespace scanlight {

enum class Device { automatic, cpu, cuda };
enum class PointMode { points, cones, solid };
enum class Colorize { colors, intensity, rainbow_intensity, rainbow_height, classes };
enum class Lighting { unlit, shadows, full };
enum class HiddenPoints { screen, prepass };
enum class PointNormals { imported, depth };
enum class Selection { frustum, distance };
enum class OccluderUse { automatic, on, off, unseen };
enum class Occluders { named, automatic };
enum class Projection { pinhole, orthographic, fisheye, equirectangular };
enum class ColorFormat { srgb8, linear, none };

/// A number of bytes; as text, such as 512M or 2G.
struct ByteSize {
  std::uint64_t bytes = 0;

  friend bool operator==(const ByteSize&, const ByteSize&) = default;
};

struct Sun {
  double azimuth = 135;   ///< A compass bearing in degrees.
  double elevation = 50;  ///< Degrees above the horizon.
  bool on = true;

  friend bool operator==(const Sun&, const Sun&) = default;
};

struct ClipBox {
  Double3 min{}, max{};

  friend bool operator==(const ClipBox&, const ClipBox&) = default;
};

struct Visibility {
  bool camera = true, shadow = true, lidar = true;
};

/// What the work may use.
struct SCANLIGHT_API Resources {
  Device device = Device::automatic;
  std::optional<int> threads;
  std::optional<ByteSize> memory;
};

/// How a file is read.
struct SCANLIGHT_API LoadSettings {
  std::optional<Axis> up;
  std::optional<std::string> units;
  std::optional<std::string> crs;
  std::optional<int> color_bits;
  std::optional<int> bin_fields;
  std::vector<std::string> exclude;
  std::optional<std::uint64_t> lod_limit;
  bool as_collider = false;
};

/// How objects look. An object's own value comes first, then the scene's, then the default for its data.
struct SCANLIGHT_API Look {
  std::optional<Lighting> lighting;
  std::optional<PointMode> points;
  std::optional<Colorize> colorize;
  std::optional<double> point_size;
  std::optional<double> point_size_m;
  std::optional<double> min_point_size;
  std::optional<double> point_scale;
  std::optional<double> shadow_point_size;
  std::optional<double> shadow_bias;
  std::optional<double> splat_scale;
  std::optional<double> splat_opacity;
  std::optional<int> max_sh_degree;
  std::optional<bool> mip_splatting;
  std::optional<double> kernel_size;
  std::optional<ClipBox> clip_box;
  std::optional<double> reveal;
  std::optional<Double3> reveal_center;
  std::optional<double> reveal_extent;

  friend bool operator==(const Look&, const Look&) = default;
};

/// How a scene is rendered.
struct SCANLIGHT_API Settings : Look {
  std::optional<Axis> up;
  double pixel_error = 1;
  std::optional<std::uint64_t> point_budget;
  std::optional<std::uint64_t> splat_budget;
  double min_size = 0;
  Selection selection = Selection::frustum;
  bool occlusion = true;
  Occluders occluders = Occluders::named;
  double occlusion_opacity = 1;
  int supersample = 1;
  std::optional<Double3> background;
  std::optional<std::string> environment;
  double clock = 0;
  Sun sun;
  std::optional<std::string> time;
  std::optional<std::array<double, 2>> location;
  double sky = 1;
  double overcast = 0;
  std::optional<double> fog;
  bool shadows = true;
  double shadow_texel = 3;
  int bounces = 0;
  double max_solid_angle = 0.03;
  std::optional<double> surfel_size;
  double occlusion_distance = 1;
  HiddenPoints hidden_points = HiddenPoints::screen;
  double hole_size = 1;
  std::optional<double> fill_below;
  int guard_band = 16;
  PointNormals point_normals = PointNormals::imported;
  int normal_smoothing = 0;
  bool sky_blend = false;
  bool show_levels = false;
  double range_error = 0;

  friend bool operator==(const Settings&, const Settings&) = default;
};

/// Where an object stands and how it looks.
struct SCANLIGHT_API ObjectSettings : Look {
  std::optional<Axis> up;
  Double3 position = {0, 0, 0};
  Double3 rotation = {0, 0, 0};
  Double3 scale = {1, 1, 1};
  int label = 0;
  Visibility visible_to;
  OccluderUse occluder = OccluderUse::automatic;
  double light_scale = 1;
  std::optional<double> pixel_error;
};

/// A picture to take. What is left out is chosen so that it frames the bulk of the scene.
struct SCANLIGHT_API Shot {
  std::optional<Double3> eye;
  std::optional<Double3> target;
  std::array<int, 2> size = {1920, 1080};
  Projection projection = Projection::pinhole;
  double fov = 60;
  std::optional<double> view_width;
  std::optional<double> near;
  std::optional<double> far;
  std::optional<double> fx, fy, cx, cy;
  std::vector<double> distortion;
  std::optional<std::string> calibration;
  double readout = 0;
};

struct SCANLIGHT_API SettingInfo {
  std::string name;
  std::string form;  ///< Such as "X,Y,Z" or "auto|cpu|cuda".
  std::string help;
  std::string value;     ///< As text; empty if unset.
  bool is_list = false;  ///< Its text has an item on each line.
};

/// The settings of a group, with their present values. Group is a struct of docs/settings.md.
template <class Group>
SCANLIGHT_API std::vector<SettingInfo> describe(const Group& group);

/// Sets one by name, from text as on the command line; empty text restores its default. Throws UsageError.
template <class Group>
SCANLIGHT_API void set(Group& group, std::string_view name, std::string_view text);

/// Throws UsageError if a value is out of range. Every function that takes a group does this.
template <class Group>
SCANLIGHT_API void check(const Group& group);

/// The name among `known`, which is not empty, that a mistyped one most likely means.
SCANLIGHT_API std::string nearest_name(std::string_view name, const std::vector<std::string>& known);

SCANLIGHT_API std::string_view to_string(Kind kind);
SCANLIGHT_API std::string_view to_string(Axis axis);

}  // namespace scanlight

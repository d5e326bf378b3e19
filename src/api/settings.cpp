// The one table of settings. The command line, the scene file, Python and docs/settings.md are all made from it.

#include "scanlight/settings.h"

#include <numeric>
#include <utility>

#include "api/setting_table.h"
#include "light/sun_position.h"
#include "scanlight/camera.h"

namespace scanlight {
namespace {

template <class G>
Table<G> with_look(Table<G> table) {
  table.insert(
      table.end(),
      {
          field<G>("lighting", &Look::lighting, "",
                   "With shadows, colours stay as captured but take shadows. Default: unlit for splats and coloured "
                   "points, full "
                   "for meshes and other points."),
          field<G>("points", &Look::points, "",
                   "Dots, cones that meet along straight borders, or a closed surface. Default: solid."),
          field<G>("colorize", &Look::colorize, "",
                   "What colours points. Default: colors, else intensity, else rainbow-height."),
          field<G>("point_size", &Look::point_size, "PX",
                   "A constant diameter for dots and cones. Default: about the gap to their neighbours, up to 12.",
                   {0, 128}),
          field<G>("point_size_m", &Look::point_size_m, "M", "One diameter in metres for every point, in any mode.",
                   {0, 1e6}),
          field<G>("min_point_size", &Look::min_point_size, "PX", "The least diameter of dots and cones. Default: 1.",
                   {0, 128}),
          field<G>("point_scale", &Look::point_scale, "FACTOR",
                   "Scales the size that each point got from its neighbours. Default: 1.", {0, 100}),
          field<G>("shadow_point_size", &Look::shadow_point_size, "FACTOR",
                   "Scales points where they cast shadows. Default: 1.25.", {0, 100}),
          field<G>("shadow_bias", &Look::shadow_bias, "RADII",
                   "How far the shadow of a point or splat starts behind it. Default: 0.5.", {0, 100}),
          field<G>("splat_scale", &Look::splat_scale, "FACTOR", "Scales each Gaussian about its centre. Default: 1.",
                   {0, 100}),
          field<G>("splat_opacity", &Look::splat_opacity, "FACTOR", "Scales each splat's opacity. Default: 1.", {0, 1}),
          field<G>("max_sh_degree", &Look::max_sh_degree, "N",
                   "The highest degree of splats' colour to use. Default: 3.", {0, 3}),
          field<G>("mip_splatting", &Look::mip_splatting, "on|off",
                   "Dims splats by as much as the filter widens them. Default: on if their file says antialiased."),
          field<G>("kernel_size", &Look::kernel_size, "PX2",
                   "The variance of the splats' filter, in square pixels. Default: 0.3.", {0.01, 100}),
          field<G>("clip_box", &Look::clip_box, "MIN,MAX",
                   "Cuts away what lies outside these corners: X,Y,Z twice, in metres. An object's own is in its "
                   "file's axes; the scene's is in the world's, and spares objects on trajectories."),
          field<G>("reveal", &Look::reveal, "SECONDS",
                   "Splats grow in, outwards from a centre, until the clock reaches this. Default: off.", {1e-9, 1e12}),
          field<G>("reveal_center", &Look::reveal_center, "X,Y,Z", "In their file's axes. Default: their middle."),
          field<G>("reveal_extent", &Look::reveal_extent, "M",
                   "How far the reveal travels; what is farther comes last. Default: to the edge of their bulk.",
                   {1e-9, 1e12}),
      });
  return table;
}

Table<Resources> make_table(const Resources& /*tag*/) {
  using G = Resources;
  return {
      field<G>("device", &G::device, "", "Where to render; auto takes a usable GPU, else the CPU."),
      field<G>("threads", &G::threads, "N", "The most threads to use. Default: one for each core.", {1, 65536}),
      field<G>("memory", &G::memory, "512M|8G|...",
               "The most memory for data, on the host and on the GPU alike. Default: half of each.", {16 << 20, 1e18}),
  };
}

Table<LoadSettings> make_table(const LoadSettings& /*tag*/) {
  using G = LoadSettings;
  Table<G> table{
      field<G>("up", &G::up, "", "States the files' up axis."),
      field<G>("units", &G::units, "m|mm|cm|km|in|ft|us-ft|METRES",
               "The files' length unit, in place of the one that they state or imply."),
      field<G>("crs", &G::crs, "CODE",
               "A projected coordinate system, such as EPSG:32610, to bring georeferenced points into."),
      field<G>("color_bits", &G::color_bits, "8|16", "The range of LAS colours. Default: 8 if no value is over 255."),
      field<G>("bin_fields", &G::bin_fields, "N", "Floats a point in a .bin file. Default: 5 for .pcd.bin, else 4.",
               {3, 64}),
      field<G>("exclude", &G::exclude, "NAME",
               "Leaves out the mesh nodes of this name, with their children. May be repeated."),
      field<G>(
          "lod_limit", &G::lod_limit, "COUNT",
          "A mesh with more triangles gets no levels of detail, and so loads sooner. Default: no limit, but 50k for "
          "a render command with no --pixel-error and no scene file."),
      field<G>("as_collider", &G::as_collider, "on|off", "Loads the collider that a .scan asset holds, in its place."),
  };
  row_of(table, "units").in_range = [](const G& g) { return !g.units || setting_text::metres_in(*g.units); };
  row_of(table, "color_bits").in_range = [](const G& g) { return g.color_bits.value_or(8) == 8 || g.color_bits == 16; };
  return table;
}

Table<Settings> make_table(const Settings& /*tag*/) {
  using G = Settings;
  Table<G> table = with_look<G>({
      field<G>("up", &G::up, "", "The scene's up axis. Default: z if an input states z, else the first input's."),
      field<G>("pixel_error", &G::pixel_error, "PX",
               "How far a level of detail may stray from the full data; 0 is full detail.", {0, 1e6}),
      field<G>("point_budget", &G::point_budget, "COUNT",
               "The most points to draw in a view, such as 5M. The pixel error rises until they fit.", {1, 1e18}),
      field<G>("splat_budget", &G::splat_budget, "COUNT", "The same for splats.", {1, 1e18}),
      field<G>("min_size", &G::min_size, "PX",
               "Parts that look smaller are not refined, and objects that look smaller are not drawn.", {0, 1e6}),
      field<G>("selection", &G::selection, "",
               "With distance, detail does not depend on where the camera looks, and what surrounds it is loaded too."),
      field<G>("occlusion", &G::occlusion, "on|off",
               "Whether what is hidden is left out. It changes the time of a frame, and never its result."),
      field<G>("occluders", &G::occluders, "",
               "Which meshes hide things before anything is drawn: those whose occluder is on or virtual, or all."),
      field<G>("occlusion_opacity", &G::occlusion_opacity, "SHARE",
               "A part of the picture counts as covered once occluders cover this much. Under 1, pictures may change.",
               {0.01, 1}),
      field<G>("supersample", &G::supersample, "N", "N x N samples a pixel, averaged as linear light.", {1, 16}),
      field<G>("background", &G::background, "R,G,B", "An sRGB colour from 0 to 1. Default: a sky.", {0, 1}),
      field<G>("environment", &G::environment, "FILE",
               "An equirectangular PNG, JPEG, WebP or EXR picture in place of the background; north is its middle."),
      field<G>("clock", &G::clock, "SECONDS", "The time that generators and reveals see."),
      field<G>("sun", &G::sun, "AZIMUTH,ELEVATION|none",
               "Where the sun stands, in degrees; the azimuth is a compass bearing.", {-90, 90}),
      field<G>("time", &G::time, "2026-06-21T14:30+02:00",
               "With location, places the sun by date and time, in place of sun."),
      field<G>("location", &G::location, "LATITUDE,LONGITUDE",
               "Where on Earth the scene is, in degrees north and east.", {-180, 180}),
      field<G>("sky", &G::sky, "STRENGTH", "The strength of the sky's light.", {0, 1e6}),
      field<G>("overcast", &G::overcast, "SHARE",
               "Cloud, from 0 to 1, which trades sunlight for a brighter, greyer sky.", {0, 1}),
      field<G>("fog", &G::fog, "M", "The visibility: the distance at which 2% of contrast is left. Default: no fog.",
               {1e-6, 1e12}),
      field<G>("shadows", &G::shadows, "on|off", "Whether the sun casts shadows."),
      field<G>("shadow_texel", &G::shadow_texel, "PX",
               "The most pixels that a texel of a shadow map spans. Less is sharper and slower.", {0.5, 64}),
      field<G>(
          "bounces", &G::bounces, "N",
          "How often light bounces. From 1 on, the sky and lamps cast shadows, emissive surfaces give light, mirrors "
          "reflect and blended materials are transparent.",
          {0, 64}),
      field<G>("max_solid_angle", &G::max_solid_angle, "SR",
               "Bounces: the most that one sample of a surfel's surroundings spans. Half of it takes about four times "
               "as long.",
               {0.001, 0.5}),
      field<G>(
          "surfel_size", &G::surfel_size, "M",
          "Bounces: one spacing for all surfels. Default: about 0.05, less in a small scene and more in a large one.",
          {1e-6, 1e6}),
      field<G>("occlusion_distance", &G::occlusion_distance, "M",
               "How near things must be to count in the output of ambient occlusion.", {1e-9, 1e12}),
      field<G>("hidden_points", &G::hidden_points, "",
               "Solid: with prepass only discs hide what is behind them; screen also closes the gaps among them."),
      field<G>("hole_size", &G::hole_size, "RADII",
               "Solid: the widest gap to fill, in radii of the discs around it; 0 fills none.", {0, 100}),
      field<G>("fill_below", &G::fill_below, "HEIGHT",
               "Solid: fills holes of any size in the ground below this height. Default: off."),
      field<G>("guard_band", &G::guard_band, "PX",
               "Solid: how far beyond the picture points are drawn, so that its edges fill as its middle does.",
               {0, 1024}),
      field<G>("point_normals", &G::point_normals, "",
               "Solid: whether normals come from the points or from the picture's depth."),
      field<G>("normal_smoothing", &G::normal_smoothing, "PX", "Solid: the distance over which normals are averaged.",
               {0, 31}),
      field<G>("sky_blend", &G::sky_blend, "on|off", "Softens outlines by blending them with the sky behind."),
      field<G>("show_levels", &G::show_levels, "on|off",
               "Colours everything by its level of detail: white for full detail, and a new hue as the error doubles."),
      field<G>("range_error", &G::range_error, "M",
               "Lidar: how far a level of detail may stray from the full data; 0 is full detail.", {0, 1e6}),
  });
  row_of(table, "time").in_range = [](const G& g) { return !g.time || days_since_j2000(*g.time); };
  row_of(table, "location").in_range = [](const G& g) {
    return within(g.location, {-180, 180}) && (!g.location || std::abs((*g.location)[0]) <= 90);
  };
  return table;
}

Table<ObjectSettings> make_table(const ObjectSettings& /*tag*/) {
  using G = ObjectSettings;
  Table<G> table = with_look<G>({
      field<G>("up", &G::up, "", "States the object's up axis, so that it is turned to match the scene's."),
      field<G>("position", &G::position, "X,Y,Z", "Where its origin stands, in metres."),
      field<G>("rotation", &G::rotation, "ROLL,PITCH,YAW", "Degrees about the scene's x, then y, then z."),
      field<G>("scale", &G::scale, "S|X,Y,Z", "Applied before the rotation; negative values mirror."),
      field<G>("label", &G::label, "N", "Its number in the output of labels.", {0, 65535}),
      field<G>("visible_to", &G::visible_to, "camera,shadow,lidar|none",
               "What sees it; shadow means that it casts one."),
      field<G>("occluder", &G::occluder, "",
               "Whether this mesh hides things before anything is drawn. A virtual one is not drawn itself."),
      field<G>("light_scale", &G::light_scale, "FACTOR", "Scales the lights in its file; 0 puts them out.", {0, 1e12}),
      field<G>("pixel_error", &G::pixel_error, "PX", "Its own, in place of the picture's.", {0, 1e6}),
  });
  row_of(table, "scale").parse = [](G& g, std::string_view text) {
    double uniform = 1;
    if (!text.empty() && !setting_text::parse(text, uniform)) return setting_text::parse(text, g.scale);
    g.scale.fill(uniform);
    return true;
  };
  return table;
}

Table<Shot> make_table(const Shot& /*tag*/) {
  using G = Shot;
  return {
      field<G>("eye", &G::eye, "X,Y,Z", "Where the camera stands. Default: where it sees the bulk of the scene."),
      field<G>("target", &G::target, "X,Y,Z", "What it looks at. Default: the middle of the scene."),
      field<G>("size", &G::size, "WxH", "The picture's size in pixels.", {1, Camera::kLargestSide}),
      field<G>("projection", &G::projection, "", "The kind of camera."),
      field<G>("fov", &G::fov, "DEG", "The horizontal field of view of a pinhole, up to 179, or of a fisheye.",
               {0.001, 360}),
      field<G>("view_width", &G::view_width, "M",
               "The metres that an orthographic picture spans. Default: the whole scene.", {1e-9, 1e12}),
      field<G>("near", &G::near, "M", "Nothing nearer is drawn. Default: 0.01, or less for a tiny scene.",
               {1e-9, 1e12}),
      field<G>("far", &G::far, "M", "Nothing farther is drawn. Default: no limit.", {1e-9, 1e12}),
      field<G>("fx", &G::fx, "PX", "The focal length, in place of fov.", {1e-9, 1e12}),
      field<G>("fy", &G::fy, "PX", "The vertical focal length. Default: fx.", {1e-9, 1e12}),
      field<G>("cx", &G::cx, "PX", "The principal point, from the left edge: OpenCV's plus 0.5. Default: the middle."),
      field<G>("cy", &G::cy, "PX", "The same, from the top edge."),
      field<G>("distortion", &G::distortion, "K1,K2,...",
               "As in OpenCV: k1,k2,p1,p2,k3,k4,k5,k6 for a pinhole, k1,k2,k3,k4 for a fisheye."),
      field<G>("calibration", &G::calibration, "FILE",
               "A ROS or OpenCV calibration in YAML, in place of size, projection, fov, fx to cy and distortion."),
      field<G>("readout", &G::readout, "S", "The time that a rolling shutter takes from top to bottom.", {0, 10}),
  };
}

Table<Light> make_table(const Light& /*tag*/) {
  using G = Light;
  Table<G> table{
      field<G>("type", &G::type, "", "The kind of lamp."),
      field<G>("position", &G::position, "X,Y,Z", "Where it stands."),
      field<G>("direction", &G::direction, "X,Y,Z", "The way that the light of a spot or a directional lamp goes."),
      field<G>("color", &G::color, "R,G,B", "Linear.", {0, 1}),
      field<G>("intensity", &G::intensity, "I",
               "At 3.14, a white surface that faces it from a metre away is just white.", {0, 1e12}),
      field<G>("range", &G::range, "M", "Where its light has faded to nothing. Default: no limit.", {1e-9, 1e12}),
      field<G>("inner_angle", &G::inner_angle, "DEG", "From a spot's axis to where it starts to fade.", {0, 90}),
      field<G>("outer_angle", &G::outer_angle, "DEG", "From a spot's axis to its edge.", {0, 90}),
  };
  row_of(table, "direction").in_range = [](const G& g) { return within(g.direction, {}) && g.direction != Double3{}; };
  return table;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (std::tolower(static_cast<unsigned char>(letter)) == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_name(std::string_view name, const std::vector<std::string>& known) {
  return std::ranges::min(known, {},
                          [&](const std::string& other) { return edit_distance(name.substr(0, 64), other); });
}

std::string_view to_string(Kind kind) { return name_of(kind); }
std::string_view to_string(Axis axis) { return name_of(axis); }
std::string_view to_string(Culler culler) { return name_of(culler); }

SL_SETTINGS_GROUP(Resources);
SL_SETTINGS_GROUP(LoadSettings);
SL_SETTINGS_GROUP(Settings);
SL_SETTINGS_GROUP(ObjectSettings);
SL_SETTINGS_GROUP(Shot);
SL_SETTINGS_GROUP(Light);

}  // namespace scanlight

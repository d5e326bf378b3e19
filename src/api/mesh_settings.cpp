// The settings of levels of detail, proxies and colliders.

#include "api/setting_table.h"
#include "scanlight/mesh_tools.h"

namespace scanlight {
namespace {

template <class G>
Table<G> with_screen(Table<G> table) {
  table.push_back(
      field<G>("fov", &Screen::fov, "DEG", "The horizontal field of view that distances are for.", {0.001, 360}));
  table.push_back(
      field<G>("width", &Screen::width, "PX", "The width of the screen that distances are for.", {1, 65536}));
  return table;
}

Field<LodSettings> levels(std::string name, std::vector<double> LodSettings::* member, std::string form,
                          std::string help, Limits limits) {
  constexpr std::size_t kMostLevels = 32;
  Field<LodSettings> row = field<LodSettings>(std::move(name), member, std::move(form), std::move(help), limits);
  row.in_range = [member, limits](const LodSettings& g) {
    return (g.*member).size() <= kMostLevels &&
           std::ranges::all_of(g.*member, [&](double x) { return within(x, limits); });
  };
  return row;
}

Table<LodSettings> make_table(const LodSettings& /*tag*/) {
  using G = LodSettings;
  return with_screen<G>({
      levels("max_deviation", &G::max_deviation, "M[,M...]",
             "For each level, how far it may be from the original, in both directions.", {1e-9, 1e12}),
      levels("distance", &G::distance, "M[,M...]", "For each level, from where on it must be within a pixel.",
             {1e-9, 1e12}),
      levels("ratio", &G::ratio, "R[,R...]", "For each level, the share of the triangles to keep.", {1e-9, 1}),
      levels("triangles", &G::triangles, "N[,N...]", "For each level, the most triangles to keep.", {1, 1e12}),
      field<G>("zones", &G::zones, "N", "Continues to this many levels, each twice as far or with half the triangles.",
               {1, 32}),
      field<G>("set", &G::set, "'NAME KEY=VALUE...'",
               "A chain in files of its own, with these settings over the others. May be repeated."),
      field<G>("lock_borders", &G::lock_borders, "on|off",
               "Keeps every vertex on an open border, so that tiles still meet."),
      field<G>("separate", &G::separate, "on|off", "Writes a file for each level, as is always done for OBJ."),
  });
}

Table<ProxySettings> make_table(const ProxySettings& /*tag*/) {
  using G = ProxySettings;
  return with_screen<G>({
      field<G>("screen_size", &G::screen_size, "PX", "The most pixels that it will span.", {4, 1200}),
      field<G>("distance", &G::distance, "M", "In place of screen_size: from where on it will be seen.", {1e-9, 1e12}),
      field<G>("texture_size", &G::texture_size, "PX",
               "The side of its textures. Default: the power of two at or above twice its size on the screen.",
               {16, 8192}),
  });
}

Table<ColliderSettings> make_table(const ColliderSettings& /*tag*/) {
  using G = ColliderSettings;
  return {
      field<G>("spacing", &G::spacing, "M",
               "The level of detail: smaller things merge, and smaller gaps close. Default: about that of the points.",
               {1e-6, 1e6}),
      field<G>("ground_only", &G::ground_only, "on|off", "One sheet over the ground, without what stands on it."),
      field<G>("step_height", &G::step_height, "M", "Ground only: what is raised by more than this is not ground.",
               {0, 1e6}),
      field<G>("erosion", &G::erosion, "N", "Trims this many spacings off open edges, and removes wires and twigs.",
               {0, 100}),
      field<G>("min_island", &G::min_island, "M2",
               "Removes separate pieces with less area. Default: 3 square spacings, but none on the ground.",
               {0, 1e12}),
  };
}

}  // namespace

SL_SETTINGS_GROUP(LodSettings);
SL_SETTINGS_GROUP(ProxySettings);
SL_SETTINGS_GROUP(ColliderSettings);

}  // namespace scanlight

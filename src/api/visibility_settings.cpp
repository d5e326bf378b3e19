// The tables of cells, portals and the bake of visible sets.

#include "api/visibility_settings.h"

#include "api/setting_table.h"

namespace scanlight {
namespace {

template <class G>
Table<G> zone_table() {
  return {
      field<G>("name", &G::name, "NAME", "By which a portal is opened and closed."),
      field<G>("min", &G::min, "X,Y,Z", "The low corner of its box, in the world."),
      field<G>("max", &G::max, "X,Y,Z", "The high corner."),
      field<G>("rotation", &G::rotation, "ROLL,PITCH,YAW", "Turns the box about its centre."),
  };
}

Table<RoomCell> make_table(const RoomCell& /*tag*/) { return zone_table<RoomCell>(); }

Table<Portal> make_table(const Portal& /*tag*/) {
  Table<Portal> table = zone_table<Portal>();
  table.push_back(field<Portal>("open", &Portal::open, "on|off", "Portals only: whether one can see through it."));
  return table;
}

Table<ViewCells> make_table(const ViewCells& /*tag*/) {
  using G = ViewCells;
  return {
      field<G>("view_region", &G::view_region, "MIN,MAX",
               "Where cameras will stand: X,Y,Z twice. Default: the bulk of the scene."),
      field<G>("cell_size", &G::cell_size, "M",
               "The side of a view cell. Smaller ones hide more. Default: what gives about 500 cells.", {1e-6, 1e9}),
      field<G>("cell_height", &G::cell_height, "M", "Default: the side, but at most 1, or an eighth of the region.",
               {1e-6, 1e9}),
  };
}

void check_box(const RoomCell& zone, std::string_view noun, int least_sides) {
  int sides = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (zone.min[axis] > zone.max[axis]) fail_usage("the {} {:?} has a min beyond its max.", noun, zone.name);
    sides += zone.min[axis] < zone.max[axis] ? 1 : 0;
  }
  if (sides < least_sides) fail_usage("the {} {:?} has no size. Give its corners as min and max.", noun, zone.name);
}

}  // namespace

SL_SETTINGS_GROUP(RoomCell);
SL_SETTINGS_GROUP(Portal);
SL_SETTINGS_GROUP(ViewCells);

void check_zone(const RoomCell& cell) { check(cell), check_box(cell, "cell", 3); }
void check_zone(const Portal& portal) { check(portal), check_box(portal, "portal", 2); }

}  // namespace scanlight

#include "server/scene_panel.h"

#include <algorithm>

#include "api/scene_writer.h"
#include "base/fail.h"
#include "math/axes.h"
#include "server/probes.h"

namespace scanlight::server {
namespace {

constexpr std::size_t kMostListed = 500;

template <class Group>
Json table_of() {
  Json rows = Json::array();
  for (const SettingInfo& row : describe(Group{}))
    rows.push_back({{"name", row.name}, {"form", row.form}, {"help", row.help}, {"usual", row.value}});
  return rows;
}

template <class Group>
Json values_of(const Group& group) {
  Json values = Json::object();
  for (const SettingInfo& setting : changed_settings(group)) values[setting.name] = setting.value;
  return values;
}

Json to_json(const Box3d& box_m) {
  return box_m.empty() ? Json() : Json{{"min", to_array(box_m.low)}, {"max", to_array(box_m.high)}};
}

/// Without its outliers.
Box3d bulk_m(const Object& object, Axis up) {
  const Affine3d world_from_asset = object.state().world_from_asset(up);
  Box3d box_m;
  for (const Vec3d& point_m : object.state().data().paged->info().outline_m) box_m.extend(world_from_asset * point_m);
  return box_m;
}

template <class Group>
Group edited(Group group, const Json& values) {
  for (const SettingInfo& row : describe(group)) {
    if (row.form == "FILE" && values.contains(row.name))
      fail_usage("{} names a file, and the viewer reads only those that it was started with.", row.name);
  }
  for (const auto& [name, text] : values.items()) set(group, name, text.template get<std::string>());
  return group;
}

}  // namespace

Message greeting(const Scene& scene) {
  std::vector<std::string> notes = scene.notes();
  notes.resize(min(notes.size(), kMostListed));
  return {{{"type", "greeting"},
           {"device", scene.device_name()},
           {"fov", scene.shot().projection == Projection::pinhole ? scene.shot().fov : Shot{}.fov},
           {"sceneTable", table_of<Settings>()},
           {"objectTable", table_of<ObjectSettings>()},
           {"lidars", lidar_names(scene)},
           {"notes", notes}}};
}

Message description(const Scene& scene) {
  const std::scoped_lock lock(*scene.state().mutex);
  const Axis up = scene.up();
  Json listed = Json::array();
  Box3d all_m;
  for (const Object& object : scene.state().objects) {
    const Box3d box_m = bulk_m(object, up);
    all_m.extend(box_m);
    if (listed.size() == kMostListed) continue;
    listed.push_back({{"id", object.state().serial},
                      {"name", object.asset().name()},
                      {"kind", to_string(object.state().data().paged->info().kind)},
                      {"count", object.asset().count()},
                      {"bounds", to_json(box_m)},
                      {"moves", object.trajectory().has_value()},
                      {"values", values_of(placed_settings(object).value_or(object.settings()))}});
  }
  const Mat3d level = frame_from_level(up);
  return {{{"type", "scene"},
           {"level", {{"east", to_array(level.x)}, {"north", to_array(level.y)}, {"up", to_array(level.z)}}},
           {"bounds", to_json(all_m)},
           {"values", values_of(scene.settings())},
           {"objects", listed},
           {"objectCount", scene.state().objects.size()}}};
}

Message home(const Scene& scene, const Json& request) {
  const Shot own = scene.shot(), lens = View::from(request.at("view")).shot;
  const PosedCamera view =
      scene.compose({.eye = own.eye, .target = own.target, .size = lens.size, .fov = lens.fov, .near = own.near});
  const Affine3d pose = to_affine(view.pose);
  return {{{"eye", to_array(pose.translation)},
           {"forward", to_array(pose.linear.z)},
           {"target", own.target ? Json(*own.target) : Json()},
           {"near", view.camera.near}}};
}

void edit(Scene& scene, const Json& request) {
  const std::scoped_lock lock(*scene.state().mutex);
  const Json& values = request.at("values");
  if (!request.contains("object")) return scene.set_settings(edited(scene.settings(), values));

  std::vector<Object>& objects = scene.state().objects;
  const auto object =
      std::ranges::find_if(objects, [&](const Object& o) { return request["object"] == o.state().serial; });
  if (object == objects.end()) fail_usage("that object is no longer in the scene.");
  const bool moves = values.contains("position") || values.contains("rotation") || values.contains("scale");
  if (!moves) return object->set_settings(edited(object->settings(), values));
  // A pose that was given as a matrix keeps the parts that are not edited.
  const std::optional<ObjectSettings> placed = placed_settings(*object);
  if (!placed) fail_usage("{}: its pose shears, so it has no position, rotation and scale.", object->asset().name());
  const ObjectSettings wanted = edited(*placed, values);
  object->set_settings(*placed);
  object->set_settings(wanted);
}

}  // namespace scanlight::server

// A scene keeps its World between frames, so that a frame costs nothing for the objects that did not change.

#include "api/sight.h"

namespace scanlight {

const std::vector<Object>& Scene::State::movers() {
  auto& [looks, found] = known_movers;
  if (std::exchange(looks, edits->looks) == edits->looks) return found;
  found.clear();
  std::ranges::copy_if(objects, std::back_inserter(found),
                       [](const Object& o) { return o.state().trajectory.has_value(); });
  return found;
}

void Scene::State::update_world(const Settings& with) {
  const Described last = described.value_or(Described{});
  // Live splats may have changed without a word.
  const bool looks_hold = described && last.edits.looks == edits->looks && last.settings == with &&
                          world.live.empty() && casters.live.empty();
  if (looks_hold && last.edits.moves == edits->moves) return;
  described.reset();
  // How the scene's box cuts an object depends on its pose.
  if (!looks_hold || with.clip_box) {
    describe_world(with, world);
    has_shadows = describe_casters(with, world, casters);
    world.sightlines = find_sightlines(*this, with);
    described = {with, *edits, up(with)};
    return;
  }
  for (World* const one : {&world, &casters}) {
    for (Instance& instance : one->instances) {
      const Object::State& object = objects[instance.object].state();
      if (object.moved_at > last.edits.moves) instance.world_from_asset = object.world_from_asset(last.up);
    }
    one->note_change(true);
  }
  describe_lights(world, last.up);
  if (world.sightlines || sight().sets_are_stale) world.sightlines = find_sightlines(*this, with);
  described = {with, *edits, last.up};
}

}  // namespace scanlight

// A scene's bounce light: made when a picture first needs it, and kept until something that it depends on changes.
#pragma once

#include "api/baked_file.h"
#include "api/scene_state.h"
#include "pipeline/light_cache.h"

namespace scanlight {

inline constexpr BakeFormat kLightFormat{"light", 1};

class Bleeding {
 public:
  struct Cached {
    std::shared_ptr<const bleed::Geometry> geometry;
    std::shared_ptr<LightCache> cache;
    std::optional<std::uint64_t> geometry_key, light_key;
    std::optional<std::uint64_t> revision;  ///< Of the world in which those were last compared.
    bool was_baked = false;
    bool can_trace_sun = false;  ///< Rays give all the shadows that the sun's maps would.
    int times_made = 0, times_lit = 0;

    /// What a stored file must match. The memory limit may have changed the surfels.
    std::uint64_t stored_key() const;
  };

  /// The scene's `world` is up to date for these. Null if nothing is lit.
  const Cached* light(Scene::State& scene, const Settings& settings, const Progress& progress = {});
  /// The same with every surface receiving, for ambient occlusion. Never null.
  const Cached* occlusion(Scene::State& scene, const Settings& settings);

  std::string note;  ///< Why a stored file was not used.

 private:
  const Cached* update(Cached& cached, Scene::State& scene, const Settings& settings, bool for_occlusion,
                       const Progress& progress);
  std::vector<bleed::StoredLight> stored_light(const std::filesystem::path& path, const Cached& cached);

  Cached light_, occlusion_;
};

Bleeding& bleeding_of(Scene::State& scene);

/// The objects that take part, as they stand now.
std::vector<bleed::Subject> subjects_of(const Scene::State& scene, const Settings& settings);

/// Brings the world and its light up to date for the scene's own settings, outside a frame. Throws UsageError if it has
/// no bounces or nothing lit.
const Bleeding::Cached& require_light(Scene::State& scene, const Progress& progress);

}  // namespace scanlight

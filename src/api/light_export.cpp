// Bounce light to files that other programs read.

#include <map>

#include "api/bleeding.h"
#include "api/export.h"
#include "base/fail.h"
#include "math/color.h"

namespace scanlight {
namespace {

Rgb8 to_srgb8(const Vec3f& linear) {
  return {to_byte(exact_srgb_from_linear(linear.x)), to_byte(exact_srgb_from_linear(linear.y)),
          to_byte(exact_srgb_from_linear(linear.z))};
}

/// Halves edges until none is longer than a limit, so that vertices can hold the light. Whether an edge is cut depends
/// on it alone, so no crack opens. A mesh that is shaded flat gets a vertex for each face that meets at a corner.
class Refiner {
 public:
  Mesh out;
  std::vector<bleed::Probe> probes;  ///< For each vertex, without its position.

  Refiner(const Mesh& mesh, double limit_m) : out{.material = mesh.material}, limit_m_(limit_m) {
    std::map<std::pair<std::uint32_t, int>, std::uint32_t> copies;
    for (std::array<std::uint32_t, 3> corners : mesh.triangles) {
      const auto at = [&](int k) { return to_vec(mesh.positions[corners[k]]); };
      face_ = cast<float>(normalize(cross(at(1) - at(0), at(2) - at(0))));
      if (face_ == Vec3f{}) continue;
      for (std::uint32_t& corner : corners) {
        const auto [entry, added] =
            copies.try_emplace({corner, mesh.normals.empty() ? pack_direction<5>(face_) : 0}, out.positions.size());
        if (added) add_between(mesh, corner, corner);
        corner = entry->second;
      }
      refine(corners);
    }
  }

 private:
  void add_between(const Mesh& from, std::uint32_t a, std::uint32_t b) {
    const auto add = [&](auto member) {
      if ((from.*member).empty()) return;
      auto mean = (from.*member)[a];
      for (std::size_t i = 0; i < mean.size(); ++i) mean[i] = (mean[i] + (from.*member)[b][i]) / 2;
      (out.*member).push_back(mean);
    };
    add(&Mesh::positions), add(&Mesh::normals), add(&Mesh::uvs), add(&Mesh::colors);
    if (!out.normals.empty()) out.normals.back() = to_array(normalize(to_vec(out.normals.back())));
    probes.push_back({.normal = out.normals.empty() ? face_ : to_vec(out.normals.back())});
  }

  void refine(std::array<std::uint32_t, 3> corners) {
    const auto at = [&](int k) { return to_vec(out.positions[corners[k % 3]]); };
    const Vec3d lengths_m{length(at(1) - at(0)), length(at(2) - at(1)), length(at(0) - at(2))};
    if (max_component(lengths_m) <= limit_m_) {
      for (int k = 0; k < 3; ++k)
        probes[corners[k]].nudge_m = cast<float>((at(k + 1) + at(k + 2) - at(k) * 2.0) * 0.01);
      return out.triangles.push_back(corners);
    }
    std::ranges::rotate(corners, corners.begin() + largest_axis(lengths_m));
    const auto [entry, added] = middles_.try_emplace(std::minmax(corners[0], corners[1]), out.positions.size());
    if (added) add_between(out, corners[0], corners[1]);
    refine({corners[0], entry->second, corners[2]});
    refine({entry->second, corners[1], corners[2]});
  }

  double limit_m_;
  Vec3f face_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles_;
};

std::vector<Vec3f> light_at(const Bleeding::Cached& cached, std::span<const Double3> positions,
                            std::vector<bleed::Probe> probes) {
  for (std::size_t i = 0; i < probes.size(); ++i)
    probes[i].point_m = cast<float>(to_vec(positions[i]) - cached.geometry->origin_m);
  return cached.cache->light_at(probes);
}

void light_points(const Bleeding::Cached& cached, Points& points, bool normals_have_a_side) {
  std::vector<bleed::Probe> probes(points.positions.size());
  for (std::size_t i = 0; i < probes.size(); ++i) probes[i].normal = to_vec(points.normals[i]);
  const std::vector<Vec3f> sides = light_at(cached, points.positions, std::move(probes));
  for (std::size_t i = 0; i < points.positions.size(); ++i) {
    const Vec3f &front = sides[2 * i], &back = sides[2 * i + 1];
    const auto [red, green, blue] = points.colors[i];
    const Vec3f albedo{linear_of_byte()[red], linear_of_byte()[green], linear_of_byte()[blue]};
    points.colors[i] =
        to_srgb8(albedo * (normals_have_a_side || bleed::brightness(front) >= bleed::brightness(back) ? front : back));
  }
}

void light_mesh(const Bleeding::Cached& cached, Mesh& mesh, double limit_m) {
  if (mesh.material.unlit) return;
  Refiner refined(mesh, limit_m);
  mesh = std::move(refined.out);
  const std::vector<Vec3f> sides = light_at(cached, mesh.positions, std::move(refined.probes));
  // Vertices have one colour. It is the front's, unless the mesh is inside out.
  std::array<double, bleed::kSides> sums{};
  for (std::size_t i = 0; i < sides.size(); ++i) sums[i % 2] += bleed::brightness(sides[i]);
  const int side = mesh.material.double_sided && sums[0] < 0.001 * sums[1] ? 1 : 0;

  Material& material = mesh.material;
  const Vec3f base{material.base_color[0], material.base_color[1], material.base_color[2]};
  const Vec3f emission = material.emission_texture.image ? Vec3f{} : to_vec(material.emission);
  mesh.colors.resize(mesh.positions.size(), {1, 1, 1, 1});
  for (std::size_t i = 0; i < mesh.colors.size(); ++i) {
    for (int k = 0; k < 3; ++k)
      mesh.colors[i][k] = min(fma(mesh.colors[i][k] * base[k], sides[2 * i + side][k], emission[k]), 1.0F);
  }
  material = {.name = material.name,
              .base_color = {1, 1, 1, material.base_color[3]},
              .alpha_mode = material.alpha_mode,
              .alpha_cutoff = material.alpha_cutoff,
              .double_sided = material.double_sided,
              .unlit = true,
              .base_color_texture = material.base_color_texture};
}

}  // namespace

std::vector<std::string> Scene::export_lit(const std::filesystem::path& path, const Progress& progress) const {
  check_export_name(path);
  const std::scoped_lock lock(*state_->mutex);
  check_not_an_input(*state_, path);
  const Bleeding::Cached& cached = require_light(*state_, progress);
  std::vector<Instance> instances;
  for (const bleed::Subject& subject : subjects_of(*state_, state_->settings)) {
    if (subject.is_lit() && subject.seen) instances.push_back(subject.instance);
  }
  const bleed::Geometry& geometry = *cached.geometry;
  double area_m2 = 0;
  for (const int index : geometry.receivers) area_m2 += geometry.surfels[index].area_m2;
  const double limit_m =
      geometry.receivers.empty() ? kInfinity : 2 * std::sqrt(area_m2 / static_cast<double>(geometry.receivers.size()));
  const Repaint repaint{[&](Points& points, bool sided) { light_points(cached, points, sided); },
                        [&](Mesh& mesh) { light_mesh(cached, mesh, limit_m); }};
  std::vector<std::string> notes = export_instances(*state_, instances, path, progress, &repaint);
  if (instances.size() < state_->objects.size()) notes.emplace_back("Objects that take no light were left out.");
  return notes;
}

void Scene::export_surfels(const std::filesystem::path& path, const Progress& progress) const {
  if (lower_extension(path) != ".ply") fail_usage("{}: the name for surfels must end in .ply.", path.string());
  const std::scoped_lock lock(*state_->mutex);
  check_not_an_input(*state_, path);
  const Bleeding::Cached& cached = require_light(*state_, progress);
  const std::vector<Vec3f> radiances = state_->arena.execute([&] { return cached.cache->radiances(); });
  const std::vector<bleed::Surfel>& surfels = cached.geometry->surfels;

  std::string text = fmt::format(
      "ply\nformat binary_little_endian 1.0\ncomment Surfels. The normal is of the brighter side.\nelement vertex {}\n",
      surfels.size());
  const auto declare = [&](std::string_view type, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) text += fmt::format("property {} {}\n", type, name);
  };
  declare("double", {"x", "y", "z"}), declare("float", {"nx", "ny", "nz"}), declare("uchar", {"red", "green", "blue"});
  declare("float", {"radius", "area", "front_r", "front_g", "front_b", "back_r", "back_g", "back_b"});
  text += "end_header\n";
  OutputFile file(path);
  for (std::size_t i = 0; i < surfels.size(); ++i) {
    const bleed::Surfel& surfel = surfels[i];
    const bool turned = bleed::brightness(radiances[2 * i + 1]) > bleed::brightness(radiances[2 * i]);
    const Vec3f &front = radiances[2 * i + (turned ? 1 : 0)], &back = radiances[2 * i + (turned ? 0 : 1)];
    const auto append = [&](const auto&... values) {
      (text.append(as_text(std::as_bytes(std::span(&values, 1)))), ...);
    };
    append(cached.geometry->origin_m + cast<double>(surfel.position_m), turned ? -surfel.normal : surfel.normal,
           to_srgb8(front), surfel.radius_m, surfel.area_m2, front, back);
    if (text.size() > 1 << 20) file.append(std::exchange(text, {}));
  }
  file.append(text);
  file.commit();
}

}  // namespace scanlight

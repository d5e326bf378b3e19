#include "api/unpack.h"

#include <cstring>
#include <map>

#include "format/material_table.h"
#include "format/mesh_planes.h"
#include "format/point_planes.h"
#include "format/splat_planes.h"
#include "io/meshes/model_tools.h"
#include "math/color.h"
#include "math/ellipsoid.h"

namespace scanlight {
namespace {

/// Calls visit(cluster, its words).
template <class Visit>
void for_each_cluster(const PagedAsset& asset, std::uint32_t index, const Visit& visit) {
  const std::shared_ptr<const Page> page = asset.read(index);
  for (const Cluster& cluster : std::span(clusters_of(page->data()), asset.pages()[index].cluster_count)) {
    visit(cluster, page->data() + cluster.first_word);
  }
}

Double3 position_of(const PagedAsset& asset, const Cluster& cluster, const PositionPlanes<const Word>& planes,
                    int index) {
  return to_array(asset.info().grid.position_m(cluster.origin + cast<std::int64_t>(planes.offset(index))));
}

std::uint8_t byte_of(Word word, int index) { return static_cast<std::uint8_t>(word >> (8 * index)); }

/// As stored, so that equal vertices have equal bytes.
struct Corner {
  Double3 position;
  Float2 uv;
  Word normal, color;
};

class MaterialUnpacker {
 public:
  explicit MaterialUnpacker(const Page& table) : table_(table) {}

  Material material(int index) {
    const MaterialRecord& record = material_at(table_.data(), index);
    return {.base_color = {record.base_color.x, record.base_color.y, record.base_color.z, record.alpha},
            .emission = to_array(record.emission),
            .metallic = record.metallic,
            .roughness = record.roughness,
            .alpha_mode = record.alpha_mode,
            .alpha_cutoff = record.alpha_cutoff,
            .double_sided = record.double_sided != 0,
            .unlit = record.unlit != 0,
            .base_color_texture = texture(record.base_color_texture),
            .emission_texture = texture(record.emission_texture),
            .metallic_roughness_texture = texture(record.metallic_roughness_texture),
            .normal_texture = texture(record.normal_texture),
            .normal_scale = record.normal_scale};
  }

 private:
  Texture texture(const TextureRecord& record) {
    if (!record.present()) return {};
    std::shared_ptr<const Image>& image = images_[record.first_word[0]];
    if (!image) {
      const auto* first = reinterpret_cast<const std::uint8_t*>(&table_[record.first_word[0]]);
      image = std::make_shared<const Image>(record.width, record.height,
                                            std::vector(first, first + std::int64_t{4} * record.width * record.height));
    }
    return {image, record.wrap_u, record.wrap_v};
  }

  const Page& table_;
  std::map<int, std::shared_ptr<const Image>> images_;
};

Mesh make_mesh(const std::vector<Corner>& corners, int attributes, Material material) {
  Mesh mesh{.material = std::move(material)};
  for (const Corner& corner : io::weld(corners, mesh.triangles)) {
    mesh.positions.push_back(corner.position);
    if ((attributes & has_uvs) != 0) mesh.uvs.push_back(corner.uv);
    if ((attributes & has_vertex_normals) != 0) {
      mesh.normals.push_back(
          to_array(normalize(unpack_direction<MeshPlanes<Word>::kNormalBits>(static_cast<int>(corner.normal)))));
    }
    if ((attributes & has_vertex_colors) != 0) {
      const auto linear = [&](int channel) { return linear_of_byte()[byte_of(corner.color, channel)]; };
      mesh.colors.push_back({linear(0), linear(1), linear(2), static_cast<float>(byte_of(corner.color, 3)) / 255});
    }
  }
  return mesh;
}

}  // namespace

Points unpack_points(const PagedAsset& asset, std::uint32_t page, std::uint16_t attributes) {
  Points points;
  for_each_cluster(asset, page, [&](const Cluster& cluster, const Word* words) {
    const PointPlanes planes(cluster, words);
    for (int i = 0; i < cluster.count; ++i) {
      const Word color = planes.colors()[i];
      points.positions.push_back(position_of(asset, cluster, planes, i));
      if ((attributes & has_colors) != 0)
        points.colors.push_back({byte_of(color, 0), byte_of(color, 1), byte_of(color, 2)});
      if ((attributes & has_classes) != 0) points.classes.push_back(byte_of(color, 3));
      if ((attributes & has_intensities) != 0) points.intensities.push_back(planes.intensity(i));
      if ((attributes & has_normals) != 0)
        points.normals.push_back(to_array(normalize(planes.normal(fetch(planes.discs(), i)))));
    }
  });
  return points;
}

Splats unpack_splats(const PagedAsset& asset, std::uint32_t page, int sh_degree) {
  Splats splats{.sh_degree = sh_degree, .antialiased = (asset.info().attributes & is_antialiased) != 0};
  for_each_cluster(asset, page, [&](const Cluster& cluster, const Word* words) {
    const SplatPlanes planes(cluster, words);
    for (int i = 0; i < cluster.count; ++i) {
      if (planes.float_positions && planes.opacity(i) == 0) continue;  // A live row that is unused or invalid.
      const Ellipsoid shape = ellipsoid_of(cast<double>(planes.shape(i)) * double{cluster.unit_m});
      splats.positions.push_back(planes.float_positions ? to_array(cast<double>(planes.position(i)))
                                                        : position_of(asset, cluster, planes, i));
      splats.scales.push_back(shape.scales);
      splats.rotations.push_back(shape.rotation);
      splats.opacities.push_back(planes.opacity(i));
      splats.sh.push_back(to_array((planes.base_color(i) - Vec3f{0.5F, 0.5F, 0.5F}) / kShConstant));
      for (int k = 1; k < sh_coefficient_count(sh_degree); ++k)
        splats.sh.push_back(to_array(planes.sh_coefficient(i, k)));
    }
  });
  return splats;
}

std::vector<Mesh> unpack_meshes(const PagedAsset& asset) {
  std::map<std::pair<int, int>, std::vector<Corner>> parts;
  for (std::uint32_t page = 0; page < asset.pages().size() && is_full_detail(asset.pages()[page]); ++page) {
    for_each_cluster(asset, page, [&](const Cluster& cluster, const Word* words) {
      const MeshPlanes planes(cluster, words);
      std::vector<Corner>& corners = parts[{cluster.material, cluster.attributes}];
      for (int i = 0; i < 3 * cluster.count; ++i) {
        const int vertex = planes.corners(i / 3)[i % 3];
        const Vec2f uv = planes.has(has_uvs) ? planes.uv(vertex) : Vec2f{};
        corners.push_back({position_of(asset, cluster, planes, vertex),
                           {uv.x, uv.y},
                           planes.has(has_vertex_normals) ? planes.normals()[vertex] : 0,
                           planes.has(has_vertex_colors) ? planes.colors()[vertex] : 0});
      }
    });
  }
  MaterialUnpacker materials(*asset.materials());
  std::vector<Mesh> meshes;
  meshes.reserve(parts.size());
  for (const auto& [key, corners] : parts)
    meshes.push_back(make_mesh(corners, key.second, materials.material(key.first)));
  return meshes;
}

io::Model unpack_model(std::span<const Instance> instances) {
  io::Model model;
  std::map<const PagedAsset*, std::vector<int>> meshes_of;
  for (const Instance& instance : instances) {
    const auto [entry, added] = meshes_of.try_emplace(instance.asset.get());
    for (Mesh& mesh : added ? unpack_meshes(*instance.asset) : std::vector<Mesh>()) {
      entry->second.push_back(static_cast<int>(model.meshes.size()));
      model.meshes.push_back(std::move(mesh));
    }
    model.nodes.push_back({.parent_from_node = instance.world_from_asset, .meshes = entry->second});
  }
  return model;
}

}  // namespace scanlight

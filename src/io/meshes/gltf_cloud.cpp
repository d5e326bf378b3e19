// Point primitives as points.
#include "io/meshes/gltf_content.h"
#include "io/meshes/gltf_material.h"
#include "io/meshes/gltf_primitive.h"
#include "io/meshes/model_tools.h"
#include "math/color.h"

namespace scanlight::io::gltf {
namespace {

template <class T>
std::vector<T> read_whole_numbers(Primitive& primitive, const std::string& attribute, Selection vertices) {
  std::vector<T> values;
  for (const auto& [value] : primitive.read<double, 1>(attribute, vertices)) {
    values.push_back(static_cast<T>(clamp(value, 0, std::numeric_limits<T>::max())));
  }
  return values;
}

Points read_points(Primitive& primitive, Selection vertices) {
  Points points;
  points.positions = primitive.read<double, 3>("POSITION", vertices);
  points.normals = primitive.read<float, 3>(primitive.has("NORMAL") ? "NORMAL" : "_NORMAL", vertices);
  points.intensities = read_whole_numbers<std::uint16_t>(primitive, "_INTENSITY", vertices);
  points.classes = read_whole_numbers<std::uint8_t>(primitive, "_CLASSIFICATION", vertices);
  const Float4 tint = base_color_of(primitive.field()["material"]);
  std::vector<Float4> colors = primitive.read<float, 4>("COLOR_0", vertices, 3);
  if (colors.empty() && tint != Float4{1, 1, 1, 1}) colors.assign(vertices.size(), {1, 1, 1, 1});
  points.colors.resize(colors.size());
  for (std::size_t i = 0; i < colors.size(); ++i) {
    for (int c = 0; c < 3; ++c) points.colors[i][c] = to_byte(exact_srgb_from_linear(colors[i][c] * tint[c]));
  }
  return points;
}

void transform_points(Points& points, const Affine3d& new_from_old) {
  const Mat3d for_normals = normal_matrix(new_from_old.linear);
  for (Double3& position : points.positions) position = to_array(new_from_old * to_vec(position));
  for (Float3& normal : points.normals) normal = to_floats(normalize(for_normals * to_doubles(normal)));
}

}  // namespace

void read_cloud(Document& document, const Scene& scene, std::uint64_t count, FileFacts& facts, Sink& sink) {
  const Affine3d metres_from_units{diagonal(to_vec(facts.georeference.metres_per_unit)), {}};
  double delivered = 0;
  for (const Placement& placement : scene.placements) {
    for (const Field& field : primitives_of(placement.mesh, facts.kind)) {
      Primitive primitive(document, field, placement.morph_weights());
      for (std::size_t first = 0; first < primitive.index_count(); first += kBatchPoints) {
        const Points batch =
            read_points(primitive, primitive.indices(first, min(kBatchPoints, primitive.index_count() - first)));
        for (const int instance : placement.instances) {
          Points placed = batch;
          transform_points(placed, metres_from_units * scene.world_from_node[instance]);
          sink.add(std::move(placed));
          sink.progress((delivered += batch.positions.size()) / count);
        }
      }
    }
  }
}

}  // namespace scanlight::io::gltf

// Point primitives as points or as splats (KHR_gaussian_splatting).
#include "io/meshes/gltf_content.h"
#include "io/meshes/gltf_material.h"
#include "io/meshes/gltf_primitive.h"
#include "io/meshes/model_tools.h"
#include "io/splats/batch.h"
#include "io/splats/encodings.h"
#include "io/splats/spz.h"
#include "io/splats/transform.h"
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

/// Drafts of the extension named an attribute with a leading underscore.
std::string require_splat_attribute(const Primitive& primitive, std::string_view name) {
  for (const std::string& spelling : {splat_attribute(name), fmt::format("_{}", name)}) {
    if (primitive.has(spelling)) return spelling;
  }
  primitive.field().fail("lacks the attribute {}", splat_attribute(name));
}

/// Drafts kept the constant colour and the opacity in COLOR_0.
Splats read_splats(Primitive& primitive, Selection vertices) {
  int degree = 0;
  while (degree < kMaxShDegree && primitive.has(sh_attribute(sh_coefficient_count(degree)))) ++degree;
  const auto positions = primitive.read<double, 3>("POSITION", vertices);
  const auto scales = primitive.read<float, 3>(require_splat_attribute(primitive, "SCALE"), vertices);
  const auto rotations = primitive.read<float, 4>(require_splat_attribute(primitive, "ROTATION"), vertices);
  const auto opacities = primitive.read<float, 1>(splat_attribute("OPACITY"), vertices);
  const auto colors = primitive.read<float, 4>("COLOR_0", vertices, 3);
  std::vector<std::vector<Float3>> sh;
  for (int k = 0; k < sh_coefficient_count(degree); ++k) {
    sh.push_back(primitive.read<float, 3>(sh_attribute(k), vertices));
    if (sh[k].empty() && (k > 0 || colors.empty())) primitive.field().fail("lacks the attribute {}", sh_attribute(k));
  }
  if (opacities.empty() && colors.empty()) primitive.field().fail("lacks the attribute {}", splat_attribute("OPACITY"));
  if (std::ranges::any_of(scales, [](const Float3& scale) { return std::ranges::min(scale) < 0; })) {
    primitive.field().fail("has negative scales, which are perhaps the logarithms of an early draft of {}", kSplatting);
  }

  return make_splats(vertices.size(), {degree}, [&](std::size_t i, const SplatRef& splat) {
    splat.position = positions[i];
    splat.scale = scales[i];
    splat.rotation = {rotations[i][3], rotations[i][0], rotations[i][1], rotations[i][2]};
    splat.opacity = opacities.empty() ? colors[i][3] : opacities[i][0];
    if (sh[0].empty())
      splat.sh[0] = {sh_from_color(colors[i][0]), sh_from_color(colors[i][1]), sh_from_color(colors[i][2])};
    for (std::size_t k = sh[0].empty() ? 1 : 0; k < sh.size(); ++k) splat.sh[k] = sh[k][i];
  });
}

/// Exact for the constant colour. The view-dependent part is scaled by the slope of the curve there.
void encode_as_srgb(Splats& splats) {
  constexpr double kStep = 0.01;
  for_each_splat(splats, [](std::size_t, const SplatRef& splat) {
    for (int c = 0; c < 3; ++c) {
      const double linear = max(0.5 + kShConstant * splat.sh[0][c], 0.0), encoded = exact_srgb_from_linear(linear);
      const double slope = (exact_srgb_from_linear(linear + kStep) - encoded) / kStep;
      splat.sh[0][c] = sh_from_color(encoded);
      for (Float3& coefficient : splat.sh.subspan(1)) coefficient[c] *= slope;
    }
  });
}

class CloudReader {
 public:
  CloudReader(Document& document, const Scene& scene, std::uint64_t total, const FileFacts& facts, Sink& sink)
      : document_(document), scene_(scene), total_(total), facts_(facts), sink_(sink) {}

  void read(const Placement& placement, const Field& field) {
    const Field splatting = field.extension(kSplatting);
    const bool is_linear = splatting["colorSpace"].text("") == "lin_rec709_display";
    met_linear_colors_ |= is_linear;
    const auto deliver_splats = [&](Splats splats) {
      if (is_linear) encode_as_srgb(splats);
      deliver(splats, placement, transform_splats);
    };
    if (const Field spz = splatting.extension("KHR_gaussian_splatting_compression_spz_2")) {
      return deliver_splats(decode_spz(document_.view(spz["bufferView"]).read(), document_.path()));
    }
    Primitive primitive(document_, field, placement.morph_weights());
    for_each_batch(primitive.index_count(), [&](std::size_t first, std::size_t count) {
      const std::vector<std::uint32_t> vertices = primitive.indices(first, count);
      if (splatting) return deliver_splats(read_splats(primitive, vertices));
      deliver(read_points(primitive, vertices), placement, transform_points);
    });
  }

  bool met_linear_colors() const { return met_linear_colors_; }

 private:
  template <class Batch>
  void deliver(const Batch& batch, const Placement& placement, void (*transform)(Batch&, const Affine3d&)) {
    const Affine3d metres_from_units{diagonal(to_vec(facts_.georeference.metres_per_unit)), {}};
    for (const int instance : placement.instances) {
      const Affine3d world_from_mesh = metres_from_units * scene_.world_from_node[instance];
      if (!std::isnormal(determinant(world_from_mesh.linear))) placement.node.fail("has a scale of zero");
      Batch placed = batch;
      transform(placed, world_from_mesh);
      sink_.add(std::move(placed));
      delivered_ += batch.positions.size();
      sink_.progress(min(static_cast<double>(delivered_) / total_, 1.0));
    }
  }

  Document& document_;
  const Scene& scene_;
  std::uint64_t total_;
  const FileFacts& facts_;
  Sink& sink_;
  std::uint64_t delivered_ = 0;
  bool met_linear_colors_ = false;
};

}  // namespace

void read_cloud(Document& document, const Scene& scene, std::uint64_t count, FileFacts& facts, Sink& sink) {
  CloudReader reader(document, scene, count, facts, sink);
  for (const Placement& placement : scene.placements) {
    for (const Field& primitive : primitives_of(placement.mesh, facts.kind)) reader.read(placement, primitive);
  }
  if (reader.met_linear_colors()) {
    facts.notes.emplace_back(
        "The splats were trained in linear light; their colours were converted to sRGB, so they blend a little "
        "differently.");
  }
}

}  // namespace scanlight::io::gltf

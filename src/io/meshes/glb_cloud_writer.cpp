// Points and splats as one primitive whose attributes are columns of floats, filled a batch at a time.
#include "base/fail.h"
#include "io/meshes/glb_builder.h"
#include "io/meshes/glb_writer.h"
#include "io/meshes/model_tools.h"
#include "math/color.h"
#include "math/sh.h"

namespace scanlight::io {
namespace gltf {
namespace {

/// The JSON comes first but holds the exact bounds, which are known last. This is ample for 21 attributes.
constexpr std::size_t kHeadBytes = 8192;
constexpr double kNotableRoundingM = 1e-4;

class CloudFile {
 public:
  /// Each attribute other than the position has a name and a number of floats.
  CloudFile(const std::filesystem::path& path, const WritePlan& plan, const std::map<std::string, int>& attributes)
      : plan_(plan), origin_(origin_for(plan.bounds_m)), glb_(path), file_(path) {
    if (plan.count == 0) fail_in(path, "would be empty: there is nothing to write.");
    add_column("POSITION", 3);
    for (const auto& [name, width] : attributes) add_column(name, width);
  }

  GlbBuilder& glb() { return glb_; }
  Json& primitive() { return primitive_; }

  /// Moves on to the next batch.
  void start(const std::vector<Double3>& positions) {
    first_ += std::exchange(count_, positions.size());
    if (first_ + count_ > plan_.count) fail_usage("{} is given more records than planned.", file_.path().string());
    fill("POSITION", [&](std::size_t i) {
      const Vec3d exact = to_vec(positions[i]) - origin_;
      const Float3 stored = to_floats(exact);
      bounds_.extend(to_vec(stored));
      rounding_m_ = max(max_component(abs(to_doubles(stored) - exact)), rounding_m_);
      return stored;
    });
  }

  /// Writes `value(i)` for each record of the batch, if the file has the attribute.
  template <class Value>
  void fill(const std::string& attribute, const Value& value) {
    const auto column = offsets_.find(attribute);
    if (column == offsets_.end()) return;
    std::vector<decltype(value(0))> values(count_);
    for (std::size_t i = 0; i < count_; ++i) values[i] = value(i);
    file_.write(column->second + first_ * sizeof values[0], std::as_bytes(std::span(values)));
  }

  std::vector<std::string> finish() {
    if (first_ + count_ < plan_.count) fail_usage("{} is given fewer records than planned.", file_.path().string());
    glb_.set_bounds(primitive_["attributes"]["POSITION"], bounds_);
    const std::size_t mesh = glb_.add("meshes", {{"primitives", Json::array({primitive_})}});
    glb_.set_scene({glb_.add("nodes", {{"mesh", mesh}, {"translation", to_array(origin_)}})}, plan_.up);
    file_.write(0, glb_.head(kHeadBytes));
    file_.commit();

    std::vector<std::string> notes;
    if (rounding_m_ > kNotableRoundingM) {
      notes.push_back(fmt::format("GLB stores float32, which moved positions by up to {:.2g} m.", rounding_m_));
    }
    if (!plan_.georeference.crs_wkt.empty()) notes.emplace_back("GLB does not keep the coordinate system.");
    if (plan_.antialiased) notes.emplace_back("GLB does not keep the antialiased flag.");
    return notes;
  }

 private:
  void add_column(const std::string& name, int width) {
    offsets_[name] = kHeadBytes + glb_.binary_bytes();
    primitive_["attributes"][name] =
        glb_.add_accessor(Component::float32, width, plan_.count, GlbBuilder::Target::vertices);
  }

  WritePlan plan_;
  Vec3d origin_;
  GlbBuilder glb_;
  OutputFile file_;
  Json primitive_ = {{"mode", Mode::points}};
  std::map<std::string, std::uint64_t> offsets_;
  std::uint64_t first_ = 0, count_ = 0;  ///< Of the current batch.
  Box<float> bounds_;
  double rounding_m_ = 0;
};

class PointWriter final : public Writer<Points> {
 public:
  PointWriter(const std::filesystem::path& path, const WritePlan& plan) : file_(path, plan, attributes_for(plan)) {
    for (int i = 0; i < 256; ++i) linear_from_byte_[i] = static_cast<float>(exact_linear_from_srgb(i / 255.0));
    // Coloured points hold their light already. Without a material, viewers would shade them as metal.
    Json material = {{"pbrMetallicRoughness", {{"metallicFactor", 0}}}};
    if (plan.has_colors) file_.glb().extend(material, "KHR_materials_unlit", Json::object());
    file_.primitive()["material"] = file_.glb().add("materials", material);
  }

  void add(const Points& batch) override {
    file_.start(batch.positions);
    file_.fill("COLOR_0", [&](std::size_t i) {
      const auto [red, green, blue] = batch.colors[i];
      return Float3{linear_from_byte_[red], linear_from_byte_[green], linear_from_byte_[blue]};
    });
    file_.fill("NORMAL", [&](std::size_t i) {
      const Vec3d normal = to_doubles(batch.normals[i]);
      if (has_direction(normal)) return to_floats(normalize(normal));
      has_unknown_normals_ = true;
      return Float3{};
    });
    file_.fill("_INTENSITY", [&](std::size_t i) { return static_cast<float>(batch.intensities[i]); });
    file_.fill("_CLASSIFICATION", [&](std::size_t i) { return static_cast<float>(batch.classes[i]); });
  }

  std::vector<std::string> finish() override {
    // Every NORMAL must have unit length, but an application's own attribute may hold anything.
    if (Json& attributes = file_.primitive()["attributes"]; has_unknown_normals_) {
      attributes["_NORMAL"] = attributes["NORMAL"];
      attributes.erase("NORMAL");
    }
    return file_.finish();
  }

 private:
  static std::map<std::string, int> attributes_for(const WritePlan& plan) {
    std::map<std::string, int> attributes;
    if (plan.has_colors) attributes["COLOR_0"] = 3;
    if (plan.has_normals) attributes["NORMAL"] = 3;
    if (plan.has_intensities) attributes["_INTENSITY"] = 1;
    if (plan.has_classes) attributes["_CLASSIFICATION"] = 1;
    return attributes;
  }

  CloudFile file_;
  std::array<float, 256> linear_from_byte_{};
  bool has_unknown_normals_ = false;
};

class SplatWriter final : public Writer<Splats> {
 public:
  SplatWriter(const std::filesystem::path& path, const WritePlan& plan) : file_(path, plan, attributes_for(plan)) {
    file_.glb().extend(file_.primitive(), kSplatting, {{"kernel", "ellipse"}, {"colorSpace", "srgb_rec709_display"}});
  }

  void add(const Splats& batch) override {
    const int sh_count = sh_coefficient_count(batch.sh_degree);
    file_.start(batch.positions);
    file_.fill(splat_attribute("SCALE"), [&](std::size_t i) { return batch.scales[i]; });
    file_.fill(splat_attribute("OPACITY"), [&](std::size_t i) { return batch.opacities[i]; });
    file_.fill(splat_attribute("ROTATION"), [&](std::size_t i) {
      const auto [w, x, y, z] = batch.rotations[i];
      const float norm = std::hypot(w, std::hypot(x, y, z));
      return Float4{x / norm, y / norm, z / norm, w / norm};
    });
    for (int k = 0; k < sh_count; ++k)
      file_.fill(sh_attribute(k), [&](std::size_t i) { return batch.sh[i * sh_count + k]; });
    // For viewers that know only points.
    file_.fill("COLOR_0", [&](std::size_t i) {
      Float4 color = {0, 0, 0, batch.opacities[i]};
      for (int c = 0; c < 3; ++c) color[c] = exact_linear_from_srgb(0.5 + kShConstant * batch.sh[i * sh_count][c]);
      return clamp_to_unit(color);
    });
  }

  std::vector<std::string> finish() override { return file_.finish(); }

 private:
  static std::map<std::string, int> attributes_for(const WritePlan& plan) {
    std::map<std::string, int> attributes = {{"COLOR_0", 4},
                                             {splat_attribute("SCALE"), 3},
                                             {splat_attribute("OPACITY"), 1},
                                             {splat_attribute("ROTATION"), 4}};
    for (int k = 0; k < sh_coefficient_count(plan.sh_degree); ++k) attributes[sh_attribute(k)] = 3;
    return attributes;
  }

  CloudFile file_;
};

}  // namespace
}  // namespace gltf

std::unique_ptr<Writer<Points>> make_glb_point_writer(const std::filesystem::path& path, const WritePlan& plan) {
  return std::make_unique<gltf::PointWriter>(path, plan);
}

std::unique_ptr<Writer<Splats>> make_glb_splat_writer(const std::filesystem::path& path, const WritePlan& plan) {
  return std::make_unique<gltf::SplatWriter>(path, plan);
}

}  // namespace scanlight::io

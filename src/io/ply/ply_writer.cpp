#include "io/ply/ply_writer.h"

#include <algorithm>
#include <cstring>

#include "base/fail.h"
#include "math/color.h"
#include "math/sh.h"

namespace scanlight::io {
namespace {

/// What float32 does to positions at 512 m.
constexpr double kToleranceM = 0x1p-15;
/// At 8,192 m. Few splat viewers read float64, and captures have backgrounds far from the origin.
constexpr double kSplatToleranceM = 0x1p-11;

bool needs_doubles(const WritePlan& plan, double tolerance_m) {
  const Box3d& bounds = plan.bounds_m;
  if (bounds.empty()) return false;
  // A small object away from the origin, or points on a fine grid, need more than the usual.
  if (const double diameter_m = length(bounds.size()); diameter_m > 0)
    tolerance_m = min(tolerance_m, 1e-5 * diameter_m);
  if (const auto& grid = plan.georeference.grid) {
    const Vec3d step_m = abs(to_vec(grid->scale) * to_vec(plan.georeference.metres_per_unit));
    tolerance_m = std::min({tolerance_m, step_m.x / 100, step_m.y / 100, step_m.z / 100});
  }
  return max_component(max(abs(bounds.low), abs(bounds.high))) * 0x1p-24 > tolerance_m;
}

/// A file whose first element is vertices that start with their positions.
class PlyOutput {
 public:
  PlyOutput(const std::filesystem::path& path, const WritePlan& plan, double tolerance_m)
      : file_(path), plan_(plan), has_doubles_(needs_doubles(plan, tolerance_m)) {
    put_line("ply\nformat binary_little_endian 1.0");
    if (plan.antialiased) put_line("comment SplatRenderMode: mip");
    put_line(fmt::format("element vertex {}", plan.count));
    declare(has_doubles_ ? "double" : "float", {"x", "y", "z"});
  }

  const WritePlan& plan() const { return plan_; }

  void put_line(std::string_view line) { file_.append(fmt::format("{}\n", line)); }
  void declare(std::string_view type, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) put_line(fmt::format("property {} {}", type, name));
  }

  template <class T>
  void put(const T& value) {
    if (used_ + sizeof value > block_.size()) flush();
    std::memcpy(&block_[used_], &value, sizeof value);
    used_ += sizeof value;
  }
  void start_vertex(const Double3& position) {
    has_doubles_ ? put(position) : put(to_array(cast<float>(to_vec(position))));
    ++count_;
  }

  std::vector<std::string> finish() {
    if (count_ != plan_.count) fail_in(file_.path(), "got {} vertices where {} were planned.", count_, plan_.count);
    flush();
    file_.commit();
    if (plan_.georeference.crs_wkt.empty()) return {};
    return {"PLY does not keep the coordinate system; positions are in metres."};
  }

 private:
  void flush() { file_.append(std::span(block_).first(std::exchange(used_, 0))); }

  OutputFile file_;
  WritePlan plan_;
  bool has_doubles_;
  Bytes block_ = Bytes(1 << 20);
  std::size_t used_ = 0;
  std::uint64_t count_ = 0;
};

class PointWriter final : public Writer<Points> {
 public:
  PointWriter(const std::filesystem::path& path, const WritePlan& plan) : output_(path, plan, kToleranceM) {
    if (plan.has_normals) output_.declare("float", {"nx", "ny", "nz"});
    if (plan.has_colors) output_.declare("uchar", {"red", "green", "blue"});
    if (plan.has_intensities) output_.declare("ushort", {"intensity"});
    if (plan.has_classes) output_.declare("uchar", {"classification"});
    output_.put_line("end_header");
  }

  void add(const Points& batch) override {
    const WritePlan& plan = output_.plan();
    for (std::size_t i = 0; i < batch.positions.size(); ++i) {
      output_.start_vertex(batch.positions[i]);
      if (plan.has_normals) output_.put(batch.normals[i]);
      if (plan.has_colors) output_.put(batch.colors[i]);
      if (plan.has_intensities) output_.put(batch.intensities[i]);
      if (plan.has_classes) output_.put(batch.classes[i]);
    }
  }

  std::vector<std::string> finish() override { return output_.finish(); }

 private:
  PlyOutput output_;
};

class SplatWriter final : public Writer<Splats> {
 public:
  SplatWriter(const std::filesystem::path& path, const WritePlan& plan)
      : output_(path, plan, kSplatToleranceM), sh_count_(sh_coefficient_count(plan.sh_degree)) {
    // The normals are always zero, but some readers count on the offsets that they give.
    output_.declare("float", {"nx", "ny", "nz", "f_dc_0", "f_dc_1", "f_dc_2"});
    for (std::size_t i = 0; i < 3 * (sh_count_ - 1); ++i) output_.declare("float", {fmt::format("f_rest_{}", i)});
    output_.declare("float", {"opacity", "scale_0", "scale_1", "scale_2", "rot_0", "rot_1", "rot_2", "rot_3"});
    output_.put_line("end_header");
  }

  void add(const Splats& batch) override {
    for (std::size_t i = 0; i < batch.positions.size(); ++i) {
      const Float3* sh = &batch.sh[i * sh_count_];
      output_.start_vertex(batch.positions[i]);
      output_.put(Float3{});
      output_.put(sh[0]);
      for (int channel = 0; channel < 3; ++channel) {
        for (std::size_t k = 1; k < sh_count_; ++k) output_.put(sh[k][channel]);
      }
      const double opacity = clamp(batch.opacities[i], 0.0F, 1.0F);
      output_.put(static_cast<float>(std::log(opacity / (1 - opacity))));
      for (const float extent_m : batch.scales[i]) output_.put(std::log(abs(extent_m)));
      output_.put(batch.rotations[i]);
    }
  }

  std::vector<std::string> finish() override { return output_.finish(); }

 private:
  PlyOutput output_;
  std::size_t sh_count_;
};

Rgb8 vertex_color(const Mesh& mesh, std::size_t vertex) {
  const Float4 color = mesh.colors.empty() ? Float4{1, 1, 1, 1} : mesh.colors[vertex];
  const auto channel = [&](int i) { return to_byte(exact_srgb_from_linear(color[i] * mesh.material.base_color[i])); };
  return {channel(0), channel(1), channel(2)};
}

}  // namespace

std::unique_ptr<Writer<Points>> make_ply_point_writer(const std::filesystem::path& path, const WritePlan& plan) {
  return std::make_unique<PointWriter>(path, plan);
}

std::unique_ptr<Writer<Splats>> make_ply_splat_writer(const std::filesystem::path& path, const WritePlan& plan) {
  return std::make_unique<SplatWriter>(path, plan);
}

std::vector<std::string> write_ply_mesh(const std::filesystem::path& path, const Mesh& mesh) {
  WritePlan plan{.count = mesh.positions.size()};
  for (const Double3& position : mesh.positions) plan.bounds_m.extend(to_vec(position));
  const Material& material = mesh.material;
  const bool has_colors = !mesh.colors.empty() || material.base_color != Material{}.base_color;

  PlyOutput output(path, plan, kToleranceM);
  if (!mesh.normals.empty()) output.declare("float", {"nx", "ny", "nz"});
  if (!mesh.uvs.empty()) output.declare("float", {"s", "t"});
  if (has_colors) output.declare("uchar", {"red", "green", "blue"});
  output.put_line(fmt::format("element face {}", mesh.triangles.size()));
  output.declare("list uchar int", {"vertex_indices"});
  output.put_line("end_header");

  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    output.start_vertex(mesh.positions[i]);
    if (!mesh.normals.empty()) output.put(mesh.normals[i]);
    if (!mesh.uvs.empty()) output.put(Float2{mesh.uvs[i][0], 1 - mesh.uvs[i][1]});
    if (has_colors) output.put(vertex_color(mesh, i));
  }
  for (const auto& triangle : mesh.triangles) {
    output.put(std::uint8_t{3});
    output.put(triangle);
  }
  std::vector<std::string> notes = output.finish();
  if (material.base_color_texture.image) notes.emplace_back("PLY does not keep textures; GLB does.");
  return notes;
}

}  // namespace scanlight::io

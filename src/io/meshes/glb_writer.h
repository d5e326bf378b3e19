// Writing GLB. Its positions are float32, so those far from the origin are stored relative to a node's float64
// translation. A root node turns the data's up axis to y. A file over GLB's limit of 4 GB is refused.
#pragma once

#include <filesystem>
#include <memory>

#include "io/common/writer.h"
#include "io/meshes/accessories.h"

namespace scanlight::io {

/// Keeps the node tree, lights, materials and textures. A transform that shears, which a glTF node cannot, is applied
/// to the meshes below it. Positions must be finite.
void write_glb(const std::filesystem::path& path, const Model& model, Axis up);

struct GlbLevel {
  const Model* model = nullptr;
  const Influences* influences = nullptr;
  std::string name;
  double least_coverage = 0;  ///< It gives way to the next where it covers less than this share of the screen.
};

/// The same for versions of a model that have the same nodes. If there are several, each is a root with its name, and
/// they are levels of detail (MSFT_lod), the finest first.
void write_glb(const std::filesystem::path& path, std::span<const GlbLevel> levels, const Accessories& accessories,
               Axis up);

/// For each mesh, in its own units, how far write_glb() may move a position within its bounds.
std::vector<double> glb_rounding(const Model& model);

/// Intensities and classes go to the attributes _INTENSITY and _CLASSIFICATION.
std::unique_ptr<Writer<Points>> make_glb_point_writer(const std::filesystem::path& path, const WritePlan& plan);

/// KHR_gaussian_splatting, uncompressed.
std::unique_ptr<Writer<Splats>> make_glb_splat_writer(const std::filesystem::path& path, const WritePlan& plan);

}  // namespace scanlight::io

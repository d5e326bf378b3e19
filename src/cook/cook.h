// Builds assets. Points and splats arrive in batches and may be far larger than memory.
#pragma once

#include <filesystem>
#include <optional>

#include "base/progress.h"
#include "format/asset_writer.h"

namespace scanlight {

struct CookOptions {
  /// Records beyond this many bytes wait in a temporary file in `spill_folder`.
  std::uint64_t memory_bytes = ~std::uint64_t{0};
  std::filesystem::path spill_folder;
  Progress progress;
  bool survey_only = false;                     ///< The asset gets its description and no pages.
  std::uint64_t lod_limit = ~std::uint64_t{0};  ///< A mesh with more triangles gets no levels of detail.
  std::uint64_t most_with_care = 250'000;       ///< A level with more triangles is reduced by quicker means.
};

template <class Batch>
class Cook {
 public:
  virtual ~Cook() = default;
  /// Invalid records are dropped and counted. The arrays' lengths must agree.
  virtual void add(const Batch& batch) = 0;
  /// About how much memory the pages of what was added will take.
  virtual std::uint64_t page_bytes() const = 0;
  /// `info` brings what only the files know: the up axis, the georeference and notes. Without a `grid`, one is fitted.
  virtual std::shared_ptr<const PagedAsset> finish(AssetInfo info, const std::optional<Grid>& grid,
                                                   AssetWriter& writer) = 0;
};

std::unique_ptr<Cook<Points>> cook_points(const CookOptions& options);
std::unique_ptr<Cook<Splats>> cook_splats(const CookOptions& options);

struct PlacedMesh {
  const Mesh* mesh = nullptr;
  Affine3d asset_from_mesh;
};

/// The meshes' indices must be in range.
std::shared_ptr<const PagedAsset> cook_meshes(std::span<const PlacedMesh> meshes, AssetInfo info, AssetWriter& writer,
                                              const CookOptions& options);

}  // namespace scanlight

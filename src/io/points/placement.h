#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/common/reader.h"

namespace scanlight::io {

struct CrsParts;

/// Brings a file's coordinates to metres: converts their units, projects degrees, and reprojects on request.
class Placement {
 public:
  /// `sample` is some of the file's positions, from which the UTM zone is chosen.
  Placement(const std::filesystem::path& path, const std::string& wkt, const std::optional<FileGrid>& grid,
            const ReadOptions& options, std::span<const Double3> sample);
  ~Placement();

  /// A position that cannot be projected becomes infinite.
  void to_metres(std::span<Double3> positions) const;

  const Georeference& georeference() const { return georeference_; }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  class Projection;

  void take_units(const CrsParts& source, const ReadOptions& options);
  void project(const std::filesystem::path& path, const CrsParts& source, const std::string& target_wkt,
               const Double3& example);

  Georeference georeference_;
  std::vector<std::string> notes_;
  Double3 scale_before_ = {1, 1, 1};  ///< To metres, except along the axes that are projected.
  Double3 scale_after_ = {1, 1, 1};   ///< From the projection's result to metres.
  std::unique_ptr<Projection> projection_;
};

}  // namespace scanlight::io

// The part that all point readers share: from a file's own values to the batches and facts that a Sink gets.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "io/common/reader.h"
#include "io/points/raw_points.h"
#include "io/points/value_scales.h"

namespace scanlight::io {

struct PointSource {
  /// Gives the file's batches in order, until no more are wanted. Called again if a large file has to be measured.
  std::function<void(const TakeBatch&)> read;
  ScaleHints hints;
  std::string crs_wkt;
  std::optional<FileGrid> grid;
  std::optional<Axis> stated_up;
  std::vector<std::string> notes;  ///< Taken after reading, so `read` may set them.
};

FileFacts deliver(const InputFile& file, const PointSource& source, const ReadOptions& options, Sink& sink);

/// Fails if the file has no bytes.
void require_content(const InputFile& file);

/// `found` is a count, perhaps with words around it.
[[noreturn]] void fail_cut_short(const std::filesystem::path& path, std::uint64_t promised, const std::string& found);

}  // namespace scanlight::io

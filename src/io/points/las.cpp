#include "io/points/las.h"

#include "io/points/deliver.h"
#include "io/points/las_blocks.h"

namespace scanlight::io {

FileFacts read_las(const InputFile& file, const ReadOptions& options, Sink& sink) {
  const las::Blocks blocks(file);
  const PointSource source{.read = [&](const TakeBatch& take) { blocks.read(take); },
                           .hints = {.integer_colors = true},
                           .crs_wkt = las::read_crs_wkt(file, blocks.header()),
                           .grid = blocks.header().grid,
                           .stated_up = Axis::z,
                           .notes = blocks.notes()};
  return deliver(file, source, options, sink);
}

}  // namespace scanlight::io

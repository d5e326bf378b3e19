#include "io/points/sweep_bin.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "io/points/binary_columns.h"
#include "io/points/deliver.h"

namespace scanlight::io {

FileFacts read_sweep_bin(const InputFile& file, const ReadOptions& options, Sink& sink) {
  require_content(file);
  const int fields = options.bin_fields.value_or(lower_extension(file.path().stem()) == ".pcd" ? 5 : 4);
  if (fields < 3) fail_usage("--bin-fields is {}, but a point has at least 3 floats.", fields);
  const std::size_t stride = fields * sizeof(float);
  if (file.size() % stride != 0) {
    fail_in(file.path(),
            "has {} bytes, which is not a whole number of points of {} floats. Give the number of floats with "
            "--bin-fields, or copy the file again.",
            file.size(), fields);
  }
  std::vector<BinaryColumn> columns;
  for (const Field field : {Field::x, Field::y, Field::z, Field::intensity}) {
    const std::size_t offset = columns.size() * sizeof(float);
    if (offset < stride) columns.push_back({field, number_loader('F', sizeof(float)), offset, stride});
  }

  PointSource source;
  source.read = [&](const TakeBatch& take) {
    read_columns(file, 0, columns, file.size() / stride, [&](RawPoints batch) {
      // With the wrong record size, coordinates pass through the column of intensities.
      if (!options.bin_fields && std::ranges::any_of(batch.intensities, [](float value) { return value < 0; })) {
        fail_in(file.path(),
                "gives negative intensities when read as {} floats a point. Give the number of floats with "
                "--bin-fields.",
                fields);
      }
      return take(std::move(batch));
    });
  };
  if (!options.bin_fields) {
    source.notes.push_back(fmt::format("Read as {} floats a point ({}); --bin-fields overrides this.", fields,
                                       fields == 5 ? "nuScenes" : "KITTI"));
  }
  return deliver(file, source, options, sink);
}

}  // namespace scanlight::io

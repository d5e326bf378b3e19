#include "io/splats/splat.h"

#include "io/splats/batch.h"
#include "io/splats/encodings.h"

namespace scanlight::io {
namespace {

struct Record {
  Float3 position;
  Float3 scale;
  std::array<std::byte, 4> rgba;
  std::array<std::uint8_t, 4> rotation;  ///< w, x, y, z, each as 128 + 128 * value.
};
static_assert(sizeof(Record) == 32);

}  // namespace

FileFacts read_splat(const InputFile& file, const ReadOptions& options, Sink& sink) {
  require_bytes(file);
  if (file.size() % sizeof(Record) != 0) {
    fail_in(file.path(),
            "ends {} bytes into a record of 32, so it is cut short or not a .splat file. Copy or export it again.",
            file.size() % sizeof(Record));
  }
  const std::uint64_t total = file.size() / sizeof(Record);
  SplatDelivery delivery(options, sink, total);
  std::vector<Record> records;
  for_each_batch(total, [&](std::uint64_t first, std::size_t count) {
    records.resize(count);
    file.read(first * sizeof(Record), std::as_writable_bytes(std::span(records)));
    delivery.add(make_splats(count, {}, [&](std::size_t index, const SplatRef& splat) {
      const Record& record = records[index];
      splat.position = to_array(cast<double>(to_vec(record.position)));
      splat.scale = record.scale;
      for (int i = 0; i < 4; ++i) splat.rotation[i] = static_cast<float>(record.rotation[i] - 128) / 128;
      set_rgba(splat, record.rgba.data());
    }));
  });
  return delivery.facts();
}

}  // namespace scanlight::io

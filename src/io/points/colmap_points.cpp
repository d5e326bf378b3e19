#include "io/points/colmap_points.h"

#include <algorithm>

#include "io/common/text.h"
#include "io/points/deliver.h"
#include "io/points/slot.h"

namespace scanlight::io {
namespace {

/// Each line: id, x, y, z, red, green, blue, error, and the track.
void read_text(const InputFile& file, const TakeBatch& take, std::vector<std::string>& notes) {
  constexpr std::string_view kCountComment = "# Number of points:";
  LineReader lines(file);
  Batcher batcher(take);
  Record record;
  std::int64_t promised = 0;
  std::int64_t found = 0;
  while (auto line = lines.next_filled()) {
    if (line->starts_with(kCountComment)) {
      line->remove_prefix(kCountComment.size());
      promised = parse_integer(trim(line->substr(0, line->find(',')))).value_or(0);
    } else if (!line->starts_with('#')) {
      lines.integer(take_word(*line));
      for (const FieldTriple& fields : {kPositionFields, kColorFields}) {
        for (const Field field : fields) record.set(field, lines.number(take_word(*line)));
      }
      ++found;
      if (!batcher.add(record, lines.progress())) return;
    }
  }
  // Scripts that remove points leave the comment as it was, but they do end their last line.
  if (found < promised) {
    const bool ends_line = as_text(file.read(file.size() - 1, 1)).find_first_of("\r\n") == 0;
    if (!ends_line) fail_cut_short(file.path(), promised, std::to_string(found));
    notes = {fmt::format("The comment counts {} points, but the file holds {}.", promised, found)};
  }
  batcher.flush();
}

void read_binary(const InputFile& file, const TakeBatch& take) {
  constexpr Slot<std::uint64_t> kCount{0};
  // A record: an id, these, an error before the track's length, and then the track.
  constexpr Slot<Double3> kPosition{8};
  constexpr Slot<Rgb8> kColor{32};
  constexpr Slot<std::uint64_t> kTrackLength{43};
  constexpr std::uint64_t kTrackEntryBytes = 8;
  constexpr std::uint64_t kWindowBytes = 1 << 20;

  const std::uint64_t promised = kCount.get(file.read(0, kCount.end()).data());
  Batcher batcher(take);
  Record record;
  Bytes window;
  std::uint64_t window_offset = 0;
  std::uint64_t offset = kCount.end();
  for (std::uint64_t found = 0; found < promised; ++found) {
    if (file.size() - offset < kTrackLength.end()) fail_cut_short(file.path(), promised, std::to_string(found));
    if (offset + kTrackLength.end() > window_offset + window.size()) {
      window_offset = offset;
      window = file.read(offset, std::min(kWindowBytes, file.size() - offset));
    }
    const std::byte* at = &window[offset - window_offset];
    offset += kTrackLength.end();
    if (kTrackLength.get(at) > (file.size() - offset) / kTrackEntryBytes) {
      fail_cut_short(file.path(), promised, std::to_string(found));
    }
    offset += kTrackLength.get(at) * kTrackEntryBytes;
    record.set(kPositionFields, kPosition.get(at));
    record.set(kColorFields, to_array(cast<double>(to_vec(kColor.get(at)))));
    if (!batcher.add(record, static_cast<double>(offset) / static_cast<double>(file.size()))) return;
  }
  if (offset != file.size()) {
    fail_in(file.path(), "goes on after the {} points that it counts. Check that it is COLMAP's points3D.bin.",
            promised);
  }
  batcher.flush();
}

}  // namespace

FileFacts read_colmap_points(const InputFile& file, const ReadOptions& options, Sink& sink) {
  require_content(file);
  const bool binary = lower_extension(file.path()) == ".bin";
  PointSource source{.hints = {.color_bits = 8}};
  source.read = [&](const TakeBatch& take) { binary ? read_binary(file, take) : read_text(file, take, source.notes); };
  return deliver(file, source, options, sink);
}

}  // namespace scanlight::io

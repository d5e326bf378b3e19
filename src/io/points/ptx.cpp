#include "io/points/ptx.h"

#include <array>

#include "io/common/text.h"
#include "io/points/deliver.h"

namespace scanlight::io {
namespace {

/// Position, intensity, colour and normal.
using Numbers = std::array<double, 10>;

/// Returns how many numbers the line has.
std::size_t parse_line(const LineReader& lines, std::string_view line, Numbers& numbers) {
  std::size_t count = 0;
  for (; !line.empty(); ++count) {
    if (count == numbers.size()) lines.fail("has over {} values, which PTX never does. Check the file.", count);
    numbers[count] = lines.number(take_word(line));
  }
  return count;
}

struct ScanHeader {
  std::uint64_t count = 0;
  Affine3d world_from_scanner;
};

ScanHeader read_scan_header(LineReader& lines, std::string_view first_line) {
  const auto next = [&] {
    const auto line = lines.next_filled();
    if (!line) lines.fail("the file ends within the header of a scan. Copy or export it again.");
    return *line;
  };
  const auto next_vector = [&](std::size_t size) {
    Numbers numbers{};
    if (parse_line(lines, next(), numbers) != size) lines.fail("must have {} numbers in a PTX header.", size);
    return Vec3d{numbers[0], numbers[1], numbers[2]};
  };
  const std::int64_t columns = lines.integer(first_line);
  const std::int64_t rows = lines.integer(next());
  if (min(columns, rows) < 0 || max(columns, rows) > INT32_MAX) {
    lines.fail("a scan cannot have {} columns and {} rows. Export the file again.", columns, rows);
  }
  // The scanner's position and axes, which the matrix repeats.
  for (int i = 0; i < 4; ++i) next_vector(3);
  // The matrix multiplies row vectors, so each of its lines is a column here.
  const Affine3d world_from_scanner{{next_vector(4), next_vector(4), next_vector(4)}, next_vector(4)};
  if (!std::isnormal(determinant(world_from_scanner.linear))) {
    lines.fail("ends a matrix that flattens the scan. Register or export the scan again.");
  }
  return {static_cast<std::uint64_t>(columns * rows), world_from_scanner};
}

/// Returns whether more points are wanted.
bool read_scan(const InputFile& file, LineReader& lines, const ScanHeader& scan, Batcher& batcher) {
  const Mat3d world_from_normal = normal_matrix(scan.world_from_scanner.linear);
  Numbers numbers{};
  const auto triple = [&](std::size_t first) { return Vec3d{numbers[first], numbers[first + 1], numbers[first + 2]}; };
  Record record;
  std::size_t expected = 0;
  for (std::uint64_t found = 0; found < scan.count; ++found) {
    const std::size_t size = parse_line(lines, lines.next_filled().value_or(""), numbers);
    if (size < max<std::size_t>(expected, 3) && lines.offset() == file.size()) {
      fail_cut_short(file.path(), scan.count, std::to_string(found));
    }
    // A direction without a return keeps its place in the grid as a point at the scanner.
    if (size >= 3 && triple(0) == Vec3d{}) {
      batcher.count_invalid();
      continue;
    }
    if (expected == 0 && (size == 3 || size == 4 || size == 7 || size == 10)) expected = size;
    if (size != expected) lines.fail("has {} values, which does not fit its scan. Export the file again.", size);
    record.set(kPositionFields, to_array(scan.world_from_scanner * triple(0)));
    if (size >= 4) record.set(Field::intensity, numbers[3]);
    if (size >= 7) record.set(kColorFields, to_array(triple(4)));
    if (size >= 10) record.set(kNormalFields, to_array(normalize(world_from_normal * triple(7))));
    if (!batcher.add(record, lines.progress())) return false;
  }
  return batcher.flush();
}

}  // namespace

FileFacts read_ptx(const InputFile& file, const ReadOptions& options, Sink& sink) {
  require_content(file);
  PointSource source{.hints = {.expects_colors = true, .expects_intensities = true}};
  source.read = [&](const TakeBatch& take) {
    LineReader lines(file);
    Batcher batcher(take);
    while (const auto line = lines.next_filled()) {
      if (!read_scan(file, lines, read_scan_header(lines, *line), batcher)) return;
    }
  };
  return deliver(file, source, options, sink);
}

}  // namespace scanlight::io

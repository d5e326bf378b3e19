#include "io/points/xyz.h"

#include <fmt/ranges.h>

#include "io/common/text.h"
#include "io/points/crs.h"
#include "io/points/deliver.h"
#include "io/points/table_layout.h"

namespace scanlight::io {
namespace {

void parse_point(const LineReader& lines, const Cells& cells, const TableLayout& layout, Record& record) {
  if (cells.size() > layout.most_cells) {
    lines.fail("has {} values where the other lines have {}. Keep the delimiter out of the numbers.", cells.size(),
               layout.most_cells);
  }
  for (const auto [field, column] : layout.bindings) {
    const std::string_view cell = column < cells.size() ? cells[column] : "";
    const std::optional<double> value = layout.dialect.number(cell);
    if (!value) {
      lines.fail("expected {} as a number like 1234{}5 but found {}. Correct or remove the line.", field_name(field),
                 layout.dialect.decimal_mark, excerpt(cell));
    }
    record.set(field, *value);
  }
}

void read_lines(const InputFile& file, const TableLayout& layout, TableFormat format, const TakeBatch& take) {
  LineReader lines(file);
  Batcher batcher(take);
  Record record;
  Cells cells;
  std::uint64_t promised = 0;
  std::uint64_t found = 0;
  while (const auto line = lines.next()) {
    layout.dialect.split(*line, cells);
    // Files that were joined repeat their header.
    if (cells.empty() || is_comment(*line) || *line == layout.header_line) continue;
    if (format == TableFormat::pts && cells.size() == 1) {
      if (const auto count = parse_integer(cells.front()); count && *count >= 0) {
        promised += *count;
        continue;
      }
    }
    if (lines.line_number() < layout.first_point_line) continue;
    // The cut usually falls within a line.
    if (found < promised && cells.size() < layout.bindings.size() && lines.offset() == file.size()) break;
    parse_point(lines, cells, layout, record);
    record.set(kPositionFields, to_array(to_vec(record.get(kPositionFields)) * to_vec(layout.metres_per_unit)));
    ++found;
    if (!batcher.add(record, lines.progress())) return;
  }
  if (found < promised) fail_cut_short(file.path(), promised, std::to_string(found));
  batcher.flush();
}

FileFacts read_table(const InputFile& file, TableFormat format, const ReadOptions& options, Sink& sink) {
  require_content(file);
  TableLayout layout = read_table_layout(file, format);
  PointSource source{.read = [&](const TakeBatch& take) { read_lines(file, layout, format, take); },
                     .notes = layout.notes};
  if (options.metres_per_unit) layout.metres_per_unit = {1, 1, 1};
  if (layout.metres_per_unit != Double3{1, 1, 1}) {
    source.notes.push_back(fmt::format("Converted to metres: by the header, the units of x, y and z are {:g} m.",
                                       fmt::join(layout.metres_per_unit, ", ")));
  }
  if (layout.in_degrees) {
    source.crs_wkt = crs_wkt("EPSG:4326");
    source.notes.emplace_back("Longitude and latitude are assumed to be those of WGS 84.");
  }
  return deliver(file, source, options, sink);
}

}  // namespace

FileFacts read_xyz(const InputFile& file, const ReadOptions& options, Sink& sink) {
  return read_table(file, TableFormat::xyz, options, sink);
}

FileFacts read_pts(const InputFile& file, const ReadOptions& options, Sink& sink) {
  return read_table(file, TableFormat::pts, options, sink);
}

}  // namespace scanlight::io

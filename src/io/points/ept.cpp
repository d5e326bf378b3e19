#include "io/points/ept.h"

#include <zstd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "io/common/text.h"
#include "io/points/binary_columns.h"
#include "io/points/crs.h"
#include "io/points/deliver.h"
#include "io/points/in_order.h"
#include "io/points/las_blocks.h"

namespace scanlight::io {
namespace {

using Json = nlohmann::json;

/// A tile is decoded whole. Real ones hold tens of thousands of points.
constexpr std::uint64_t kMostTilePoints = 1 << 24;
constexpr std::uint64_t kLargestRecordBytes = 1 << 16;

/// Gives the file's JSON to `use`, and names the file if either finds fault with it.
template <class Use>
auto with_json(const InputFile& file, const Use& use) {
  require_content(file);
  try {
    return use(Json::parse(as_text(file.read_all())));
  } catch (const Json::exception& error) {
    fail_in(file.path(), "is not the JSON that EPT prescribes ({}). Build the tiles again.", error.what());
  }
}

/// Never negative, and saturated.
std::uint64_t as_count(const Json& value) {
  return static_cast<std::uint64_t>(clamp(value.get<double>(), 0.0, 0x1p62));
}

struct Description {
  std::string data_type;
  std::uint64_t count = 0;
  std::vector<BinaryColumn> columns;
  std::optional<FileGrid> grid;
  std::string crs_wkt;
};

void read_schema(const InputFile& file, const Json& schema, Description& description) {
  std::vector<std::string> names;
  std::vector<std::size_t> offsets = {0};
  for (const Json& dimension : schema) {
    names.push_back(dimension.at("name"));
    offsets.push_back(offsets.back() + as_count(dimension.at("size")));
    if (offsets.back() > kLargestRecordBytes) fail_in(file.path(), "describes records of absurd size. Build it again.");
  }
  const std::vector<Binding> bindings = bind_by_name(names);
  if (!binds_position(bindings)) fail_in(file.path(), "has no dimensions X, Y and Z, so it holds no positions.");
  description.grid.emplace();
  for (const auto [field, index] : bindings) {
    const Json& dimension = schema.at(index);
    const std::string type = dimension.at("type");
    const char kind = type == "signed" ? 'I' : type == "unsigned" ? 'U' : type.starts_with("float") ? 'F' : '?';
    const BinaryColumn column{field,
                              number_loader(kind, offsets[index + 1] - offsets[index]),
                              offsets[index],
                              offsets.back(),
                              dimension.value("scale", 1.0),
                              dimension.value("offset", 0.0)};
    if (column.load == nullptr)
      fail_in(file.path(), "gives {} a type or size that no number has.", excerpt(names[index]));
    description.columns.push_back(column);
    const std::optional<int> axis = axis_of(field);
    if (axis && kind == 'F') description.grid.reset();
    if (axis && description.grid) {
      description.grid->scale[*axis] = column.scale;
      description.grid->offset[*axis] = column.shift;
    }
  }
}

std::string read_srs(const Json& srs) {
  if (const std::string wkt = srs.value("wkt", ""); !wkt.empty()) return wkt;
  const std::string vertical = srs.value("vertical", "");
  return crs_wkt(srs.value("authority", "") + ":" + srs.value("horizontal", "") + (vertical.empty() ? "" : "+") +
                 vertical);
}

Description read_description(const InputFile& file) {
  return with_json(file, [&](const Json& json) {
    Description description{.data_type = json.at("dataType"), .count = as_count(json.at("points"))};
    if (const std::string type = json.value("hierarchyType", "json"); type != "json") {
      fail_in(file.path(), "has a hierarchy of type {}; only json is read. Build the tiles again.", excerpt(type));
    }
    read_schema(file, json.at("schema"), description);
    if (json.contains("srs") && json["srs"].is_object()) description.crs_wkt = read_srs(json["srs"]);
    return description;
  });
}

struct Tile {
  std::string key;  ///< depth-x-y-z
  std::uint64_t count = 0;
};

std::vector<Tile> list_tiles(const std::filesystem::path& folder) {
  std::map<std::string, std::uint64_t> counts;
  std::vector<std::string> pending = {"0-0-0-0"};
  std::set<std::string> listed(pending.begin(), pending.end());
  while (!pending.empty()) {
    const InputFile page(folder / "ept-hierarchy" / (pending.back() + ".json"));
    pending.pop_back();
    with_json(page, [&](const Json& json) {
      for (const auto& [key, count] : json.get_ref<const Json::object_t&>()) {
        // A key becomes a file name, so it must not be able to name another folder.
        if (key.find_first_not_of("0123456789-") != std::string::npos || as_count(count) > kMostTilePoints) {
          fail_in(page.path(), "has an impossible name or count for tile {}. Build the tiles again.", excerpt(key));
        }
        // -1 stands for a subtree with a page of its own.
        if (count == -1 && listed.insert(key).second) pending.push_back(key);
        if (as_count(count) > 0) counts[key] = as_count(count);
      }
    });
  }
  std::vector<Tile> tiles;
  tiles.reserve(counts.size());
  for (const auto& [key, count] : counts) tiles.push_back({key, count});
  return tiles;
}

/// Stops soon after `limit` bytes, so that memory follows the data and not a count.
Bytes expand_zstd(const InputFile& file, std::uint64_t limit) {
  const Bytes packed = file.read_all();
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  Bytes bytes;
  for (bool more = true; more && bytes.size() <= limit;) {
    const std::size_t filled = bytes.size();
    bytes.resize(filled + ZSTD_DStreamOutSize());
    ZSTD_outBuffer out{bytes.data(), bytes.size(), filled};
    const std::size_t status = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(status) != 0) fail_in(file.path(), "is damaged ({}). Copy it again.", ZSTD_getErrorName(status));
    more = in.pos < in.size || out.pos == out.size;
    bytes.resize(out.pos);
  }
  return bytes;
}

class TileReader {
 public:
  TileReader(const InputFile& file, const Description& description)
      : folder_(file.path().parent_path() / "ept-data"), description_(description) {
    const std::map<std::string, std::string> extensions = {
        {"laszip", ".laz"}, {"binary", ".bin"}, {"zstandard", ".zst"}};
    if (!extensions.contains(description.data_type)) {
      fail_in(file.path(), "has data of type {}; laszip, binary and zstandard are read.",
              excerpt(description.data_type));
    }
    extension_ = extensions.at(description.data_type);
  }

  std::vector<RawPoints> read(const Tile& tile) {
    const InputFile file(folder_ / (tile.key + extension_));
    const auto require_count = [&](std::uint64_t found) {
      if (found == tile.count) return;
      fail_in(file.path(), "holds {} points where the hierarchy promises {}. Copy or build the tiles again.", found,
              tile.count);
    };
    std::vector<RawPoints> batches;
    const TakeBatch keep = [&](RawPoints batch) {
      batches.push_back(std::move(batch));
      return true;
    };
    if (extension_ == ".laz") {
      const las::Blocks blocks(file);
      require_count(blocks.header().count);
      if (blocks.header().grid != description_.grid) left_grid_ = true;
      blocks.read(keep);
    } else {
      const std::size_t stride = description_.columns.front().stride;
      const Bytes bytes = extension_ == ".zst" ? expand_zstd(file, tile.count * stride) : file.read_all();
      require_count(bytes.size() / stride);
      read_columns(bytes, description_.columns, tile.count, keep);
    }
    return batches;
  }

  /// Whether some tile has a grid of its own.
  bool left_grid() const { return left_grid_; }

 private:
  std::filesystem::path folder_;
  const Description& description_;
  std::string extension_;
  std::atomic<bool> left_grid_ = false;
};

}  // namespace

FileFacts read_ept(const InputFile& file, const ReadOptions& options, Sink& sink) {
  const Description description = read_description(file);
  TileReader reader(file, description);
  const std::vector<Tile> tiles = list_tiles(file.path().parent_path());
  std::uint64_t listed = 0;
  for (const Tile& tile : tiles) listed += tile.count;
  if (listed < description.count)
    fail_cut_short(file.path(), description.count, fmt::format("{} in its tiles", listed));

  // The dimensions are those of LAS, whose intensity has 16 bits and whose z is up.
  PointSource source{.hints = {.integer_colors = true, .intensity_factor = 1},
                     .crs_wkt = description.crs_wkt,
                     .grid = description.grid,
                     .stated_up = Axis::z};
  source.read = [&](const TakeBatch& take) {
    double done = 0;
    const auto take_tile = [&](std::vector<RawPoints> batches) {
      return std::ranges::all_of(batches, [&](RawPoints& batch) {
        done += static_cast<double>(batch.points.positions.size());
        batch.progress = done / static_cast<double>(listed);
        return take(std::move(batch));
      });
    };
    make_in_order(tiles.size(), [&](std::size_t index) { return reader.read(tiles[index]); }, take_tile);
  };
  FileFacts facts = deliver(file, source, options, sink);
  if (reader.left_grid()) facts.georeference.grid.reset();
  return facts;
}

}  // namespace scanlight::io

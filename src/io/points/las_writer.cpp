#include "io/points/las_writer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "io/points/in_order.h"
#include "io/points/laz_chunk.h"
#include "io/points/laz_table.h"

namespace scanlight::io {
namespace {

using namespace las;

constexpr std::uint32_t kChunkPoints = 50'000;
constexpr std::uint8_t kFirstOfOneReturn = 0x11;

Vec3d steps_on(const FileGrid& grid, const Vec3d& position) {
  const Vec3d from_offset = position - to_vec(grid.offset);
  return {std::rint(from_offset.x / grid.scale[0]), std::rint(from_offset.y / grid.scale[1]),
          std::rint(from_offset.z / grid.scale[2])};
}

bool fits_32_bits(const Vec3d& steps) {
  return Box3d{{INT32_MIN, INT32_MIN, INT32_MIN}, {INT32_MAX, INT32_MAX, INT32_MAX}}.contains(steps) &&
         is_finite(steps);
}

bool reaches(const FileGrid& grid, const Box3d& bounds) {
  return bounds.empty() || (fits_32_bits(steps_on(grid, bounds.low)) && fits_32_bits(steps_on(grid, bounds.high)));
}

/// A decimal step of 0.1 mm, finer for small objects, and coarser where 32 bits do not span the bounds.
FileGrid choose_grid(const Box3d& bounds) {
  const double extent = bounds.empty() ? 0 : max_component(bounds.size());
  const double fine = extent > 0 ? clamp(std::floor(std::log10(extent)) - 6, -9.0, -4.0) : -4;
  const double step = std::pow(10, max(std::ceil(std::log10(extent / 4e9)), fine));
  const double round_to = step * 1e6;
  FileGrid grid{.scale = {step, step, step}};
  for (int axis = 0; axis < 3 && !bounds.empty(); ++axis) {
    grid.offset[axis] = std::rint(bounds.centre()[axis] / round_to) * round_to;
  }
  return grid;
}

void put_text(std::byte* at, std::string_view text) { std::ranges::copy(std::as_bytes(std::span(text)), at); }

class LasWriter final : public Writer<Points> {
 public:
  LasWriter(const std::filesystem::path& path, const WritePlan& plan)
      : file_(path), format_(kPointFormats[plan.has_colors ? 7 : 6]), compressed_(lower_extension(path) == ".laz") {
    adopt_grid(plan);
    if (plan.has_normals) notes_.emplace_back("LAS has no field for normals, so they are left out.");
    if (plan.up != Axis::z) notes_.emplace_back("Readers of LAS take z as up, which it is not in these points.");
    file_.append(Bytes(kCountByReturn.end()));
    if (const std::string& wkt = plan.georeference.crs_wkt; wkt.size() >= UINT16_MAX) {
      notes_.emplace_back("The coordinate system's definition is too long for LAS, so it is left out.");
    } else if (!wkt.empty()) {
      append_vlr(kWktVlr, std::as_bytes(std::span(wkt.c_str(), wkt.size() + 1)));
    }
    if (compressed_) append_vlr(kLazVlr, encode_laz_vlr(format_, kChunkPoints));
    point_offset_ = file_.size();
    if (compressed_) file_.append(Bytes(kChunkTableOffset.end()));
  }

  void add(const Points& batch) override {
    const std::size_t start = pending_.size();
    pending_.resize(start + batch.positions.size() * format_.bytes);
    for (std::size_t i = 0; i < batch.positions.size(); ++i) pack(batch, i, &pending_[start + i * format_.bytes]);
    count_ += batch.positions.size();
    // Enough chunks are gathered to give every thread one.
    const std::size_t round_bytes = chunk_record_bytes() * tbb::this_task_arena::max_concurrency();
    write_pending(pending_.size() / round_bytes * round_bytes);
  }

  std::vector<std::string> finish() override {
    write_pending(pending_.size());
    if (compressed_) {
      Bytes table_offset(kChunkTableOffset.end());
      kChunkTableOffset.put(table_offset.data(), static_cast<std::int64_t>(file_.size()));
      file_.write(point_offset_, table_offset);
      file_.append(encode_chunk_table(chunk_bytes_));
    }
    file_.write(0, header());
    file_.commit();
    return notes_;
  }

 private:
  void adopt_grid(const WritePlan& plan) {
    const Georeference& place = plan.georeference;
    // Without a system or a grid to return to, nothing would tell a reader of another unit.
    if (place.grid || !place.crs_wkt.empty()) metres_per_unit_ = to_vec(place.metres_per_unit);
    if (place.crs_wkt.empty() && metres_per_unit_ != Vec3d{1, 1, 1}) {
      notes_.push_back(
          fmt::format("Like its source, the file is in units of {:g} m and does not say so.", metres_per_unit_.x));
    }
    const Box3d bounds =
        plan.bounds_m.empty() ? Box3d{} : Box3d{in_file_units(plan.bounds_m.low), in_file_units(plan.bounds_m.high)};
    if (place.grid && reaches(*place.grid, bounds)) {
      grid_ = *place.grid;
    } else {
      grid_ = choose_grid(bounds);
      notes_.push_back(fmt::format("Positions are rounded to steps of {:g} m.", grid_.scale[0] * metres_per_unit_.x));
    }
  }

  Vec3d in_file_units(const Vec3d& position_m) const {
    return {position_m.x / metres_per_unit_.x, position_m.y / metres_per_unit_.y, position_m.z / metres_per_unit_.z};
  }

  std::size_t chunk_record_bytes() const { return kChunkPoints * format_.bytes; }

  void append_vlr(const VlrName& name, std::span<const std::byte> contents) {
    Bytes start(kVlrHeaderBytes);
    put_text(&start[kVlrOwner.offset], name.owner);
    kVlrId.put(start.data(), name.id);
    kVlrBytes.put(start.data(), static_cast<std::uint16_t>(contents.size()));
    file_.append(start);
    file_.append(contents);
    ++vlr_count_;
  }

  void pack(const Points& batch, std::size_t i, std::byte* record) {
    const Vec3d position_m = to_vec(batch.positions[i]);
    const Vec3d steps = steps_on(grid_, in_file_units(position_m));
    if (!fits_32_bits(steps)) {
      fail_in(file_.path(), "cannot hold the point at {}, {}, {}, which is outside the bounds planned for it.",
              position_m.x, position_m.y, position_m.z);
    }
    step_bounds_.extend(steps);
    kPosition.put(record, to_array(cast<std::int32_t>(steps)));
    kReturns.put(record, kFirstOfOneReturn);
    if (!batch.intensities.empty()) kIntensity.put(record, batch.intensities[i]);
    if (!batch.classes.empty()) format_.classification().put(record, batch.classes[i]);
    if (format_.has_color())
      format_.color.put(record, to_array(cast<std::uint16_t>(cast<int>(to_vec(batch.colors[i])) * 257)));
  }

  void write_pending(std::size_t bytes) {
    if (bytes == 0) return;
    const std::span<const std::byte> records = std::span(pending_).first(bytes);
    if (compressed_) {
      const auto encode = [&](std::size_t chunk) {
        const std::span<const std::byte> rest = records.subspan(chunk * chunk_record_bytes());
        return encode_chunk(format_, rest.first(std::min(rest.size(), chunk_record_bytes())));
      };
      make_in_order(ceil_div(bytes, chunk_record_bytes()), encode, [&](const Bytes& chunk) {
        file_.append(chunk);
        chunk_bytes_.push_back(static_cast<std::uint32_t>(chunk.size()));
        return true;
      });
    } else {
      file_.append(records);
    }
    pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(bytes));
  }

  /// The date is left at zero, so that the same points give the same bytes.
  Bytes header() const {
    Bytes bytes(kCountByReturn.end());
    std::byte* at = bytes.data();
    put_text(at, kSignature);
    put_text(at + kSoftwareOffset, "scanlight");
    kEncoding.put(at, kWktEncodingBit);
    kVersion.put(at, {1, 4});
    kHeaderBytes.put(at, static_cast<std::uint16_t>(bytes.size()));
    kPointOffset.put(at, static_cast<std::uint32_t>(point_offset_));
    kVlrCount.put(at, vlr_count_);
    kFormat.put(at, static_cast<std::uint8_t>(format_.id | (compressed_ ? kCompressedFormatBit : 0)));
    kRecordBytes.put(at, static_cast<std::uint16_t>(format_.bytes));
    kScale.put(at, grid_.scale);
    kOffset.put(at, grid_.offset);
    if (!step_bounds_.empty()) {
      const auto [low, high] = Affine3d{diagonal(to_vec(grid_.scale)), {}} * step_bounds_;
      const auto [x, y, z] = grid_.offset;
      kBounds.put(at, {high.x + x, low.x + x, high.y + y, low.y + y, high.z + z, low.z + z});
    }
    kCount.put(at, count_);
    kCountByReturn.put(at, {count_});
    return bytes;
  }

  OutputFile file_;
  PointFormat format_;
  bool compressed_;
  Vec3d metres_per_unit_{1, 1, 1};
  FileGrid grid_;
  std::vector<std::string> notes_;
  std::uint32_t vlr_count_ = 0;
  std::uint64_t point_offset_ = 0;
  std::uint64_t count_ = 0;
  Box3d step_bounds_;
  Bytes pending_;  ///< Records that are not written yet.
  std::vector<std::uint32_t> chunk_bytes_;
};

}  // namespace

std::unique_ptr<Writer<Points>> make_las_writer(const std::filesystem::path& path, const WritePlan& plan) {
  return std::make_unique<LasWriter>(path, plan);
}

}  // namespace scanlight::io

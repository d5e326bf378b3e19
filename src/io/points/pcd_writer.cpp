#include "io/points/pcd_writer.h"

#include <stdexcept>

#include "base/fail.h"

namespace scanlight::io {
namespace {

constexpr double kAllowedErrorM = 5e-5;

bool needs_doubles(const WritePlan& plan) {
  if (plan.bounds_m.empty()) return false;
  double allowed_m = kAllowedErrorM;
  if (const Georeference& place = plan.georeference; place.grid) {
    for (int axis = 0; axis < 3; ++axis) {
      allowed_m = min(allowed_m, abs(place.grid->scale[axis]) * place.metres_per_unit[axis] / 2);
    }
  }
  return max_component(max(abs(plan.bounds_m.low), abs(plan.bounds_m.high))) * 0x1p-24 > allowed_m;
}

std::string header_text(const WritePlan& plan, bool doubles) {
  std::string names, sizes, types, counts;
  const auto declare = [&](std::initializer_list<const char*> fields, char type, int bytes) {
    for (const char* name : fields) {
      names += fmt::format(" {}", name);
      sizes += fmt::format(" {}", bytes);
      types += fmt::format(" {}", type);
      counts += " 1";
    }
  };
  declare({"x", "y", "z"}, 'F', doubles ? 8 : 4);
  if (plan.has_colors) declare({"rgb"}, 'F', 4);
  if (plan.has_intensities) declare({"intensity"}, 'F', 4);
  if (plan.has_classes) declare({"label"}, 'U', 4);
  if (plan.has_normals) declare({"normal_x", "normal_y", "normal_z"}, 'F', 4);
  return fmt::format(
      "# .PCD v0.7\nVERSION 0.7\nFIELDS{0}\nSIZE{1}\nTYPE{2}\nCOUNT{3}\nWIDTH {4}\nHEIGHT 1\n"
      "VIEWPOINT 0 0 0 1 0 0 0\nPOINTS {4}\nDATA binary\n",
      names, sizes, types, counts, plan.count);
}

class PcdWriter final : public Writer<Points> {
 public:
  PcdWriter(const std::filesystem::path& path, const WritePlan& plan)
      : file_(path), plan_(plan), doubles_(needs_doubles(plan)) {
    file_.append(header_text(plan, doubles_));
  }

  void add(const Points& batch) override {
    records_.clear();
    for (std::size_t i = 0; i < batch.positions.size(); ++i) {
      if (doubles_) {
        put(batch.positions[i]);
      } else {
        put(to_array(cast<float>(to_vec(batch.positions[i]))));
      }
      // With a top byte of zero the bits are never a NaN, which a reader of floats might change.
      if (plan_.has_colors) put(batch.colors[i][0] << 16 | batch.colors[i][1] << 8 | batch.colors[i][2]);
      if (plan_.has_intensities) put(static_cast<float>(batch.intensities[i]));
      if (plan_.has_classes) put(std::uint32_t{batch.classes[i]});
      if (plan_.has_normals) put(batch.normals[i]);
    }
    file_.append(records_);
    count_ += batch.positions.size();
  }

  std::vector<std::string> finish() override {
    if (count_ != plan_.count) throw std::logic_error("the PCD writer got another number of points than was planned");
    file_.commit();
    std::vector<std::string> notes;
    if (doubles_) notes.emplace_back("Positions are float64 to keep their precision; some PCD readers need float32.");
    if (!plan_.georeference.crs_wkt.empty()) {
      notes.emplace_back("PCD has no field for the coordinate system, so it is left out; positions are in metres.");
    }
    return notes;
  }

 private:
  template <class T>
  void put(const T& value) {
    records_.append(as_text(std::as_bytes(std::span(&value, 1))));
  }

  OutputFile file_;
  WritePlan plan_;
  bool doubles_;
  std::string records_;
  std::uint64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Writer<Points>> make_pcd_writer(const std::filesystem::path& path, const WritePlan& plan) {
  return std::make_unique<PcdWriter>(path, plan);
}

}  // namespace scanlight::io

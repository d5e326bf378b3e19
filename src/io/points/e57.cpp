// The element names are those of ASTM E2807.
#include "io/points/e57.h"

#include <E57Format.h>
#include <xercesc/util/PlatformUtils.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "base/fail.h"
#include "io/points/crs.h"
#include "io/points/deliver.h"
#include "io/points/slot.h"

namespace scanlight::io {
namespace {

using Names = std::array<const char*, 3>;
constexpr Names kCartesian = {"cartesianX", "cartesianY", "cartesianZ"};
constexpr Names kSpherical = {"sphericalRange", "sphericalAzimuth", "sphericalElevation"};
constexpr Names kColor = {"colorRed", "colorGreen", "colorBlue"};
constexpr Names kNormal = {"nor:normalX", "nor:normalY", "nor:normalZ"};

void check_header(const InputFile& file) {
  constexpr std::string_view kSignature = "ASTM-E57";
  constexpr Slot<std::uint64_t> kFileBytes{16};
  require_content(file);
  const Bytes start = file.read(0, std::min<std::uint64_t>(file.size(), kFileBytes.end()));
  if (!as_text(start).starts_with(kSignature) || start.size() < kFileBytes.end()) {
    fail_in(file.path(), "is not an E57 file: it does not start with \"{}\" and a header. Check its extension.",
            kSignature);
  }
  if (kFileBytes.get(start.data()) > file.size()) {
    fail_in(file.path(), "is cut short: it promises {} bytes but holds {}. Copy or export it again.",
            kFileBytes.get(start.data()), file.size());
  }
}

/// While the library parses a file's XML with Xerces: Xerces starts and stops without a lock, and would fetch any
/// address that the XML names.
class XmlGuard {
 public:
  XmlGuard() {
    xercesc::XMLPlatformUtils::Initialize();
    network_ = std::exchange(xercesc::XMLPlatformUtils::fgNetAccessor, nullptr);
  }
  XmlGuard(const XmlGuard&) = delete;
  XmlGuard& operator=(const XmlGuard&) = delete;
  ~XmlGuard() {
    xercesc::XMLPlatformUtils::fgNetAccessor = network_;
    xercesc::XMLPlatformUtils::Terminate();
  }

 private:
  static inline std::mutex mutex_;
  std::scoped_lock<std::mutex> lock_{mutex_};
  xercesc::XMLNetAccessor* network_ = nullptr;
};

e57::ImageFile open(const InputFile& file) {
  const XmlGuard guard;
  return {file.path().string(), "r"};
}

double number_at(const e57::StructureNode& parent, const std::string& path, double otherwise) {
  if (!parent.isDefined(path)) return otherwise;
  const e57::Node node = parent.get(path);
  if (node.type() == e57::TypeInteger) return static_cast<double>(e57::IntegerNode(node).value());
  if (node.type() == e57::TypeScaledInteger) return e57::ScaledIntegerNode(node).scaledValue();
  return e57::FloatNode(node).value();
}

/// The range that a sensor's values can take.
struct Limits {
  double low = 0;
  double high = 0;

  /// Writers that do not know the range give that of the number type.
  bool known() const { return high > low && high - low < 1e9; }
  double fraction(double value) const { return (value - low) / (high - low); }
};

class Scan {
 public:
  explicit Scan(const e57::StructureNode& node) : node_(node), records_(node.get("points")) {
    const e57::StructureNode prototype(records_.prototype());
    for (std::int64_t i = 0; i < prototype.childCount(); ++i) {
      fields_.emplace(prototype.get(i).elementName(), prototype.get(i));
    }
    const auto pose = [&](const char* part) { return number_at(node, std::string("pose/") + part, 0); };
    const std::array<double, 4> q = {pose("rotation/w"), pose("rotation/x"), pose("rotation/y"), pose("rotation/z")};
    if (q != std::array<double, 4>{}) world_from_scan_.linear = rotation_from_quaternion(q[0], q[1], q[2], q[3]);
    world_from_scan_.translation = {pose("translation/x"), pose("translation/y"), pose("translation/z")};
  }

  std::uint64_t count() const { return records_.childCount(); }
  bool has_pose() const { return node_.isDefined("pose"); }
  bool has(const char* name) const { return fields_.contains(name); }
  bool has(const Names& names) const { return has(names[0]) && has(names[1]) && has(names[2]); }

  /// From the scan's description, or else from the type of the field.
  Limits limits(const std::string& group, const std::string& field) const {
    const std::string path = group + "/" + field;
    const Limits stated{number_at(node_, path + "Minimum", 0), number_at(node_, path + "Maximum", 0)};
    const auto found = fields_.find(field);
    if (stated.known() || found == fields_.end() || found->second.type() != e57::TypeInteger) return stated;
    const e57::IntegerNode type(found->second);
    return {static_cast<double>(type.minimum()), static_cast<double>(type.maximum())};
  }
  Limits intensity_limits() const { return limits("intensityLimits", "intensity"); }
  Limits color_limits(int channel) const { return limits("colorLimits", kColor[channel]); }

  /// Returns whether more points are wanted. Where `hints` has a scale, values are brought to it by their limits.
  bool read(const ScaleHints& hints, Batcher& batcher, const std::function<double()>& advance);

 private:
  e57::StructureNode node_;
  e57::CompressedVectorNode records_;
  std::map<std::string, e57::Node> fields_;
  Affine3d world_from_scan_;
};

Vec3d from_spherical(const Vec3d& spherical) {
  const auto [range, azimuth, elevation] = spherical;
  const double level = range * std::cos(elevation);
  return {level * std::cos(azimuth), level * std::sin(azimuth), range * std::sin(elevation)};
}

bool Scan::read(const ScaleHints& hints, Batcher& batcher, const std::function<double()>& advance) {
  const std::size_t capacity = std::min<std::uint64_t>(count(), kBatchPoints);
  std::map<std::string, std::vector<double>> storage;
  std::vector<e57::SourceDestBuffer> buffers;
  // A field that the scan lacks reads as zeros.
  const auto request = [&](const char* name) {
    double* values = storage.try_emplace(name, capacity).first->second.data();
    if (has(name)) buffers.emplace_back(node_.destImageFile(), name, values, capacity, true, true);
    return values;
  };
  const auto request_triple = [&](const Names& names) {
    return [x = request(names[0]), y = request(names[1]), z = request(names[2])](std::size_t i) {
      return Vec3d{x[i], y[i], z[i]};
    };
  };
  const bool cartesian = has(kCartesian), has_color = has(kColor), has_normal = has(kNormal);
  const bool has_intensity = has("intensity"), has_class = has("classification");
  const auto position = request_triple(cartesian ? kCartesian : kSpherical);
  const auto color = request_triple(kColor);
  const auto normal = request_triple(kNormal);
  const double* invalid = request(cartesian ? "cartesianInvalidState" : "sphericalInvalidState");
  const double* intensity = request("intensity");
  const double* classification = request("classification");
  const Limits intensity_range = hints.intensity_factor ? intensity_limits() : Limits{0, 1};
  const std::array<Limits, 3> color_range = {color_limits(0), color_limits(1), color_limits(2)};

  e57::CompressedVectorReader reader = records_.reader(buffers);
  Record record;
  for (std::uint64_t found = 0; found < count();) {
    const std::size_t size = reader.read();
    if (size == 0) fail_cut_short(node_.destImageFile().fileName(), count(), std::to_string(found));
    found += size;
    for (std::size_t i = 0; i < size; ++i) {
      const double progress = advance();
      if (invalid[i] != 0) {
        batcher.count_invalid();
        continue;
      }
      record.set(kPositionFields, to_array(world_from_scan_ * (cartesian ? position(i) : from_spherical(position(i)))));
      if (has_normal) record.set(kNormalFields, to_array(world_from_scan_.linear * normal(i)));
      if (has_intensity) record.set(Field::intensity, intensity_range.fraction(intensity[i]));
      if (has_class) record.set(Field::classification, classification[i]);
      for (int channel = 0; channel < 3 && has_color; ++channel) {
        const double value = color(i)[channel];
        record.set(kColorFields[channel], hints.color_bits ? 255 * color_range[channel].fraction(value) : value);
      }
      if (!batcher.add(record, progress)) return false;
    }
  }
  return batcher.flush();
}

std::vector<Scan> list_scans(const InputFile& file, const e57::StructureNode& root) {
  std::vector<Scan> scans;
  if (!root.isDefined("data3D")) return scans;
  const e57::VectorNode list(root.get("data3D"));
  for (std::int64_t i = 0; i < list.childCount(); ++i) {
    const Scan scan{e57::StructureNode(list.get(i))};
    if (scan.count() == 0) continue;
    if (!scan.has(kCartesian) && !scan.has(kSpherical)) {
      fail_in(file.path(), "has no Cartesian or spherical coordinates in scan {}. Export it again.", i + 1);
    }
    // Records of constants take no space, so a tiny file could otherwise promise points without end.
    if (scan.count() / 1024 > file.size()) {
      fail_in(file.path(), "is damaged: scan {} promises {} points in {} bytes. Export it again.", i + 1, scan.count(),
              file.size());
    }
    scans.push_back(scan);
  }
  return scans;
}

/// Stated limits put scans from different instruments on one scale, but only if every scan has them.
ScaleHints hints_for(const std::vector<Scan>& scans, const ReadOptions& options) {
  ScaleHints hints{.color_bits = 8, .intensity_factor = 65535};
  for (const Scan& scan : scans) {
    hints.expects_colors |= scan.has(kColor);
    hints.expects_intensities |= scan.has("intensity");
    if (scan.has("intensity") && !scan.intensity_limits().known()) hints.intensity_factor.reset();
    for (int channel = 0; channel < 3 && scan.has(kColor); ++channel) {
      if (options.color_bits || !scan.color_limits(channel).known()) hints.color_bits.reset();
    }
  }
  return hints;
}

/// E57 is always in metres, so a system in other units does not describe its coordinates.
std::string stated_wkt(const e57::StructureNode& root) {
  if (!root.isDefined("coordinateMetadata")) return "";
  const std::string wkt = crs_wkt(e57::StringNode(root.get("coordinateMetadata")).value());
  return is_projected_in_metres(wkt) ? wkt : "";
}

FileFacts read_scans(const InputFile& file, const e57::StructureNode& root, const ReadOptions& options, Sink& sink) {
  std::vector<Scan> scans = list_scans(file, root);
  PointSource source{.hints = hints_for(scans, options), .crs_wkt = stated_wkt(root), .stated_up = Axis::z};
  const auto unposed = std::ranges::count_if(scans, [](const Scan& scan) { return !scan.has_pose(); });
  if (scans.size() > 1 && unposed > 0) {
    source.notes.push_back(
        fmt::format("{} of the {} scans have no pose and stay where they are.", unposed, scans.size()));
  }
  source.read = [&](const TakeBatch& take) {
    double total = 0;
    for (const Scan& scan : scans) total += static_cast<double>(scan.count());
    const std::function<double()> advance = [total, done = 0.0]() mutable { return ++done / total; };
    Batcher batcher(take);
    for (Scan& scan : scans) {
      if (!scan.read(source.hints, batcher, advance)) return;
    }
  };
  return deliver(file, source, options, sink);
}

}  // namespace

FileFacts read_e57(const InputFile& file, const ReadOptions& options, Sink& sink) {
  check_header(file);
  try {
    const e57::ImageFile image = open(file);
    return read_scans(file, image.root(), options, sink);
  } catch (const e57::E57Exception& error) {
    fail_in(file.path(), "is damaged: {}. Copy or export it again.",
            e57::Utilities::errorCodeToString(error.errorCode()));
  }
}

}  // namespace scanlight::io

// COLMAP stores camera_from_world, and has its pixel centres at half-integers as this library does.

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>

#include "io/common/text.h"
#include "io/sensors/camera_files.h"
#include "math/affine.h"

namespace scanlight::io {
namespace {

struct Model {
  std::string_view name;
  int focal_lengths = 0, coefficients = 0;  ///< No focal length stands for a model that is not read.
  Projection projection = Projection::pinhole;
};

/// By number.
constexpr std::array<Model, 11> kModels{{{"SIMPLE_PINHOLE", 1, 0},
                                         {"PINHOLE", 2, 0},
                                         {"SIMPLE_RADIAL", 1, 1},
                                         {"RADIAL", 1, 2},
                                         {"OPENCV", 2, 4},
                                         {"OPENCV_FISHEYE", 2, 4, Projection::fisheye},
                                         {"FULL_OPENCV", 2, 8},
                                         {"FOV"},
                                         {"SIMPLE_RADIAL_FISHEYE", 1, 1, Projection::fisheye},
                                         {"RADIAL_FISHEYE", 1, 2, Projection::fisheye},
                                         {"THIN_PRISM_FISHEYE"}}};

/// The values of a text file, record by record.
class TextSource {
 public:
  explicit TextSource(const std::filesystem::path& path) : file_(path), lines_(file_) {}

  bool next_record() {
    std::optional<std::string_view> line;
    while ((line = lines_.next_filled()) && line->starts_with('#')) {
    }
    rest_ = line.value_or("");
    return line.has_value();
  }
  std::int64_t id() { return lines_.integer(take_word(rest_)); }
  std::int64_t size() { return id(); }
  double number() { return lines_.number(take_word(rest_)); }
  Model model() {
    const std::string_view name = take_word(rest_);
    const auto* const found = std::ranges::find(kModels, name, &Model::name);
    return found == kModels.end() ? Model{name} : *found;
  }
  void end_camera() {
    if (!trim(rest_).empty()) fail("this camera has more parameters than its model.");
  }
  /// The line of observations follows, and may be empty.
  std::string name_and_observations() {
    std::string name(trim(rest_));
    std::string_view observations = lines_.next().value_or("");
    int words = 0;
    while (!take_word(observations).empty()) ++words;
    if (words % 3 != 0) fail("each image needs a second line, which is empty or has X, Y and POINT3D_ID in threes.");
    return name;
  }
  [[noreturn]] void fail(std::string_view problem) const { lines_.fail("{}", problem); }

 private:
  InputFile file_;
  LineReader lines_;
  std::string_view rest_;
};

/// The same of a binary file.
class BinarySource {
 public:
  explicit BinarySource(const std::filesystem::path& path) : file_(path), count_(take<std::uint64_t>()) {}

  bool next_record() { return record_++ < count_; }
  std::int64_t id() { return take<std::uint32_t>(); }
  std::int64_t size() { return take<std::int64_t>(); }
  double number() { return take<double>(); }
  Model model() {
    const auto number = take<std::uint32_t>();
    if (number >= kModels.size()) fail(fmt::format("the camera model number {} is not known.", number));
    return kModels[number];
  }
  static void end_camera() {}
  std::string name_and_observations() {
    constexpr std::uint64_t kLongestName = 4096, kObservationBytes = 24;
    std::string name(as_text(file_.read(offset_, min(kLongestName, file_.size() - offset_))));
    name.resize(min(name.find('\0'), name.size()));
    offset_ += name.size() + 1;
    const auto observations = take<std::uint64_t>();
    if (observations > (file_.size() - offset_) / kObservationBytes) fail("the file is cut short.");
    offset_ += observations * kObservationBytes;
    return name;
  }
  [[noreturn]] void fail(std::string_view problem) const { fail_in(file_.path(), "record {}: {}", record_, problem); }

 private:
  template <class T>
  T take() {
    T value;
    file_.read(std::exchange(offset_, offset_ + sizeof(T)), std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  InputFile file_;
  std::uint64_t offset_ = 0, record_ = 0, count_;
};

template <class Source>
double finite(Source& source) {
  const double value = source.number();
  if (!(abs(value) < 1e12)) source.fail(fmt::format("{} is out of range.", value));
  return value;
}

template <class Source>
std::map<std::int64_t, Camera> read_lenses(const std::filesystem::path& path) {
  std::map<std::int64_t, Camera> cameras;
  for (Source source(path); source.next_record(); source.end_camera()) {
    const std::int64_t id = source.id();
    const Model model = source.model();
    if (model.focal_lengths == 0)
      source.fail(
          fmt::format("the camera model {} is not read. Run `colmap image_undistorter` first.", excerpt(model.name)));
    const std::int64_t width = source.size(), height = source.size();
    if (min(width, height) < 1 || max(width, height) > Camera::kLargestSide)
      source.fail(fmt::format("a picture's sides must be 1 to {}.", Camera::kLargestSide));
    Camera camera{model.projection, static_cast<int>(width), static_cast<int>(height), finite(source)};
    camera.fy = model.focal_lengths == 2 ? finite(source) : camera.fx;
    camera.cx = finite(source), camera.cy = finite(source);
    for (int i = 0; i < model.coefficients; ++i) camera.distortion[i] = finite(source);
    if (min(camera.fx, camera.fy) < 1e-6) source.fail("a focal length must be positive.");
    if (!cameras.emplace(id, camera).second) source.fail(fmt::format("the camera {} is given twice.", id));
  }
  return cameras;
}

template <class Source>
std::vector<PosedCamera> read_model(const std::filesystem::path& folder, const std::string& extension) {
  const std::map<std::int64_t, Camera> lenses = read_lenses<Source>(folder / ("cameras" + extension));
  std::vector<PosedCamera> cameras;
  for (Source source(folder / ("images" + extension)); source.next_record();) {
    source.id();
    std::array<double, 7> v;
    for (double& value : v) value = finite(source);
    if (abs(std::hypot(std::hypot(v[0], v[1]), v[2], v[3]) - 1) > 0.02)
      source.fail("the quaternion's length is not 1.");
    const std::int64_t lens = source.id();
    if (!lenses.contains(lens)) source.fail(fmt::format("there is no camera {} in cameras{}.", lens, extension));
    const Affine3d world_from_camera =
        inverse(Affine3d{rotation_from_quaternion(v[0], v[1], v[2], v[3]), {v[4], v[5], v[6]}});
    PosedCamera& camera = cameras.emplace_back(lenses.at(lens), kIdentity, source.name_and_observations());
    const Mat3d& m = world_from_camera.linear;
    for (int row = 0; row < 3; ++row)
      camera.pose[row] = {m.x[row], m.y[row], m.z[row], world_from_camera.translation[row]};
  }
  if (cameras.empty()) fail_in(folder / ("images" + extension), "has no images.");
  std::ranges::stable_sort(cameras, {}, &PosedCamera::name);
  return cameras;
}

}  // namespace

std::vector<PosedCamera> read_colmap_cameras(const std::filesystem::path& folder, bool binary) {
  return binary ? read_model<BinarySource>(folder, ".bin") : read_model<TextSource>(folder, ".txt");
}

}  // namespace scanlight::io

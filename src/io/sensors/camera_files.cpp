#include "io/sensors/camera_files.h"

#include <fmt/ranges.h>

#include <map>

#include "base/fail.h"
#include "base/file.h"
#include "io/common/text.h"
#include "io/image/decode.h"
#include "io/sensors/document.h"
#include "sensor/track.h"

namespace scanlight::io {
namespace {

namespace fs = std::filesystem;

constexpr double kLeastFocal = 1e-6, kMostFocal = 1e12;

int side_of(const Document& value) { return value.whole(1, Camera::kLargestSide); }

/// `rotation` has rows of `stride` numbers.
Pose pose_of(const Document& place, std::span<const double> rotation, int stride, const Double3& position) {
  Pose pose = kIdentity;
  for (int row = 0; row < 3; ++row)
    pose[row] = {rotation[row * stride], rotation[row * stride + 1], rotation[row * stride + 2], position[row]};
  const auto column = [&](int i) { return Vec3d{pose[0][i], pose[1][i], pose[2][i]}; };
  if (!is_rotation({column(0), column(1), column(2)}))
    place.fail("this matrix scales or mirrors; a camera's must only turn and move.");
  return pose;
}

std::vector<PosedCamera> read_3dgs(const Document& file) {
  std::vector<PosedCamera> cameras;
  for (const Document& item : file.items()) {
    const int width = side_of(item["width"]), height = side_of(item["height"]);
    const std::vector<double> position = item["position"].numbers(3);
    const std::optional<Document> name = item.find({"img_name", "id"});
    cameras.push_back(
        {{Projection::pinhole, width, height, item["fx"].number(kLeastFocal, kMostFocal),
          item["fy"].number(kLeastFocal, kMostFocal), item.number_or("cx", width / 2.0),
          item.number_or("cy", height / 2.0)},
         pose_of(item["rotation"], item["rotation"].numbers(9), 3, {position[0], position[1], position[2]}),
         name ? name->text() : ""});
  }
  return cameras;
}

/// The original NeRF files leave the size to their pictures.
std::array<int, 2> size_of_picture(const Document& frame, const fs::path& folder) {
  const std::string name = frame["file_path"].text();
  for (const fs::path& path : {folder / name, folder / (name + ".png")}) {
    if (std::error_code absent; !fs::is_regular_file(path, absent)) continue;
    try {
      const Image image = decode_image(InputFile(path).read_all());
      return {image.width, image.height};
    } catch (const Error& error) {
      fail_in(path, "{}", error.what());
    }
  }
  frame.fail(fmt::format("neither w and h nor the picture {} is there to give a size.", excerpt(name)));
}

/// A frame's own intrinsics come before the file's.
Camera nerf_camera(const Document& file, const Document& frame, const fs::path& folder) {
  const auto find = [&](std::string_view key) { return frame.find({key}) ? frame.find({key}) : file.find({key}); };
  const auto number = [&](std::string_view key, double fallback) {
    return frame.number_or(key, file.number_or(key, fallback));
  };
  const std::optional<Document> w = find("w"), h = find("h"), named = find("camera_model"),
                                is_fisheye = find("is_fisheye");
  const auto [width, height] = w && h ? std::array{side_of(*w), side_of(*h)} : size_of_picture(frame, folder);
  const std::string model = named                                        ? named->text()
                            : is_fisheye && is_fisheye->text() == "true" ? "OPENCV_FISHEYE"
                                                                         : "OPENCV";
  if (model == "EQUIRECTANGULAR")
    return {Projection::equirectangular, width,       height,      width / radians(360),
            height / radians(180),       width / 2.0, height / 2.0};
  const bool fisheye = model == "OPENCV_FISHEYE";
  if (named && !fisheye && model != "OPENCV" && !model.ends_with("PINHOLE") && !model.ends_with("RADIAL"))
    named->fail(fmt::format("the camera model {} is not known. Undistort the pictures first.", excerpt(model)));

  const auto focal = [&](const std::string& axis, int size) -> std::optional<double> {
    if (const auto length = find("fl_" + axis)) return length->number(kLeastFocal, kMostFocal);
    if (const auto angle = find("camera_angle_" + axis)) return size / 2.0 / std::tan(angle->number(1e-6, 3.14) / 2);
    return std::nullopt;
  };
  const std::optional<double> fx = focal("x", width);
  if (!fx) frame.fail("this frame has neither fl_x nor camera_angle_x.");
  Camera camera{fisheye ? Projection::fisheye : Projection::pinhole,
                width,
                height,
                *fx,
                focal("y", height).value_or(*fx),
                number("cx", width / 2.0),
                number("cy", height / 2.0)};
  camera.distortion =
      fisheye
          ? std::array<double, 8>{number("k1", 0), number("k2", 0), number("k3", 0), number("k4", 0)}
          : std::array<double, 8>{number("k1", 0), number("k2", 0), number("p1", 0), number("p2", 0), number("k3", 0)};
  // Here k4 multiplies r^8, which OpenCV's model lacks.
  if (!fisheye && number("k4", 0) != 0) find("k4").value_or(frame).fail("k4 is only for the model OPENCV_FISHEYE.");
  return camera;
}

std::vector<PosedCamera> read_nerf(const Document& file, const fs::path& folder) {
  std::vector<PosedCamera> cameras;
  for (const Document& frame : file["frames"].items()) {
    const Document matrix = frame["transform_matrix"];
    const std::vector<double> m = matrix.numbers(matrix.numbers().size() == 12 ? 12 : 16);
    Pose pose = pose_of(matrix, m, 4, {m[3], m[7], m[11]});
    for (int row = 0; row < 3; ++row)
      pose[row][1] = -pose[row][1], pose[row][2] = -pose[row][2];  // From y up and z back.
    const std::optional<Document> name = frame.find({"file_path"});
    cameras.push_back({nerf_camera(file, frame, folder), pose, name ? name->text() : ""});
  }
  return cameras;
}

}  // namespace

Camera read_calibration(const fs::path& path) {
  const Document file = Document::read(path, "a camera's calibration");
  const Document matrix = file.get({"camera_matrix", "cameramatrix", "k"});
  const std::vector<double> k = matrix.numbers(9);
  if (!(k[0] >= kLeastFocal && k[4] >= kLeastFocal) || k[1] != 0 || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1)
    matrix.fail("the camera matrix must be fx, 0, cx, 0, fy, cy, 0, 0, 1, with fx and fy positive.");
  Camera camera{Projection::pinhole,
                side_of(file.get({"image_width", "width"})),
                side_of(file.get({"image_height", "height"})),
                k[0],
                k[4],
                k[2] + 0.5,
                k[5] + 0.5};

  if (const auto model = file.find({"distortion_model"})) {
    static const std::map<std::string, Projection> models{{"plumb_bob", Projection::pinhole},
                                                          {"rational_polynomial", Projection::pinhole},
                                                          {"radtan", Projection::pinhole},
                                                          {"", Projection::pinhole},
                                                          {"equidistant", Projection::fisheye},
                                                          {"fisheye", Projection::fisheye},
                                                          {"orthographic", Projection::orthographic},
                                                          {"equirectangular", Projection::equirectangular}};
    if (!models.contains(model->text()))
      model->fail(
          fmt::format("the model {} is not plumb_bob, rational_polynomial or equidistant.", excerpt(model->text())));
    camera.projection = models.at(model->text());
  } else if (file.number_or("fisheye_model", 0) != 0) {
    camera.projection = Projection::fisheye;
  }
  const Document list = file.get({"distortion_coefficients", "dist_coeffs", "distcoeffs", "dist_coeff", "dist", "d"});
  const std::vector<double> coefficients = list.numbers();
  const std::size_t most = camera.projection == Projection::pinhole   ? 8
                           : camera.projection == Projection::fisheye ? 4
                                                                      : 0;
  for (std::size_t i = 0; i < coefficients.size(); ++i) {
    if (i < most) camera.distortion[i] = coefficients[i];
    if (i >= most && coefficients[i] != 0)
      list.fail(fmt::format("this model has {} coefficients; those after them must be 0.", most));
  }
  return camera;
}

std::vector<PosedCamera> read_cameras(const fs::path& path) {
  std::error_code absent;
  if (fs::is_directory(path, absent)) {
    for (const fs::path& folder : {path, path / "0", path / "sparse", path / "sparse/0"}) {
      if (fs::exists(folder / "images.bin", absent)) return read_colmap_cameras(folder, true);
      if (fs::exists(folder / "images.txt", absent)) return read_colmap_cameras(folder, false);
    }
    for (const char* name : {"transforms.json", "cameras.json"}) {
      if (fs::exists(path / name, absent)) return read_cameras(path / name);
    }
    fail_in(path, "holds no COLMAP model, transforms.json or cameras.json.");
  }
  const InputFile exists(path);
  const std::string extension = lower_extension(path);
  if (extension == ".txt" || extension == ".bin") return read_colmap_cameras(path.parent_path(), extension == ".bin");
  if (extension != ".json")
    fail_in(path, "is not a COLMAP model, transforms.json or cameras.json. For one lens, use --calibration.");
  const Document file = Document::read(path, "a list of cameras");
  return file.is_list() ? read_3dgs(file) : read_nerf(file, path.parent_path());
}

RosIntrinsics::RosIntrinsics(const Camera& c)
    : matrix{c.fx, 0, c.cx - 0.5, 0, c.fy, c.cy - 0.5, 0, 0, 1},
      projection{c.fx, 0, c.cx - 0.5, 0, 0, c.fy, c.cy - 0.5, 0, 0, 0, 1, 0} {
  const bool rational = c.distortion[5] != 0 || c.distortion[6] != 0 || c.distortion[7] != 0;
  const auto [name, count] = c.projection == Projection::fisheye           ? std::pair("equidistant", 4)
                             : c.projection == Projection::orthographic    ? std::pair("orthographic", 0)
                             : c.projection == Projection::equirectangular ? std::pair("equirectangular", 0)
                             : rational                                    ? std::pair("rational_polynomial", 8)
                                                                           : std::pair("plumb_bob", 5);
  model = name;
  distortion.assign(c.distortion.begin(), c.distortion.begin() + count);
}

std::string calibration_text(const Camera& camera, std::string_view name) {
  const RosIntrinsics ros(camera);
  const auto matrix = [](std::string_view key, std::size_t rows, std::span<const double> values) {
    return fmt::format("{}:\n  rows: {}\n  cols: {}\n  data: [{:#}]\n", key, rows, values.size() / rows,
                       fmt::join(values, ", "));
  };
  return fmt::format("image_width: {}\nimage_height: {}\ncamera_name: {}\n{}distortion_model: {}\n{}{}{}", camera.width,
                     camera.height, name, matrix("camera_matrix", 3, ros.matrix), ros.model,
                     matrix("distortion_coefficients", 1, ros.distortion),
                     matrix("rectification_matrix", 3, std::array<double, 9>{1, 0, 0, 0, 1, 0, 0, 0, 1}),
                     matrix("projection_matrix", 3, ros.projection));
}

}  // namespace scanlight::io

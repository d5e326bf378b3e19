#include "support/reference.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "math/axes.h"
#include "math/color.h"

namespace scanlight::test {
namespace {

struct Pixel {
  Vec3d display;
  double depth_m = kInfinity;
  bool on_the_edge = false;
};

struct Eye {
  Camera camera;
  Affine3d camera_from_world;

  bool pinhole() const { return camera.projection == Projection::pinhole; }
  bool in_range(double depth_m) const { return depth_m >= camera.near && depth_m <= camera.far; }
  Vec2<double> project(const Vec3d& p) const {
    const double w = pinhole() ? p.z : 1;
    return {camera.fx * p.x / w + camera.cx, camera.fy * p.y / w + camera.cy};
  }
  /// The origin and the direction, which has z = 1.
  std::pair<Vec3d, Vec3d> ray(int x, int y) const {
    const double u = (x + 0.5 - camera.cx) / camera.fx, v = (y + 0.5 - camera.cy) / camera.fy;
    return pinhole() ? std::pair{Vec3d{}, Vec3d{u, v, 1}} : std::pair{Vec3d{u, v, 0}, Vec3d{0, 0, 1}};
  }
};

void draw_points(const Eye& eye, const Points& points, const Affine3d& world_from_object, std::vector<Pixel>& pixels) {
  for (std::size_t i = 0; i < points.positions.size(); ++i) {
    const Vec3d p = eye.camera_from_world * (world_from_object * to_vec(points.positions[i]));
    const auto [x, y] = eye.project(p);
    if (!eye.in_range(p.z) || x < 0 || y < 0 || x >= eye.camera.width || y >= eye.camera.height) continue;
    Pixel& pixel = pixels[static_cast<int>(y) * eye.camera.width + static_cast<int>(x)];
    if (p.z < pixel.depth_m) pixel = {cast<double>(to_vec(points.colors[i])) / 255.0, p.z};
  }
}

Vec3d surface_color(const Mesh& mesh, const std::array<std::uint32_t, 3>& corners, const Vec3d& weights,
                    const Vec3d& normal_in_world) {
  const auto mixed = [&](const auto& values, int channel) {
    return weights.x * values[corners[0]][channel] + weights.y * values[corners[1]][channel] +
           weights.z * values[corners[2]][channel];
  };
  const Vec3d sun{0.78, 0.73, 0.64}, above{0.40, 0.44, 0.52}, below{0.20, 0.19, 0.17};
  const Vec3d towards_sun = direction_from_angles(Axis::z, Sun{}.azimuth, Sun{}.elevation);
  const double sunward = normal_in_world.x * towards_sun.x + normal_in_world.y * towards_sun.y;
  const Vec3d light = sun * max(dot(normal_in_world, towards_sun), 0.0) +
                      (below + (above - below) * (0.5 + 0.5 * normal_in_world.z)) * (1 + 0.4 * sun.x * sunward);
  Vec3d display;
  for (int channel = 0; channel < 3; ++channel) {
    double value = mesh.material.base_color[channel] * (mesh.colors.empty() ? 1 : mixed(mesh.colors, channel));
    if (const Image* image = mesh.material.base_color_texture.image.get()) {
      const auto texel = [&](int axis, int size) {
        return static_cast<int>((mixed(mesh.uvs, axis) - std::floor(mixed(mesh.uvs, axis))) * size);
      };
      value *=
          linear_of_byte()[image
                               ->rgba[4 * (texel(1, image->height) * image->width + texel(0, image->width)) + channel]];
    }
    display[channel] = exact_srgb_from_linear(mesh.material.unlit ? value : value * light[channel]);
  }
  return display;
}

void draw_mesh(const Eye& eye, const Mesh& mesh, const Affine3d& world_from_object, std::vector<Pixel>& pixels) {
  std::vector<Vec3d> vertices(mesh.positions.size());
  std::ranges::transform(mesh.positions, vertices.begin(),
                         [&](const Double3& p) { return eye.camera_from_world * (world_from_object * to_vec(p)); });
  const double handedness = std::copysign(1.0, determinant(world_from_object.linear));
  tbb::parallel_for(0, eye.camera.width * eye.camera.height, [&](int index) {
    const auto [origin, direction] = eye.ray(index % eye.camera.width, index / eye.camera.width);
    for (const auto& corners : mesh.triangles) {
      const Vec3d a = vertices[corners[0]] - origin, b = vertices[corners[1]] - origin,
                  c = vertices[corners[2]] - origin;
      Vec3d weights{dot(direction, cross(b, c)), dot(direction, cross(c, a)), dot(direction, cross(a, b))};
      weights = weights / (weights.x + weights.y + weights.z);
      const double depth_m = dot(weights, Vec3d{a.z, b.z, c.z});
      if (!(weights.x >= 0 && weights.y >= 0 && weights.z >= 0) || !eye.in_range(depth_m) ||
          depth_m >= pixels[index].depth_m)
        continue;
      Vec3d normal = cross(b - a, c - a) * handedness;
      const bool from_behind = dot(normal, direction) > 0;
      if (from_behind && !mesh.material.double_sided) continue;
      normal = transpose(eye.camera_from_world.linear) * normal;
      if (!mesh.normals.empty()) {
        Vec3d sum;
        for (int i = 0; i < 3; ++i) sum = sum + cast<double>(to_vec(mesh.normals[corners[i]])) * weights[i];
        normal = normal_matrix(world_from_object.linear) * sum;
      }
      pixels[index] = {surface_color(mesh, corners, weights, normalize(from_behind ? -normal : normal)), depth_m};
    }
  });
}

/// From the definition, through the associated Legendre functions, with the Condon-Shortley sign that 3DGS has.
double real_harmonic(int degree, int order, const Vec3d& direction) {
  const double value = std::sph_legendre(degree, std::abs(order), std::acos(clamp(direction.z, -1.0, 1.0)));
  const double angle = std::abs(order) * std::atan2(direction.y, direction.x);
  return order == 0 ? value : std::sqrt(2.0) * value * (order > 0 ? std::cos(angle) : std::sin(angle));
}

struct Ellipse {
  Vec3d centre_m, color, plane;  ///< `plane` is the normal of the plane of peak response.
  double x, y, xx, xy, yy, opacity;
};

Ellipse project_splat(const Eye& eye, const Splats& splats, std::size_t i, const Affine3d& world_from_object) {
  const Camera& camera = eye.camera;
  const Mat3d camera_from_object = eye.camera_from_world.linear * world_from_object.linear;
  const Vec3d p = eye.camera_from_world * (world_from_object * to_vec(splats.positions[i]));
  const Float4& q = splats.rotations[i];
  const Mat3d shape = camera_from_object * rotation_from_quaternion<double>(q[0], q[1], q[2], q[3]) *
                      diagonal(cast<double>(to_vec(splats.scales[i])));
  const Mat3d covariance = shape * transpose(shape);
  Vec3d across{camera.fx, 0, 0}, down{0, camera.fy, 0};
  if (eye.pinhole()) {
    const double limit_x = 1.3 * camera.cx / camera.fx, limit_y = 1.3 * camera.cy / camera.fy;
    across = Vec3d{1, 0, -clamp(p.x / p.z, -limit_x, limit_x)} * (camera.fx / p.z);
    down = Vec3d{0, 1, -clamp(p.y / p.z, -limit_y, limit_y)} * (camera.fy / p.z);
  }
  const double xx = dot(across, covariance * across), xy = dot(across, covariance * down),
               yy = dot(down, covariance * down);
  const double compensation =
      splats.antialiased ? std::sqrt((xx * yy - xy * xy) / ((xx + 0.3) * (yy + 0.3) - xy * xy)) : 1;

  const Vec3d sight = normalize(inverse(camera_from_object) * (eye.pinhole() ? p : Vec3d{0, 0, 1}));
  Vec3d color{0.5, 0.5, 0.5};
  const Float3* sh = &splats.sh[i * square(splats.sh_degree + 1)];
  for (int degree = 0; degree <= splats.sh_degree; ++degree) {
    for (int order = -degree; order <= degree; ++order)
      color = color + cast<double>(to_vec(*sh++)) * real_harmonic(degree, order, sight);
  }
  const Vec3d plane = normal_matrix(shape) * (inverse(shape) * cross(across, down));
  return {p,
          max(color, Vec3d{}),
          plane,
          eye.project(p).x,
          eye.project(p).y,
          xx + 0.3,
          xy,
          yy + 0.3,
          splats.opacities[i] * compensation};
}

void draw_splats(const Eye& eye, const ReferenceScene& scene, std::vector<Pixel>& pixels) {
  std::vector<Ellipse> ellipses;
  for (const auto& [splats, pose] : scene.splats) {
    const std::size_t first = ellipses.size();
    ellipses.resize(first + splats.positions.size());
    tbb::parallel_for(first, ellipses.size(),
                      [&](std::size_t i) { ellipses[i] = project_splat(eye, splats, i - first, pose); });
  }
  std::erase_if(ellipses, [&](const Ellipse& e) { return !eye.in_range(e.centre_m.z); });
  std::ranges::stable_sort(ellipses, {}, [](const Ellipse& e) { return e.centre_m.z; });

  std::vector<Pixel> blended(pixels.size());
  std::vector<double> transmittances(pixels.size(), 1);
  for (const Ellipse& e : ellipses) {
    const auto span = [](double middle, double variance, int size) {
      return std::pair{static_cast<int>(clamp(middle - 3.4 * std::sqrt(variance), 0, size)),
                       static_cast<int>(clamp(middle + 3.4 * std::sqrt(variance) + 1, 0, size))};
    };
    const auto [x0, x1] = span(e.x, e.xx, eye.camera.width);
    const auto [y0, y1] = span(e.y, e.yy, eye.camera.height);
    for (int y = y0; y < y1; ++y) {
      for (int x = x0; x < x1; ++x) {
        const int index = y * eye.camera.width + x;
        const double dx = x + 0.5 - e.x, dy = y + 0.5 - e.y;
        const double alpha =
            min(0.99, e.opacity * std::exp(-0.5 * (e.yy * dx * dx - 2 * e.xy * dx * dy + e.xx * dy * dy) /
                                           (e.xx * e.yy - e.xy * e.xy)));
        if (alpha < 1.0 / 255) continue;
        const auto [origin, direction] = eye.ray(x, y);
        const double depth_m = dot(e.plane, e.centre_m - origin) / dot(e.plane, direction);
        if (depth_m > pixels[index].depth_m) continue;
        double& transmittance = transmittances[index];
        blended[index].display = blended[index].display + e.color * (alpha * transmittance);
        if (transmittance > 0.5 && transmittance * (1 - alpha) <= 0.5) blended[index].depth_m = depth_m;
        transmittance *= 1 - alpha;
        if (std::abs(transmittance - 0.5) < 0.5 / 255) blended[index].on_the_edge = true;
      }
    }
  }
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    pixels[i] = {blended[i].display + pixels[i].display * transmittances[i], min(blended[i].depth_m, pixels[i].depth_m),
                 blended[i].on_the_edge};
  }
}

}  // namespace

ReferencePicture render_reference(const ReferenceScene& scene, const Camera& camera, const Pose& pose) {
  const auto column = [&](int i) { return Vec3d{pose[0][i], pose[1][i], pose[2][i]}; };
  const Eye eye{camera, inverse(Affine3d{{column(0), column(1), column(2)}, column(3)})};
  std::vector<Pixel> pixels(static_cast<std::size_t>(camera.width) * camera.height, {scene.background});
  for (const auto& [mesh, world_from_object] : scene.meshes) draw_mesh(eye, mesh, world_from_object, pixels);
  for (const auto& [points, world_from_object] : scene.points) draw_points(eye, points, world_from_object, pixels);
  draw_splats(eye, scene, pixels);

  ReferencePicture picture;
  for (const Pixel& pixel : pixels) {
    picture.color.insert(picture.color.end(),
                         {to_byte(pixel.display.x), to_byte(pixel.display.y), to_byte(pixel.display.z)});
    picture.on_the_edge.push_back(pixel.on_the_edge);
    picture.depth_m.push_back(static_cast<float>(pixel.depth_m));
  }
  return picture;
}

double psnr(std::span<const std::uint8_t> a, std::span<const std::uint8_t> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += square(a[i] - b[i]);
  return 10 * std::log10(255.0 * 255 * static_cast<double>(a.size()) / max(sum, 1e-9));
}

}  // namespace scanlight::test

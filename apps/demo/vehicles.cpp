#include <algorithm>
#include <functional>
#include <numbers>

#include "street.h"

namespace demo {
namespace {

using scanlight::Mesh;
using Surface = std::function<Double3(double u, double v)>;

/// Adds a surface over the unit square, with smooth normals.
void add_surface(Mesh& mesh, int columns, int rows, const Surface& surface) {
  for (int i = 0; i < (columns + 1) * (rows + 1); ++i) {
    const int column = i % (columns + 1), row = i / (columns + 1);
    const double u = static_cast<double>(column) / columns,
                 v = std::clamp(static_cast<double>(row) / rows, 1e-3, 1 - 1e-3);
    const Double3 a = surface(u + 1e-4, v) + surface(u - 1e-4, v) * -1,
                  b = surface(u, v + 1e-4) + surface(u, v - 1e-4) * -1;
    const Double3 n{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    const auto here = static_cast<std::uint32_t>(mesh.positions.size()), above = here + columns + 1;
    mesh.positions.push_back(surface(u, static_cast<double>(row) / rows));
    mesh.normals.push_back({static_cast<float>(n[0] / length(n)), static_cast<float>(n[1] / length(n)),
                            static_cast<float>(n[2] / length(n))});
    if (column < columns && row < rows)
      mesh.triangles.insert(mesh.triangles.end(), {{here, here + 1, above + 1}, {here, above + 1, above}});
  }
}

/// A superellipsoid: a box whose corners are rounder as `roundness` goes from 0 to 1. It narrows upwards by `taper`.
void add_blob(Mesh& mesh, const Double3& centre, const Double3& half, double roundness, double taper = 0,
              int axis = 2) {
  add_surface(mesh, 64, 32, [=](double u, double v) {
    const double longitude = 2 * std::numbers::pi * u, latitude = std::numbers::pi * (v - 0.5);
    const Double3 d{std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
                    std::sin(latitude)};
    const auto norm = [&](double a, double b) {
      return std::pow(std::pow(std::abs(a), 2 / roundness) + std::pow(std::abs(b), 2 / roundness), roundness / 2);
    };
    // About y, the section is a circle: a wheel.
    const Double3 p = d * (1 / (axis == 2 ? norm(norm(d[0], d[1]), d[2]) : norm(std::hypot(d[0], d[2]), d[1])));
    return centre +
           Double3{p[0] * half[0] * (1 - taper * p[2]), p[1] * half[1] * (1 - 0.4 * taper * p[2]), p[2] * half[2]};
  });
}

Mesh part(const scanlight::Float4& color, float roughness, float metallic = 0, const scanlight::Float3& emission = {}) {
  return {.material = {.base_color = color, .emission = emission, .metallic = metallic, .roughness = roughness}};
}

/// Wheels and lights.
void add_fittings(std::vector<Mesh>& parts, const Double3& half, double axle_m, double wheel_m) {
  Mesh tyres = part({0.015F, 0.015F, 0.015F, 1}, 0.8F), hubs = part({0.8F, 0.8F, 0.82F, 1}, 0.3F, 1);
  Mesh front = part({0.9F, 0.9F, 0.9F, 1}, 0.2F, 0, {0.7F, 0.66F, 0.5F}),
       back = part({0.4F, 0, 0, 1}, 0.2F, 0, {0.5F, 0.01F, 0.01F});
  for (const double side : {-1.0, 1.0}) {
    for (const double x : {-axle_m, axle_m}) {
      add_blob(tyres, {x, side * (half[1] - 0.09), wheel_m}, {wheel_m, 0.12, wheel_m}, 0.4, 0, 1);
      add_blob(hubs, {x, side * (half[1] + 0.01), wheel_m}, {0.6 * wheel_m, 0.035, 0.6 * wheel_m}, 0.7, 0, 1);
    }
    add_blob(front, {half[0] - 0.08, side * 0.62 * half[1], 0.72}, {0.09, 0.19, 0.07}, 0.5);
    add_blob(back, {0.08 - half[0], side * 0.62 * half[1], 0.74}, {0.09, 0.19, 0.06}, 0.5);
  }
  add_blob(tyres, {0, 0, 0.36}, {half[0] + 0.02, half[1] - 0.03, 0.11}, 0.3);
  parts.insert(parts.end(), {tyres, hubs, front, back});
}

/// The bus's side: windows over a cream band over red.
std::shared_ptr<scanlight::Image> livery() {
  constexpr int kWidth = 1024, kHeight = 256;
  auto image = std::make_shared<scanlight::Image>(kWidth, kHeight);
  for (int i = 0; i < kWidth * kHeight; ++i) {
    const int x = i % kWidth, y = i / kWidth;
    const bool glass = y > 42 && y < 132 && (x < 26 || x > kWidth - 27 || (x - 26) % 139 > 13);
    const scanlight::Rgb8 color =
        glass ? scanlight::Rgb8{std::uint8_t(58 - y / 4), std::uint8_t(76 - y / 3), std::uint8_t(92 - y / 3)}
        : y < 30 || (y > 146 && y < 166) ? scanlight::Rgb8{240, 232, 210}
                                         : scanlight::Rgb8{200, 40, 36};
    image->rgba.insert(image->rgba.end(), {color[0], color[1], color[2], 255});
  }
  return image;
}

}  // namespace

std::vector<Mesh> build_car(const scanlight::Float4& paint) {
  const Double3 half{2.1, 0.88, 0.34};
  Mesh body = part(paint, 0.3F, 0.2F), glass = part({0.01F, 0.016F, 0.022F, 1}, 0.08F);
  add_blob(body, {0, 0, 0.62}, half, 0.3, 0.02);
  add_blob(glass, {-0.25, 0, 1.08}, {1.25, 0.76, 0.35}, 0.3, 0.27);
  add_blob(body, {-0.25, 0, 1.405}, {0.86, 0.63, 0.045}, 0.35);
  add_blob(body, {-0.25, 0, 1.1}, {0.05, 0.765, 0.335}, 0.25, 0.27);
  std::vector<Mesh> parts{body, glass};
  add_fittings(parts, half, 1.3, 0.33);
  return parts;
}

std::vector<Mesh> build_bus() {
  const Double3 half{5, 1.22, 1.35};
  Mesh body = part({1, 1, 1, 1}, 0.3F);
  body.material.base_color_texture = {livery(), scanlight::Wrap::clamp, scanlight::Wrap::clamp};
  add_blob(body, {0, 0, 1.7}, {half[1], half[1], half[2]}, 0.16);
  for (Double3& p : body.positions) {
    p[0] += std::clamp(p[0], -0.7, 0.7) / 0.7 * (half[0] - half[1]);  // Longer, with the same corners.
    body.uvs.push_back(
        {static_cast<float>(0.5 + p[0] / half[0] / 2), static_cast<float>(0.5 - (p[2] - 1.7) / half[2] / 2)});
  }
  std::vector<Mesh> parts{body};
  add_fittings(parts, half, 3.1, 0.5);
  return parts;
}

}  // namespace demo

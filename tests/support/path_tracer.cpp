// Every ray is tested against every panel. It shares nothing with the product but the colours of the sun and the sky.

#include <tbb/parallel_for.h>

#include "light/environment.h"
#include "math/axes.h"
#include "math/color.h"
#include "support/rooms.h"
#include "support/shapes.h"

namespace scanlight::test {
namespace {

constexpr double kPi = std::numbers::pi, kLiftM = 1e-6;

/// Each call gives the next dimension of a shifted Kronecker sequence.
class Sequence {
 public:
  Sequence(int sample, std::uint64_t pixel) : sample_(sample), state_(pixel) {}

  double operator()() {
    static constexpr std::array kRoots{1.41421356237, 1.73205080757, 2.2360679775,  2.64575131106,
                                       3.31662479036, 3.60555127546, 4.12310562562, 4.35889894354,
                                       4.79583152331, 5.38516480713, 5.56776436283, 6.0827625303};
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    const std::uint64_t mixed = (state_ ^ state_ >> 29) * 0xBF58476D1CE4E5B9U;
    const double shift = static_cast<double>(mixed >> 11) * 0x1p-53;
    const double value = shift + sample_ * (dimension_ < kRoots.size() ? kRoots[dimension_] : shift * 977);
    ++dimension_;
    return value - std::floor(value);
  }

 private:
  int sample_;
  std::uint64_t state_;
  std::size_t dimension_ = 0;
};

class Tracer {
 public:
  explicit Tracer(const Room& room) : room_(room) {
    for (const Panel& panel : room.panels) {
      planes_.push_back({normalize(cross(panel.u_m, panel.v_m)), panel.u_m / dot(panel.u_m, panel.u_m),
                         panel.v_m / dot(panel.v_m, panel.v_m)});
    }
    if (!room.sun) return;
    environment_ = make_environment({}, *room.sun);
    towards_sun_ = direction_from_angles(Axis::z, room.sun->azimuth, room.sun->elevation);
  }

  Vec3d radiance(Vec3d from_m, Vec3d way, int bounces, Sequence& next) const {
    Vec3d sum, share{1, 1, 1};
    double cosine = 1;
    for (int depth = 0;; ++depth) {
      const auto [index, distance_m] = nearest(from_m, way, kInfinity);
      if (index < 0) return depth == 0 ? sum : sum + share * sky(way);
      const Panel& panel = room_.panels[index];
      // Emitters are found both by paths and by samples on them, which share by the balance heuristic.
      const double by_path = depth == 0 ? 1 : cosine * solid_angle(panel, way * distance_m) / kPi;
      sum = sum + share * cast<double>(panel.emission) * (depth == 0 ? 1 : by_path / (1 + by_path));
      share = share * cast<double>(panel.albedo);
      if (depth > bounces || share == Vec3d{}) return sum;
      const Vec3d normal = planes_[index].x * (dot(planes_[index].x, way) > 0 ? -1.0 : 1.0);
      from_m = from_m + way * distance_m + normal * kLiftM;
      const double sine = std::sqrt(next()), turn = 2 * kPi * next();
      way = normalize(panel.u_m) * (sine * std::cos(turn)) + normalize(panel.v_m) * (sine * std::sin(turn)) +
            normal * (cosine = std::sqrt(1 - sine * sine));
      sum = sum + share * direct(from_m, normal, next);
    }
  }

 private:
  /// As if all of it were at the offset.
  static double solid_angle(const Panel& panel, const Vec3d& offset_m) {
    return std::abs(dot(cross(panel.u_m, panel.v_m), normalize(offset_m))) / dot(offset_m, offset_m);
  }

  std::pair<int, double> nearest(const Vec3d& from_m, const Vec3d& way, double far_m) const {
    int found = -1;
    for (int i = 0; i < std::ssize(planes_); ++i) {
      const Vec3d start_m = from_m - room_.panels[i].corner_m;
      const double distance_m = -dot(start_m, planes_[i].x) / dot(way, planes_[i].x);
      const double u = dot(start_m + way * distance_m, planes_[i].y), v = dot(start_m + way * distance_m, planes_[i].z);
      if (min(min(distance_m, far_m - distance_m), 0.5 - max(std::abs(u - 0.5), std::abs(v - 0.5))) > 0)
        found = i, far_m = distance_m;
    }
    return {found, far_m};
  }

  Vec3d sky(const Vec3d& way) const {
    const double sunward = way.x * towards_sun_.x + way.y * towards_sun_.y;
    return cast<double>(way.z > 0 ? environment_.skylight : environment_.groundlight) *
           (1 + 0.6 * environment_.sunlight.x * sunward);
  }

  Vec3d direct(const Vec3d& from_m, const Vec3d& normal, Sequence& next) const {
    const auto cosine_if_clear = [&](const Vec3d& offset_m) {
      const Vec3d way = normalize(offset_m);
      return dot(way, normal) > 0 && nearest(from_m, way, length(offset_m) - 1e-5).first < 0 ? dot(way, normal) : 0;
    };
    Vec3d sum = room_.sun ? cast<double>(environment_.sunlight) * cosine_if_clear(towards_sun_ * 1e3) : Vec3d{};
    for (const Light& lamp : room_.lamps) {
      const Vec3d offset_m = to_vec(lamp.position) - from_m;
      sum = sum + to_vec(lamp.color) * (lamp.intensity / kPi * cosine_if_clear(offset_m) / dot(offset_m, offset_m));
    }
    for (const Panel& panel : room_.panels) {
      if (panel.emission == Vec3f{}) continue;
      const double u = next(), v = next();
      const Vec3d offset_m = panel.corner_m + panel.u_m * u + panel.v_m * v - from_m;
      const double by_path = cosine_if_clear(offset_m) * solid_angle(panel, offset_m) / kPi;
      sum = sum + cast<double>(panel.emission) * (by_path / (1 + by_path));
    }
    return sum;
  }

  const Room& room_;
  std::vector<Mat3d> planes_;  ///< The normal, and the gradients of u and v.
  Environment environment_;
  Vec3d towards_sun_;
};

}  // namespace

std::vector<float> trace_paths(const Room& room, const Camera& camera, int bounces, int samples) {
  const Tracer tracer(room);
  const Pose pose = room.pose();
  const auto column = [&](int i) { return Vec3d{pose[0][i], pose[1][i], pose[2][i]}; };
  std::vector<float> picture(std::size_t{3} * camera.width * camera.height);
  tbb::parallel_for(0, camera.width * camera.height, [&](int pixel) {
    const int row = pixel / camera.width;
    Vec3d sum;
    for (int sample = 0; sample < samples; ++sample) {
      Sequence next(sample, pixel);
      const double x = (pixel % camera.width + next() - camera.cx) / camera.fx,
                   y = (row + next() - camera.cy) / camera.fy;
      sum = sum + tracer.radiance(column(3), normalize(column(0) * x + column(1) * y + column(2)), bounces, next);
    }
    for (int i = 0; i < 3; ++i) picture[3 * pixel + i] = static_cast<float>(sum[i] / samples);
  });
  return picture;
}

double psnr_of_linear(std::span<const float> a, std::span<const float> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    sum += square(to_byte(exact_srgb_from_linear(a[i])) - to_byte(exact_srgb_from_linear(b[i])));
  return 10 * std::log10(square(255.0) * static_cast<double>(a.size()) / sum);
}

}  // namespace scanlight::test

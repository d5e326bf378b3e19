#include "io/sensors/trajectory_file.h"

#include <functional>
#include <map>

#include "io/common/text.h"
#include "io/sensors/number_table.h"
#include "math/axes.h"

namespace scanlight::io {
namespace {

using ReadKey = std::function<Track::Key(std::size_t row)>;
using Place = std::optional<std::size_t>;

/// A column, and what makes its values seconds, metres or degrees. One that is absent reads as zero.
struct Quantity {
  const NumberTable& table;
  Place column;
  double factor = 1;

  Quantity(const NumberTable& from, Place place) : table(from), column(place) {}
  Quantity(const NumberTable& from, Place place, const std::map<std::string, double>& units) : Quantity(from, place) {
    if (!place) return;
    const auto& [name, unit] = from.heading()[*place];
    if (!unit.empty() && !units.contains(unit))
      from.fail_at_top(fmt::format("the unit {} of {} is not known.", unit, name));
    factor = unit.empty() ? 1 : units.at(unit);
  }
  double operator()(std::size_t row) const { return column ? table.at(row, *column) * factor : 0; }
};

/// No clock reads 10^11 seconds, so such a number is a Unix time in a smaller unit.
Quantity in_seconds(Quantity time) {
  while (abs(time(0)) > 1e11) time.factor /= 1000;
  return time;
}

Quaternion checked_quaternion(const NumberTable& table, std::size_t row, const std::array<std::size_t, 4>& wxyz) {
  Quaternion q;
  for (int i = 0; i < 4; ++i) q[i] = table.at(row, wxyz[i]);
  const double norm = std::hypot(std::hypot(q[0], q[1]), q[2], q[3]);
  if (abs(norm - 1) > 0.02)
    table.fail(row, "the quaternion's length is {:.4g}, not 1. Check the order of the columns.", norm);
  for (double& part : q) part /= norm;
  return q;
}

ReadKey tum_reader(const NumberTable& table) {
  return [&table, time = in_seconds({table, 0})](std::size_t row) {
    return Track::Key{time(row),
                      {table.at(row, 1), table.at(row, 2), table.at(row, 3)},
                      checked_quaternion(table, row, {7, 4, 5, 6})};
  };
}

ReadKey kitti_reader(const NumberTable& table, const std::filesystem::path& times_path, double rate) {
  std::vector<double> times_s;
  if (std::error_code absent; std::filesystem::exists(times_path, absent)) {
    const InputFile file(times_path);
    LineReader lines(file);
    while (const auto line = lines.next_filled()) {
      times_s.push_back(lines.number(*line));
      if (!std::isfinite(times_s.back()) || (times_s.size() > 1 && times_s.back() <= times_s.end()[-2]))
        lines.fail("the time {} does not come after the one before.", *line);
    }
    if (times_s.size() < table.rows())
      lines.fail("ends after {} times, but there are {} poses.", times_s.size(), table.rows());
  }
  return [&table, times_s, rate](std::size_t row) {
    const auto column = [&](int i) { return Vec3d{table.at(row, i), table.at(row, 4 + i), table.at(row, 8 + i)}; };
    const Mat3d rotation{column(0), column(1), column(2)};
    if (!is_rotation(rotation)) table.fail(row, "these 12 numbers are not a rotation and a translation, row by row.");
    return Track::Key{times_s.empty() ? static_cast<double>(row) / rate : times_s[row], column(3),
                      unit_quaternion(rotation)};
  };
}

/// Empty if the heading names no position.
ReadKey named_reader(const NumberTable& table) {
  const std::map<std::string, double> lengths{{"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"ft", 0.3048}};
  const std::map<std::string, double> angles{{"deg", 1}, {"degrees", 1}, {"rad", degrees(1)}, {"radians", degrees(1)}};
  const std::map<std::string, double> times{{"s", 1},     {"sec", 1},   {"seconds", 1},
                                            {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}};
  const auto position = [&](const std::string& a) {
    return Quantity(
        table, table.find({a, "t" + a, "p" + a, "pos" + a, "*position" + a, "*translation" + a, "prsr" + a}), lengths);
  };
  const auto part = [&](const std::string& a) {
    return table.find({"q" + a, "quat" + a, "*orientation" + a, "*rotation" + a, "qrs" + a});
  };
  const Quantity x = position("x"), y = position("y"), z = position("z");
  if (!x.column && !y.column) return {};
  const Quantity time(table, table.find({"t", "time", "sec", "seconds", "*stamp"}), times);
  const Quantity roll(table, table.find({"roll"}), angles), pitch(table, table.find({"pitch"}), angles),
      yaw(table, table.find({"yaw"}), angles);
  const Place qw = part("w"), qx = part("x"), qy = part("y"), qz = part("z");
  const bool has_quaternion = qw && qx && qy && qz;
  if (!time.column || !x.column || !y.column || !z.column || !(has_quaternion || yaw.column))
    table.fail_at_top("a trajectory's heading needs time, x, y, z, and either qx, qy, qz, qw or roll, pitch, yaw.");
  const std::array wxyz{qw.value_or(0), qx.value_or(0), qy.value_or(0), qz.value_or(0)};
  return [=, &table, time = in_seconds(time)](std::size_t row) {
    return Track::Key{time(row),
                      {x(row), y(row), z(row)},
                      has_quaternion ? checked_quaternion(table, row, wxyz)
                                     : unit_quaternion(rotation_from_angles({roll(row), pitch(row), yaw(row)}))};
  };
}

}  // namespace

Track read_trajectory(const std::filesystem::path& path, double rate) {
  constexpr double kSamePlaceM = 0.01;
  const NumberTable table(path, "a trajectory");
  ReadKey read = table.columns() == 12 && !table.find({"t", "time", "*stamp"}) ? ReadKey() : named_reader(table);
  if (!read && table.columns() == 8) read = tum_reader(table);
  if (!read && table.columns() == 12) read = kitti_reader(table, path.parent_path() / "times.txt", rate);
  if (!read) {
    table.fail_at_top(
        fmt::format("has {} values, where TUM has 8 and KITTI 12. Add a heading, such as time,x,y,z,roll,pitch,yaw.",
                    table.columns()));
  }
  Track track;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const Track::Key key = read(row);
    if (!(length(key.position_m) < 1e12)) table.fail(row, "this position is out of range.");
    if (row > 0 && key.time_s <= track.end_s()) {
      // Recorders repeat a sample now and then.
      if (key.time_s == track.end_s() && length(key.position_m - track.keys.back().position_m) < kSamePlaceM) continue;
      table.fail(row, "the time {} does not come after {}. Times must rise from line to line.", key.time_s,
                 track.end_s());
    }
    track.keys.push_back(key);
  }
  return track;
}

std::string tum_line(double time_s, const Affine3d& pose) {
  const Vec3d& p = pose.translation;
  const Quaternion q = unit_quaternion(pose.linear);
  return fmt::format("{} {} {} {} {} {} {} {}\n", time_s, p.x, p.y, p.z, q[1], q[2], q[3], q[0]);
}

}  // namespace scanlight::io

#include <algorithm>

#include "io/ply/contents.h"
#include "io/ply/rows.h"
#include "io/points/deliver.h"

namespace scanlight::io::ply {
namespace {

bool is_complete(const Group<3>& group) { return std::ranges::count(group, nullptr) == 0; }

/// The properties that hold each array of Points; null for those that are absent or not wanted.
struct Binding {
  Group<3> color{};
  Group<3> position{};
  Group<3> normal{};
  const Property* intensity = nullptr;
  const Property* label = nullptr;
};

Binding bind_colors(const Element& element) {
  return {.color = {element.scalar({"red", "r", "diffuse_red", "scalar_red"}),
                    element.scalar({"green", "g", "diffuse_green", "scalar_green"}),
                    element.scalar({"blue", "b", "diffuse_blue", "scalar_blue"})}};
}

Binding bind_vertices(const Source& source, const Element& vertices) {
  Binding binding = bind_colors(vertices);
  binding.position = source.require_group(vertices, "", {"x", "y", "z"});
  binding.normal = {vertices.scalar({"nx", "normal_x"}), vertices.scalar({"ny", "normal_y"}),
                    vertices.scalar({"nz", "normal_z"})};
  return binding;
}

/// Only uchar settles the scale of colour: wider types hold 0 to 255 about as often as their own range.
ScaleHints hints_for(const Binding& binding, const ReadOptions& options) {
  if (!is_complete(binding.color)) return {};
  const Type type = binding.color[0]->type;
  return {.color_bits = type == Type::u8 ? 8 : options.color_bits, .integer_colors = !is_real(type)};
}

template <class T, class Get>
void append_each(const Rows& rows, std::vector<T>& values, const Get& get) {
  const std::size_t first = values.size();
  values.resize(first + rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) values[first + row] = get(row);
}

void append(const Rows& rows, const Binding& binding, RawPoints& raw) {
  if (is_complete(binding.position)) {
    append_each(rows, raw.points.positions,
                [&](std::size_t row) { return rows.values<double>(row, binding.position); });
  }
  if (is_complete(binding.color)) {
    append_each(rows, raw.colors, [&](std::size_t row) { return rows.values<float>(row, binding.color); });
  }
  if (is_complete(binding.normal)) {
    append_each(rows, raw.points.normals, [&](std::size_t row) {
      const Float3 normal = rows.values<float>(row, binding.normal);
      return is_finite(to_vec(normal)) ? normal : Float3{};
    });
  }
  if (binding.intensity != nullptr) {
    append_each(rows, raw.intensities,
                [&](std::size_t row) { return static_cast<float>(rows.value(row, *binding.intensity)); });
  }
  if (binding.label != nullptr) {
    append_each(rows, raw.points.classes, [&](std::size_t row) {
      const double value = rows.value(row, *binding.label);
      const auto label = static_cast<std::uint8_t>(clamp(value, 0.0, 255.0));
      raw.unfit_class_count += label == value ? 0 : 1;
      return label == value ? label : std::uint8_t{0};
    });
  }
}

Points read_whole(Source& source, const Element& element, const Binding& binding, const ReadOptions& options) {
  RawPoints raw;
  RowReader reader(source, element);
  while (const Rows* rows = reader.next()) append(*rows, binding, raw);
  ValueScales scales(hints_for(binding, options));
  scales.measure(raw);
  scales.describe(source.notes);
  return scales.convert(std::move(raw));
}

}  // namespace

FileFacts read_points(Source& source, const Element& vertices, const ReadOptions& options, Sink& sink) {
  Binding binding = bind_vertices(source, vertices);
  binding.intensity = vertices.scalar({"intensity", "scalar_intensity", "reflectance", "reflectivity"});
  binding.label = vertices.scalar({"classification", "scalar_classification", "class", "label", "scalar_label"});
  const auto read = [&](const TakeBatch& take) {
    RowReader reader(source, vertices);
    while (const Rows* rows = reader.next()) {
      RawPoints raw{.progress =
                        static_cast<double>(rows->first() + rows->size()) / static_cast<double>(vertices.count)};
      append(*rows, binding, raw);
      if (!take(std::move(raw))) return;
    }
  };
  return deliver(source.file, {.read = read, .hints = hints_for(binding, options)}, options, sink);
}

Points read_vertices(Source& source, const Element& vertices, const ReadOptions& options) {
  return read_whole(source, vertices, bind_vertices(source, vertices), options);
}

std::vector<Rgb8> read_colors(Source& source, const Element& element, const ReadOptions& options) {
  const Binding binding = bind_colors(element);
  return is_complete(binding.color) ? read_whole(source, element, binding, options).colors : std::vector<Rgb8>{};
}

}  // namespace scanlight::io::ply

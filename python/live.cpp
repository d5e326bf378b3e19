// Live splats, whose columns are any arrays with DLPack or the buffer protocol, taken anew for each frame.

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <scanlight/scanlight.h>

#include <algorithm>
#include <map>
#include <utility>

#include "arrays.h"

namespace scanlight::python {
namespace {

namespace nb = nanobind;
using Array = nb::ndarray<nb::ro>;

std::string shape_text(const Array& array) {
  std::string text;
  for (std::size_t i = 0; i < array.ndim(); ++i) text += (i == 0 ? "" : ", ") + std::to_string(array.shape(i));
  return "[" + text + "]";
}

Column column_of(const std::string& name, const Array& array) {
  constexpr nb::dlpack::dtype kHalf{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16, 1};
  const bool is_count = name == "count", is_second = array.dtype() == (is_count ? nb::dtype<std::int64_t>() : kHalf);
  if (!is_second && array.dtype() != (is_count ? nb::dtype<std::int32_t>() : nb::dtype<float>())) {
    throw UsageError(name + (is_count
                                 ? " must be int32 or int64."
                                 : " must be float32 or float16: live arrays are read where they are, not converted."));
  }
  const bool on_gpu =
      array.device_type() == nb::device::cuda::value || array.device_type() == nb::device::cuda_managed::value;
  if (on_gpu ? array.device_id() != 0
             : array.device_type() != nb::device::cpu::value && array.device_type() != nb::device::cuda_host::value)
    throw UsageError(name + " must be on the host or on the first CUDA device.");
  return {array.data(), array.ndim() == 0 ? 0 : array.stride(0) * static_cast<std::int64_t>(array.itemsize()),
          static_cast<Column::Type>((is_count ? 2 : 0) + (is_second ? 1 : 0)), on_gpu ? Device::cuda : Device::cpu};
}

/// The numbers in each of `rows` rows, which must be one of `widths`.
std::int64_t row_width(const std::string& name, const Array& array, std::int64_t rows, const std::vector<int>& widths,
                       const char* form) {
  std::int64_t width = 1;
  for (std::size_t axis = array.ndim(); axis > 1; width *= array.shape(--axis)) {
    if (array.shape(axis - 1) > 1 && array.stride(axis - 1) != width)
      throw UsageError("the numbers in each row of " + name + " must be adjacent in memory.");
  }
  const bool fits = array.ndim() > 0 && std::cmp_equal(array.shape(0), rows) && std::ranges::count(widths, width) > 0;
  if (!fits || (array.ndim() > 2 && array.shape(array.ndim() - 1) != 3))
    throw UsageError(name + " must have the shape [" + std::to_string(rows) + form + "], not " + shape_text(array) +
                     ".");
  return width;
}

SplatArrays arrays_of(const nb::dict& given, bool antialiased) {
  const auto held = std::make_shared<std::map<std::string, Array>>();
  for (const auto [key, value] : given) {
    const auto name = nb::cast<std::string>(key);
    if (!nb::try_cast(value, (*held)[name], false))
      throw UsageError(name + " must be an array of NumPy, or one with DLPack.");
  }
  SplatArrays arrays{.antialiased = antialiased, .owner = held};
  if (held->contains("positions") && held->at("positions").ndim() > 0) arrays.capacity = held->at("positions").shape(0);
  const auto take = [&](const std::string& name, Column& column, const std::vector<int>& widths, const char* form) {
    if (!held->contains(name)) return std::int64_t{0};
    column = column_of(name, held->at(name));
    return row_width(name, held->at(name), arrays.capacity, widths, form);
  };
  take("positions", arrays.positions, {3}, ", 3"), take("opacities", arrays.opacities, {1}, "");
  take("scales", arrays.scales, {3}, ", 3"), take("rotations", arrays.rotations, {4}, ", 4");
  take("covariances", arrays.covariances, {6}, ", 6");
  const std::int64_t values = take("sh", arrays.sh, {3, 12, 27, 48}, ", 1, 4, 9 or 16, 3");
  while (3 * (arrays.sh_degree + 1) * (arrays.sh_degree + 1) < values) ++arrays.sh_degree;
  if (take("colors", arrays.colors, {3, 4}, ", 3 or 4") == 4 && arrays.opacities.data == nullptr) {
    arrays.opacities = arrays.colors;
    arrays.opacities.data = static_cast<const std::byte*>(arrays.colors.data) + 3 * held->at("colors").itemsize();
  }
  if (held->contains("count")) {
    if (held->at("count").size() != 1) throw UsageError("count must be one number.");
    arrays.count = column_of("count", held->at("count"));
  }
  return arrays;
}

}  // namespace

void bind_live(nb::module_& module) {
  module.def("live_splats", [](const nb::callable& columns, bool antialiased) {
    const std::shared_ptr<nb::object> held(new nb::object(columns), [](nb::object* object) {
      const nb::gil_scoped_acquire acquired;
      delete object;
    });
    const nb::gil_scoped_release released;
    return live_splats([held, antialiased](const SplatRequest&) {
      const nb::gil_scoped_acquire acquired;
      return arrays_of(nb::cast<nb::dict>((*held)()), antialiased);
    });
  });
}

}  // namespace scanlight::python

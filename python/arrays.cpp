// Arrays in and out. The Python side has already checked shapes and converted types.

#include "arrays.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>
#include <scanlight/scanlight.h>

#include <numeric>

#include "binding.h"

namespace scanlight::python {
namespace {

Asset make_points(const Array<double>& positions, const Array<std::uint8_t>& colors,
                  const Array<std::uint16_t>& intensities, const Array<std::uint8_t>& classes,
                  const Array<float>& normals, const Resources& resources) {
  const nb::gil_scoped_release released;
  return {Points{rows_of<Double3>(positions), rows_of<Rgb8>(colors), rows_of<std::uint16_t>(intensities),
                 rows_of<std::uint8_t>(classes), rows_of<Float3>(normals)},
          resources};
}

Asset make_splats(const Array<double>& positions, const Array<float>& scales, const Array<float>& rotations,
                  const Array<float>& opacities, const Array<float>& sh, int sh_degree, bool antialiased,
                  const Resources& resources) {
  const nb::gil_scoped_release released;
  return {Splats{rows_of<Double3>(positions), rows_of<Float3>(scales), rows_of<Float4>(rotations),
                 rows_of<float>(opacities), rows_of<Float3>(sh), sh_degree, antialiased},
          resources};
}

Asset make_mesh(const Array<double>& positions, const Array<std::uint32_t>& triangles, const Array<float>& normals,
                const Array<float>& uvs, const Array<float>& colors, const Array<std::uint8_t>& texture,
                Material material, bool levels, const Resources& resources) {
  const nb::gil_scoped_release released;
  if (texture) {
    material.base_color_texture.image = std::make_shared<const Image>(
        static_cast<int>(texture->shape(1)), static_cast<int>(texture->shape(0)), rows_of<std::uint8_t>(texture));
  }
  const Mesh mesh{rows_of<Double3>(positions), rows_of<std::array<std::uint32_t, 3>>(triangles),
                  rows_of<Float3>(normals),    rows_of<Float2>(uvs),
                  rows_of<Float4>(colors),     std::move(material)};
  return levels ? Asset(mesh, resources) : full_detail_asset(mesh, resources);
}

/// By SampleType.
constexpr std::array kTypes{nb::dtype<std::uint8_t>(), nb::dtype<std::uint16_t>(), nb::dtype<float>()};
constexpr std::array kTypeNames{"uint8", "uint16", "float32"};

/// An array of the caller's, held for as long as it may be written to.
struct Lent {
  nb::ndarray<nb::c_contig> array;

  Destination for_output(Content content) const {
    const bool on_gpu = array.device_type() == nb::device::cuda::value;
    if (on_gpu ? array.device_id() != 0 : array.device_type() != nb::device::cpu::value)
      throw UsageError("an output must be in the host's memory or on the first GPU.");
    return {content, array.data(), array.nbytes(), on_gpu ? Device::cuda : Device::cpu};
  }
};

/// A view that keeps the pictures alive.
template <class... Framework>
nb::ndarray<Framework...> view_of(const Pictures& pictures, const std::vector<std::size_t>& shape) {
  if (std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()) != pictures.size())
    throw UsageError("that shape does not fit these pictures.");
  const nb::capsule owner(new std::shared_ptr<void>(pictures.data),
                          [](void* held) noexcept { delete static_cast<std::shared_ptr<void>*>(held); });
  return {pictures.data.get(),
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          kTypes.at(static_cast<int>(pictures.type)),
          pictures.device == Device::cuda ? nb::device::cuda::value : nb::device::cpu::value};
}

}  // namespace

void bind_arrays(nb::module_& module) {
  const auto array = [](const char* name) { return nb::arg(name).none(); };
  nb::class_<Material>(module, "Material")
      .def(nb::init<>())
      .def_rw("base_color", &Material::base_color)
      .def_rw("emission", &Material::emission)
      .def_rw("metallic", &Material::metallic)
      .def_rw("roughness", &Material::roughness)
      .def_rw("double_sided", &Material::double_sided)
      .def_rw("unlit", &Material::unlit);
  module.def("make_points", make_points, array("positions"), array("colors"), array("intensities"), array("classes"),
             array("normals"), nb::arg("resources"));
  module.def("make_splats", make_splats);
  module.def("make_mesh", make_mesh, array("positions"), array("triangles"), array("normals"), array("uvs"),
             array("colors"), array("texture"), nb::arg("material"), nb::arg("levels"), nb::arg("resources"));

  using Released = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<Pictures>(module, "Pictures")
      .def_ro("count", &Pictures::count)
      .def_ro("height", &Pictures::height)
      .def_ro("width", &Pictures::width)
      .def_ro("channels", &Pictures::channels)
      .def_prop_ro("dtype", [](const Pictures& pictures) { return kTypeNames.at(static_cast<int>(pictures.type)); })
      .def_prop_ro("on_gpu", [](const Pictures& pictures) { return pictures.device == Device::cuda; })
      .def("on_host", &Pictures::on_host, Released())
      .def("used_on", &Pictures::used_on)
      .def("save", &Pictures::save, Released())
      .def("numpy", view_of<nb::numpy>)
      .def("exchange", view_of<nb::array_api>);

  nb::enum_<Content>(module, "Content")
      .value("color", Content::color)
      .value("depth", Content::depth)
      .value("normals", Content::normals)
      .value("labels", Content::labels)
      .value("filled", Content::filled)
      .value("range", Content::range)
      .value("ambient_occlusion", Content::ambient_occlusion)
      .value("intensity", Content::intensity);
  nb::class_<Destination>(module, "Destination").def_ro("content", &Destination::content);
  nb::class_<Lent>(module, "Lent")
      .def(nb::init<nb::ndarray<nb::c_contig>>(), nb::arg().noconvert())
      .def_prop_ro("shape",
                   [](const Lent& lent) {
                     return std::vector(lent.array.shape_ptr(), lent.array.shape_ptr() + lent.array.ndim());
                   })
      .def_prop_ro("dtype",
                   [](const Lent& lent) {
                     const auto* const found = std::ranges::find(kTypes, lent.array.dtype());
                     return found == kTypes.end() ? "another type" : kTypeNames.at(found - kTypes.begin());
                   })
      .def("for_output", &Lent::for_output);
}

}  // namespace scanlight::python

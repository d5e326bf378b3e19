// What the files of bindings share.
#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <scanlight/scanlight.h>

namespace scanlight::python {

namespace nb = nanobind;

// Every call that may wait for a scene lets go of the interpreter, whose lock a progress callback needs.
using Released = nb::call_guard<nb::gil_scoped_release>;
using Poses = nb::ndarray<const double, nb::shape<-1, 4, 4>, nb::c_contig, nb::device::cpu>;

/// Passes progress on, if `callback` is not None, and lets Ctrl-C through.
inline Progress progress_for(nb::handle callback) {
  return [callback](std::string_view step, double fraction) {
    const nb::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!callback.is_none()) callback(step, fraction);
  };
}

template <class Group>
nb::class_<Group> bind_group(nb::module_& module, const char* name) {
  return nb::class_<Group>(module, name).def(nb::init<>()).def("describe", describe<Group>).def("set", set<Group>);
}

inline std::span<const Pose> poses_of(const Poses& poses) {
  return {reinterpret_cast<const Pose*>(poses.data()), poses.shape(0)};
}

template <class Scalar>
using Array = std::optional<nb::ndarray<const Scalar, nb::c_contig, nb::device::cpu>>;

template <class Row, class Scalar>
std::vector<Row> rows_of(const Array<Scalar>& array) {
  if (!array) return {};
  const auto* first = reinterpret_cast<const Row*>(array->data());
  const std::size_t count = array->nbytes() / sizeof(Row);
  return {first, first + count};
}

/// Adds levels of detail, proxies and colliders.
void bind_mesh_tools(nb::module_& module);

/// Adds the functions of a scene that bake and export its light.
void bind_light(nb::module_& module, nb::class_<Scene>& scene);

void bind_viewer(nb::module_& module);

/// Adds cameras, lidars, trajectories and rigs, and the functions of a scene that take them.
void bind_sensors(nb::module_& module, nb::class_<Scene>& scene);

void bind_visibility(nb::module_& module, nb::class_<Scene>& scene, nb::class_<ViewStats>& stats);

}  // namespace scanlight::python

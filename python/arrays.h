#pragma once

#include <nanobind/nanobind.h>

namespace scanlight::python {

/// Adds the functions that make assets of arrays, and the classes of outputs.
void bind_arrays(nanobind::module_& module);

void bind_live(nanobind::module_& module);

}  // namespace scanlight::python

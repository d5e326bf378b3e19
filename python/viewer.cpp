#include "binding.h"

namespace scanlight::python {

void bind_viewer(nb::module_& module) {
  bind_group<ViewerSettings>(module, "ViewerSettings");
  // Its threads may be waiting for the interpreter, so the package closes each one before it lets go of it.
  nb::class_<Viewer>(module, "Viewer")
      .def(nb::init<const Scene&, const ViewerSettings&>(), Released())
      .def("url", &Viewer::url)
      .def("port", &Viewer::port)
      .def("open_browser", &Viewer::open_browser, Released())
      .def("close", &Viewer::close, Released());
}

}  // namespace scanlight::python

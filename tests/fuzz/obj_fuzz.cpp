#include "fuzz/harness.h"
#include "io/meshes/obj.h"

// OBJ and MTL share no keyword that matters, so one input serves as both, and reaches itself by `mtllib input.obj`.
SCANLIGHT_FUZZ(bytes) { scanlight::fuzz::read(scanlight::io::read_obj, "input.obj", bytes); }

#include "base/abandoned.h"

namespace scanlight {

void throw_abandoned() { throw Abandoned(); }

}  // namespace scanlight

// Progress, notes and Ctrl-C.
#pragma once

#include <scanlight/asset.h>

#include <exception>

namespace scanlight::cli {

struct Interrupted : std::exception {};

/// After this, the first Ctrl-C stops the work at its next step, so that it can clear up; a second stops it at once.
void catch_interrupts();
void stop_if_interrupted();

/// Shows a bar on a terminal once work has taken a moment, and stops the work on Ctrl-C.
Progress make_progress(bool quiet);
void clear_progress();

/// With control characters escaped, since names and notes come from files.
std::string printable(std::string_view text);

}  // namespace scanlight::cli

#include <fmt/format.h>

#include <thread>

#include "commands.h"
#include "terminal.h"

namespace scanlight::cli {

void run_view(const Arguments& arguments) {
  const Scene scene = open_scene(arguments);
  refuse_if_empty(scene, arguments);
  print_notes(arguments, scene.notes());
  Viewer viewer(scene, arguments.viewer.over());
  fmt::print("{}\n", viewer.url());
  std::fflush(stdout);
  const bool opened = !arguments.no_browser && viewer.open_browser();
  if (!arguments.quiet) {
    fmt::print(stderr, "{} Ctrl-C ends the viewer.\n", opened ? "Opening it in a browser." : "Open it in a browser.");
    if (std::getenv("SSH_CONNECTION") != nullptr && arguments.viewer.over().host == ViewerSettings{}.host)
      fmt::print(stderr, "From your own machine, first run: ssh -N -L {0}:127.0.0.1:{0} THIS_HOST\n", viewer.port());
  }
  try {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) stop_if_interrupted();
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): it is the way to end.
  }
}

}  // namespace scanlight::cli

// A scene in a browser. docs/viewer.md describes it.
#pragma once

#include "scanlight/scene.h"

namespace scanlight {

struct SCANLIGHT_API ViewerSettings {
  std::string host = "127.0.0.1";
  int port = 0;
  double frame_rate = 30;
};

/// Serves a scene on threads of its own, until it is closed or destroyed. The page shows each change to the scene, and
/// what is edited on the page changes the scene.
class SCANLIGHT_API Viewer {
 public:
  explicit Viewer(const Scene& scene, const ViewerSettings& settings = {});
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;
  ~Viewer();

  /// Whoever has it can see and edit the scene.
  const std::string& url() const;
  int port() const;
  /// False if there is no desktop to open one on.
  bool open_browser();
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace scanlight

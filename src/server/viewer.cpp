#include "scanlight/viewer.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>

#include "api/setting_table.h"
#include "server/connection.h"
#include "server/gate.h"
#include "server/page.h"

namespace scanlight {
namespace {

Table<ViewerSettings> make_table(const ViewerSettings& /*tag*/) {
  using G = ViewerSettings;
  return {
      field<G>("host", &G::host, "ADDRESS",
               "Where to listen; 0.0.0.0 is on every network, unencrypted. An SSH tunnel needs no change."),
      field<G>("port", &G::port, "N", "The port to listen on; 0 is any that is free.", {0, 65535}),
      field<G>("frame_rate", &G::frame_rate, "HZ", "Pictures get coarser while the view moves, to keep up with this.",
               {1, 240}),
  };
}

/// The page itself holds nothing of the scene, so it needs no token.
server::Response page_file(std::string_view path) {
  const std::string_view name = path == "/" ? "index.html" : path.substr(path.empty() ? 0 : 1);
  for (const server::PageFile& file : server::page_files()) {
    if (file.name != name) continue;
    const std::string type = name.ends_with(".js")    ? "text/javascript"
                             : name.ends_with(".css") ? "text/css"
                             : name.ends_with(".svg") ? "image/svg+xml"
                                                      : "text/html";
    return {200, std::string(file.text), type + "; charset=utf-8"};
  }
  return {404, "There is no such page."};
}

bool open_on_desktop(std::string address) {
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr &&
      std::getenv("BROWSER") == nullptr)
    return false;
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  for (const int stream : {0, 1, 2}) posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_RDWR, 0);
  // In a session of its own, a browser outlives Ctrl-C.
  posix_spawnattr_t apart;
  posix_spawnattr_init(&apart);
  posix_spawnattr_setflags(&apart, POSIX_SPAWN_SETSID);
  std::string program = "xdg-open";
  const std::array<char*, 3> words{program.data(), address.data(), nullptr};
  pid_t child = 0;
  const bool started = ::posix_spawnp(&child, words[0], &quiet, &apart, words.data(), environ) == 0;
  posix_spawnattr_destroy(&apart);
  posix_spawn_file_actions_destroy(&quiet);
  if (started) std::thread([child] { ::waitpid(child, nullptr, 0); }).detach();
  return started;
}

}  // namespace

SL_SETTINGS_GROUP(ViewerSettings);

struct Viewer::State {
  Scene scene;
  ViewerSettings settings;
  std::string token = server::make_token(), site, url;
  int port = 0;
  std::mutex ticket_mutex, close_mutex;
  std::string ticket;  ///< Stands for the token once, on a command line, which other users can read.
  std::atomic<int> clients = 0;
  server::Turns turns;
  std::optional<server::HttpServer> http;

  std::optional<server::Response> answer(const server::Request& request) {
    if (const std::string reason = why_foreign(request, settings.host); !reason.empty()) return {{403, reason}};
    if (request.path == "/open") {
      const std::scoped_lock lock(ticket_mutex);
      if (!server::is_same_token(request.token, ticket))
        return {{403, "This link has been used. Open the address that scanlight printed."}};
      ticket.clear();
      return {{.status = 303, .location = "/?token=" + token}};
    }
    if (request.path != "/socket") return page_file(request.path);
    if (!server::is_same_token(request.token, token))
      return {{403, "This address has no valid token. Open the whole address that scanlight printed."}};
    if (clients >= server::kMostClients)
      return {{503, fmt::format("The viewer already serves {} pages, which is its limit.", server::kMostClients)}};
    return std::nullopt;
  }

  void talk(server::Socket& socket) {
    const std::unique_ptr<std::atomic<int>, decltype([](std::atomic<int>* count) { --*count; })> leave(&clients);
    if (++clients <= server::kMostClients) serve(socket, scene, turns, settings.frame_rate);
  }
};

Viewer::Viewer(const Scene& scene, const ViewerSettings& settings) : state_(std::make_unique<State>(scene, settings)) {
  check(settings);
  if (settings.host.empty()) fail_usage("host cannot be empty.");
  State& state = *state_;
  state.port = state.http
                   .emplace(settings.host, settings.port,
                            server::HttpServer::Handlers{std::bind_front(&State::answer, &state),
                                                         std::bind_front(&State::talk, &state)})
                   .port();
  state.site = fmt::format("http://{}:{}", server::address_name(settings.host), state.port);
  state.url = state.site + "/?token=" + state.token;
}

Viewer::~Viewer() = default;

const std::string& Viewer::url() const { return state_->url; }
int Viewer::port() const { return state_->port; }

bool Viewer::open_browser() {
  const std::scoped_lock lock(state_->ticket_mutex);
  state_->ticket = server::make_token();
  return open_on_desktop(state_->site + "/open?token=" + state_->ticket);
}

void Viewer::close() {
  const std::scoped_lock lock(state_->close_mutex);
  state_->http.reset();
}

}  // namespace scanlight

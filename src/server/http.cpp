#include "server/http.h"

#define CPPHTTPLIB_WEBSOCKET_MAX_PAYLOAD_LENGTH 65536
#define CPPHTTPLIB_LISTEN_BACKLOG 128
#include <httplib.h>

#include "base/fail.h"

namespace scanlight::server {
namespace {

/// A browser answers pings by itself, so only a client that has gone or stalled is silent for so long.
constexpr int kPingS = 5, kSilenceS = 30;

/// The library's WebSocket takes a short read for a fault, and a short write for a success.
class WholeStream final : public httplib::Stream {
 public:
  explicit WholeStream(socket_t socket) : socket_(socket) {}

  ssize_t read(char* data, std::size_t size) override {
    return whole(size, [&](std::size_t done) { return ::recv(socket_, data + done, size - done, 0); });
  }
  ssize_t write(const char* data, std::size_t size) override {
    return whole(size, [&](std::size_t done) { return ::send(socket_, data + done, size - done, MSG_NOSIGNAL); });
  }
  void set_read_timeout(time_t seconds, time_t /*microseconds*/) override {
    httplib::detail::set_socket_opt_time(socket_, SOL_SOCKET, SO_RCVTIMEO, std::min<time_t>(seconds, kSilenceS), 0);
  }

  bool is_readable() const override { return true; }
  bool wait_readable() const override { return true; }
  bool wait_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return socket_; }
  time_t duration() const override { return 0; }

 private:
  template <class Move>
  static ssize_t whole(std::size_t size, const Move& move) {
    for (std::size_t done = 0; done < size;) {
      const ssize_t count = httplib::detail::handle_EINTR([&] { return move(done); });
      if (count <= 0) return -1;
      done += count;
    }
    return static_cast<ssize_t>(size);
  }

  socket_t socket_;
};

class OpenSocket final : public Socket {
 public:
  OpenSocket(httplib::ws::WebSocket& web, socket_t socket) : web_(web), socket_(socket) {}

  std::optional<std::string> receive() override {
    std::string message;
    return web_.read(message) == httplib::ws::Fail ? std::nullopt : std::optional(std::move(message));
  }
  void send(std::string_view message) override {
    if (!web_.send(message.data(), message.size())) end();
  }
  void end() override { httplib::detail::shutdown_socket(socket_); }

 private:
  httplib::ws::WebSocket& web_;
  socket_t socket_;
};

/// That of the connection which this thread serves.
thread_local socket_t current_socket = INVALID_SOCKET;

}  // namespace

class HttpServer::Listener final : public httplib::Server {
 public:
  int port;

  Listener(const std::string& host, int wanted_port, HttpServer::Handlers handlers) : handlers_(std::move(handlers)) {
    constexpr int kThreads = kMostClients + 8, kMostWaiting = 256;
    new_task_queue = [] { return new httplib::ThreadPool(kThreads, kThreads, kMostWaiting); };
    // By default a second viewer could take the same port, and half of the connections.
    set_socket_options([](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
    set_tcp_nodelay(true);
    set_write_timeout(kSilenceS);
    set_payload_max_length(0);
    set_websocket_ping_interval(kPingS);
    set_default_headers({{"Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'"},
                         {"Referrer-Policy", "no-referrer"},
                         {"X-Content-Type-Options", "nosniff"},
                         {"Cache-Control", "no-store"}});
    set_pre_routing_handler([this](const httplib::Request& in, httplib::Response& out) { return route(in, out); });
    WebSocket("/socket", [this](const httplib::Request& /*request*/, httplib::ws::WebSocket& web) {
      OpenSocket socket(web, current_socket);
      handlers_.talk(socket);
    });

    port = wanted_port == 0 ? bind_to_any_port(host) : bind_to_port(host, wanted_port) ? wanted_port : -1;
    if (port < 0) {
      fail("cannot listen on {} at port {}: the port is taken, or the host is not this machine. Give another.", host,
           wanted_port);
    }
    thread_ = std::jthread([this] { listen_after_bind(); });
    wait_until_ready();
  }

  ~Listener() override {
    stop();
    const std::scoped_lock lock(mutex_);
    for (const socket_t socket : sockets_) httplib::detail::shutdown_socket(socket);
  }

 private:
  HandlerResponse route(const httplib::Request& in, httplib::Response& out) const {
    const std::optional<Response> response =
        in.method != "GET" && in.method != "HEAD"
            ? Response{405, "The viewer only answers GET."}
            : handlers_.answer({in.path, in.get_header_value("Host"),
                                in.has_header("Origin") ? std::optional(in.get_header_value("Origin")) : std::nullopt,
                                in.get_param_value("token")});
    if (!response && httplib::detail::is_websocket_upgrade(in)) return HandlerResponse::Unhandled;
    const Response& answer = response.value_or(Response{200, "The viewer is ready."});
    out.set_content(answer.body, answer.type);
    out.status = answer.status;
    if (!answer.location.empty()) out.set_header("Location", answer.location);
    return HandlerResponse::Handled;
  }

  /// The library's own cannot be ended from outside. A connection makes one request.
  bool process_and_close_socket(socket_t socket) override {
    std::unique_lock lock(mutex_);
    if (svr_sock_ != INVALID_SOCKET) {
      sockets_.insert(current_socket = socket);
      lock.unlock();
      WholeStream stream(socket);
      bool closed = false;
      try {
        process_request(stream, "", 0, "", 0, true, closed, nullptr);
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the client sees its connection end.
      }
      lock.lock();
      sockets_.erase(socket);
    }
    httplib::detail::close_socket(socket);
    return true;
  }

  HttpServer::Handlers handlers_;
  std::mutex mutex_;
  std::set<socket_t> sockets_;
  std::jthread thread_;
};

HttpServer::HttpServer(const std::string& host, int port, Handlers handlers)
    : listener_(std::make_unique<Listener>(host, port, std::move(handlers))) {}
HttpServer::~HttpServer() = default;

int HttpServer::port() const { return listener_->port; }

}  // namespace scanlight::server

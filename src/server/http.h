// HTTP and WebSocket. Only http.cpp sees the library.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace scanlight::server {

inline constexpr int kMostClients = 16;

struct Request {
  std::string path, host;
  std::optional<std::string> origin;
  std::string token;
};

struct Response {
  int status = 200;
  std::string body;
  std::string type = "text/plain; charset=utf-8";
  std::string location;
};

/// One thread may receive while others send.
class Socket {
 public:
  virtual ~Socket() = default;
  /// Nothing once the connection has ended, as it does for a message that is too large or not a WebSocket's.
  virtual std::optional<std::string> receive() = 0;
  /// A binary message. If the client does not take it in time, the connection ends.
  virtual void send(std::string_view message) = 0;
  virtual void end() = 0;
};

/// Each connection has a thread.
class HttpServer {
 public:
  struct Handlers {
    /// Nothing lets the request become a WebSocket.
    std::function<std::optional<Response>(const Request&)> answer;
    std::function<void(Socket&)> talk;
  };

  /// Port 0 is any that is free.
  HttpServer(const std::string& host, int port, Handlers handlers);
  /// Ends every connection, and waits for the handlers.
  ~HttpServer();

  int port() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace scanlight::server

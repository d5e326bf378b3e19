#include "server/connection.h"

#include <chrono>

#include "base/fail.h"
#include "server/visit.h"

namespace scanlight::server {
namespace {

/// Beyond so many unanswered requests, the connection is not read.
constexpr std::size_t kMostWaiting = 16;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Connection {
 public:
  Connection(Socket& socket, const Scene& scene, Turns& turns, double frame_rate)
      : socket_(socket), turns_(turns), visit_(scene, frame_rate, outdated_), pacer_(frame_rate) {}

  void listen() {
    while (const std::optional<std::string> text = socket_.receive()) {
      try {
        hear(parse_request(*text));
      } catch (const std::exception&) {
        socket_.send(failure_message(0).packed());
      }
    }
    outdated_ = true;
  }

  void speak(const std::stop_token& stop) {
    try {
      while (wait_for_work(stop)) step();
    } catch (const std::exception&) {
      socket_.send(failure_message(0).packed());
    }
    socket_.end();
    const std::scoped_lock lock(mutex_);
    ended_ = true;
    changed_.notify_all();
  }

 private:
  void hear(Json request) {
    if (request["type"] == "ping") return socket_.send(Message{{{"type", "pong"}}}.packed());
    std::unique_lock lock(mutex_);
    if (request["type"] == "view") {
      view_ = View::from(request);
    } else if (request["type"] == "shown") {
      pacer_.shown(seconds_now());
    } else {
      changed_.wait(lock, [&] { return requests_.size() < kMostWaiting || ended_; });
      if (!ended_) requests_.push_back(std::move(request));
    }
    outdated_ = view_ || !requests_.empty();
    changed_.notify_all();
  }

  bool wait_for_work(const std::stop_token& stop) {
    constexpr double kWhileStalledS = 0.25;
    std::unique_lock lock(mutex_);
    const bool stalled = !pacer_.may_send();
    const double now = seconds_now(), wait_s = stalled ? kWhileStalledS : visit_.next_turn(now) - now;
    changed_.wait_for(lock, stop, std::chrono::duration<double>(wait_s),
                      [&] { return !requests_.empty() || (pacer_.may_send() && (view_ || stalled)); });
    return !stop.stop_requested();
  }

  void step() {
    Visit::Result result;
    turns_.take([&] {
      // Only now, since the view may have moved on while others had their turns.
      const double start = seconds_now();
      std::unique_lock lock(mutex_);
      if (view_) visit_.look(*view_, start), size_ = view_->shot.size;
      view_.reset();
      outdated_ = false;
      const std::vector<Json> requests = std::exchange(requests_, {});
      const std::optional quality =
          pacer_.may_send() && size_ ? std::optional(pacer_.quality_for(*size_)) : std::nullopt;
      changed_.notify_all();
      lock.unlock();
      result = visit_.take_turn(requests, quality, start);
    });
    for (const Message& message : result.messages) socket_.send(message.packed());
    if (!result.picture) return;

    const double start = seconds_now();
    Message message = result.picture->message(result.finished);
    message.head.update(result.remarks);
    {
      const std::scoped_lock lock(mutex_);
      const double now = seconds_now();
      if (!result.finished)
        pacer_.drew(result.picture->seconds() + now - start, result.picture->frame().pages_pending == 0);
      pacer_.sent(now, !result.finished);
    }
    socket_.send(message.packed());
  }

  Socket& socket_;
  Turns& turns_;
  std::atomic<bool> outdated_ = false;  ///< Something has been heard since the turn began.
  Visit visit_;
  std::optional<std::array<int, 2>> size_;

  std::mutex mutex_;  ///< For what follows.
  std::condition_variable_any changed_;
  Pacer pacer_;
  std::optional<View> view_;
  std::vector<Json> requests_;
  bool ended_ = false;
};

}  // namespace

void serve(Socket& socket, const Scene& scene, Turns& turns, double frame_rate) {
  Connection connection(socket, scene, turns, frame_rate);
  const std::jthread speaker([&](const std::stop_token& stop) { connection.speak(stop); });
  connection.listen();
  socket.end();
}

}  // namespace scanlight::server

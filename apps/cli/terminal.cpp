#include "terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <indicators/progress_bar.hpp>
#include <utility>

namespace scanlight::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;
bool bar_shown = false;

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // A write past a limit on file size then fails, with a message.
}

void stop_if_interrupted() {
  if (interrupted != 0) throw Interrupted();
}

Progress make_progress(bool quiet) {
  using Clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  namespace option = indicators::option;
  const bool visible = !quiet && ::isatty(STDERR_FILENO) != 0;
  return [visible, next = Clock::now() + 400ms](std::string_view step, double fraction) mutable {
    stop_if_interrupted();
    if (!visible || Clock::now() < next) return;
    next = Clock::now() + 100ms;
    bar_shown = true;
    indicators::ProgressBar bar(option::BarWidth(36), option::PrefixText(fmt::format("{:<9}", step)),
                                option::ShowPercentage(true), option::Stream(std::cerr));
    bar.set_progress(static_cast<std::size_t>(std::min(fraction, 0.99) * 100));  // At 100 it would end the line.
  };
}

void clear_progress() {
  if (std::exchange(bar_shown, false)) fmt::print(stderr, "\r\x1B[K");
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text)
    result += (c >= 0 && c < ' ') || c == '\x7F' ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  return result;
}

}  // namespace scanlight::cli

#include "src/train/progress.h"

#include "src/io/text.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

namespace wick::train {
namespace {

using namespace std::chrono_literals;

constexpr const char* kClearLine = "\r\x1b[K";

int terminal_behind(const std::ostream* out) {
  const int descriptor = out == &std::cout                        ? STDOUT_FILENO
                         : out == &std::cerr || out == &std::clog ? STDERR_FILENO
                                                                  : -1;
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb") ? descriptor : -1;
}

size_t columns_of(int terminal) {
  winsize size{};
  return ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string clock_time(double seconds) {
  const auto whole = static_cast<int64_t>(std::min(std::ceil(seconds), 1e15));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string listed(const Scores& scores) {
  std::string text;
  for (const auto& score : scores) {
    text += score.key() == "seconds" ? "  " + io::describe_seconds(*score)
                                     : fmt::format("  {} {:#.4g}", io::one_line(score.key()), *score);
  }
  return text;
}

}  // namespace

Progress::Progress(std::ostream* out, bool may_redraw, int64_t epochs)
    : out_(out), descriptor_(may_redraw ? terminal_behind(out) : -1), epochs_(epochs) {
  restart_clock();
}

void Progress::restart_clock() { start_ = last_shown_ = Clock::now(); }

void Progress::show_step(int64_t epoch, int64_t step, optional<int64_t> steps, const Scores& scores) {
  ++steps_timed_;
  const bool redraws = descriptor_ >= 0;
  const Clock::time_point now = Clock::now();
  if (out_ == nullptr || (now - last_shown_ < (redraws ? 100ms : 5s) && (!redraws || has_bar_))) return;
  last_shown_ = now;

  std::string line = fmt::format("epoch {}/{}  ", epoch, epochs_);
  if (steps && *steps >= step) {
    constexpr int64_t kBarWidth = 16;
    if (redraws) line += fmt::format("[{:<{}}] ", std::string(step * kBarWidth / *steps, '='), kBarWidth);
    const double left =
        (static_cast<double>(epochs_ - epoch + 1) * static_cast<double>(*steps)) - static_cast<double>(step);
    const double pace = std::chrono::duration<double>(now - start_).count() / static_cast<double>(steps_timed_);
    line += fmt::format("{}/{}  {} left", step, *steps, clock_time(left * pace));
  } else {
    line += fmt::format("step {}", step);
  }
  line += listed(scores);
  if (!redraws) return say(line);
  // A line that wraps cannot be drawn over. It is cut between fields, and so never within a character.
  if (const size_t columns = columns_of(descriptor_); line.size() >= columns) {
    const size_t gap = line.rfind("  ", columns - 1);
    line.resize(gap == std::string::npos ? 0 : gap);
  }
  *out_ << kClearLine << line << std::flush;
  has_bar_ = true;
}

void Progress::show_epoch(int64_t epoch, const Scores& scores) {
  say(fmt::format("epoch {}/{}{}", epoch, epochs_, listed(scores)));
}

void Progress::say(const std::string& text) {
  erase();
  last_shown_ = Clock::now();
  if (out_ != nullptr) *out_ << text << '\n' << std::flush;
}

void Progress::erase() {
  if (std::exchange(has_bar_, false)) *out_ << kClearLine << std::flush;
}

}  // namespace wick::train

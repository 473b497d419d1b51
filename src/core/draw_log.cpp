#include "src/core/draw_log.h"

#include <utility>

namespace wick {
namespace {

constinit thread_local DrawLog::Scope* innermost_log = nullptr;

}  // namespace

DrawLog::Scope::Scope(DrawLog& log, Use use) : log_(log), use_(use), outer_(std::exchange(innermost_log, this)) {}
DrawLog::Scope::~Scope() { innermost_log = outer_; }

PhiloxState DrawLog::Scope::draw(const std::shared_ptr<void>& generator, FunctionRef<PhiloxState()> advance) {
  if (use_ == Use::Record) {
    return log_.positions_[generator].emplace_back(outer_ != nullptr ? outer_->draw(generator, advance) : advance());
  }
  // A generator that the replayed code has made itself is not in the log, and repeats its numbers unaided.
  const auto logged = log_.positions_.find(generator);
  if (logged == log_.positions_.end()) return advance();
  size_t& next = replayed_[generator.get()];
  return next < logged->second.size() ? logged->second[next++] : advance();
}

PhiloxState DrawLog::draw(const std::shared_ptr<void>& generator, FunctionRef<PhiloxState()> advance) {
  return innermost_log != nullptr ? innermost_log->draw(generator, advance) : advance();
}

}  // namespace wick

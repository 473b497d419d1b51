#pragma once

#include <wick/core/function_ref.h>
#include <wick/core/generator.h>

#include <unordered_map>
#include <vector>

namespace wick {

/// The positions that generators have given to one thread, so that its random operators can draw the same numbers
/// again. Saving a generator's state would not do: other threads may draw from it in between, and a function may use
/// any number of generators.
class DrawLog {
 public:
  enum class Use : int8_t { Record, Replay };

  /// While it lives, this thread's draws are added to the log, or are taken from it and advance no generator.
  class Scope {
   public:
    Scope(DrawLog& log, Use use);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    friend class DrawLog;

    PhiloxState draw(const std::shared_ptr<void>& generator, FunctionRef<PhiloxState()> advance);

    DrawLog& log_;
    Use use_;
    Scope* outer_;
    /// The number of positions that have been replayed for each generator.
    std::unordered_map<const void*, size_t> replayed_;
  };

  /// The position for a draw on this thread. `generator` identifies the stream, and `advance` takes from it.
  static PhiloxState draw(const std::shared_ptr<void>& generator, FunctionRef<PhiloxState()> advance);

 private:
  std::unordered_map<std::shared_ptr<void>, std::vector<PhiloxState>> positions_;
};

}  // namespace wick

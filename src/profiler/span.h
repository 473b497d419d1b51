#pragma once

#include <wick/dispatch/operator.h>
#include <wick/profiler.h>

#include "src/core/modes.h"

namespace wick::profiler {

inline bool is_on() { return is_active(modes::kProfile); }

/// Appends an operand's dtype and sizes to `list`, in the form of `Event::operands`.
void add_operand(std::string& list, const TensorSpec& spec);

/// Records an event for a scope. When there is no profile, `describe` is not called and the cost is one test.
class Span {
 public:
  explicit Span(const detail::Call& call);
  explicit Span(FunctionRef<Event()> describe) {
    if (is_on()) [[unlikely]]
      open(describe);
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {
    if (recording_) [[unlikely]]
      close();
  }

 private:
  void open(FunctionRef<Event()> describe);
  void close() noexcept;

  std::shared_ptr<Recording> recording_;
  size_t event_ = 0;
  /// The outputs that the call allocates, whose bytes are counted when the span ends.
  std::span<const Tensor> results_;
};

}  // namespace wick::profiler

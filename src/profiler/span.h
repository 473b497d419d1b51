#pragma once

#include <wick/dispatch/operator.h>
#include <wick/profiler.h>

#include "src/core/modes.h"

namespace wick::profiler {

inline bool is_on() { return is_active(mode::kProfile); }

/// How an event spells one operand, after the others in `list`.
void add_operand(std::string& list, const TensorSpec& spec);

/// An event of the library's own, for a scope. It costs one test of the mode word when there is no profile.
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
  /// Tensors that will be new when it ends.
  std::span<const Tensor> results_;
};

}  // namespace wick::profiler

#pragma once

#include <boost/context/fiber.hpp>

namespace wick::sim {

/// A function with a stack of its own, which it can leave and come back to. It must never return.
class Fiber {
 public:
  explicit Fiber(void (*body)());
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// Runs the fiber until it suspends.
  void resume();
  /// From within the fiber, returns to whoever resumed it.
  void suspend();

 private:
  /// What AddressSanitizer must be told of a stack.
  struct Stack {
    const void* bottom = nullptr;
    size_t size = 0;
  };

  /// The side that is not running.
  boost::context::fiber other_;
  Stack own_stack_;
  Stack resumer_stack_;
};

}  // namespace wick::sim

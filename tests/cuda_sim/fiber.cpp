#include "tests/cuda_sim/fiber.h"

#include <sanitizer/common_interface_defs.h>

#include <boost/context/protected_fixedsize_stack.hpp>

// They are null in a program without AddressSanitizer.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace wick::sim {
namespace {

void announce_switch(void** saved, const void* bottom, size_t size) {
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(saved, bottom, size);
}

void confirm_switch(void* saved, const void** old_bottom, size_t* old_size) {
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(saved, old_bottom, old_size);
}

}  // namespace

Fiber::Fiber(void (*body)()) {
  namespace context = boost::context;
  // Room for a sanitizer to print its report.
  constexpr size_t kStackBytes = size_t{256} << 10;
  context::protected_fixedsize_stack allocator(kStackBytes);
  const context::stack_context stack = allocator.allocate();
  own_stack_ = {static_cast<char*>(stack.sp) - stack.size, stack.size};
  other_ = context::fiber(std::allocator_arg, context::preallocated(stack.sp, stack.size, stack), allocator,
                          [this, body](context::fiber&& resumer) {
                            confirm_switch(nullptr, &resumer_stack_.bottom, &resumer_stack_.size);
                            other_ = std::move(resumer);
                            body();
                            return std::move(other_);
                          });
}

void Fiber::resume() {
  void* saved = nullptr;
  announce_switch(&saved, own_stack_.bottom, own_stack_.size);
  other_ = std::move(other_).resume();
  confirm_switch(saved, nullptr, nullptr);
}

void Fiber::suspend() {
  void* saved = nullptr;
  announce_switch(&saved, resumer_stack_.bottom, resumer_stack_.size);
  other_ = std::move(other_).resume();
  confirm_switch(saved, &resumer_stack_.bottom, &resumer_stack_.size);
}

}  // namespace wick::sim

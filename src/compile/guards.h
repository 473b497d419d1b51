#pragma once

#include <wick/compile.h>

#include "src/autocast/state.h"
#include "src/dispatch/accelerator.h"

namespace wick::compiler {

/// One call of a compiled function.
struct Request {
  detail::Invoke invoke;
  const detail::Flat& arguments;
};

/// Holds a tensor that the function reaches by itself, and notices when the function would now find another.
class Watch {
 public:
  explicit Watch(const Tensor& tensor);
  Watch(Watch&&) noexcept = default;
  Watch& operator=(Watch&&) = delete;
  ~Watch();

  const Tensor& tensor() const { return tensor_; }
  /// Whether nothing holds the tensor but watches and that many other handles.
  bool is_abandoned(int64_t handles = 0) const;
  bool is_stale() const;
  bool has_same_requires_grad() const { return tensor_.requires_grad() == requires_grad_; }

 private:
  Tensor tensor_;
  const void* memory_;
  uint32_t changes_;
  bool requires_grad_;
};

/// The conditions under which a call may be served by the graph that an earlier one gave.
class Guards {
 public:
  /// Why a call may not be. It is cheap to make.
  struct Objection {
    explicit operator bool() const { return reason != nullptr; }
    std::string describe() const;

    const char* reason = nullptr;
    /// The tensor among the arguments that it is about, if any.
    size_t argument = SIZE_MAX;
  };

  explicit Guards(const Request& request);

  /// Returns the external's number.
  size_t add_external(const Tensor& tensor);
  void add_module(const std::shared_ptr<std::atomic<uint32_t>>& state);
  /// The argument must keep its place in its storage.
  void pin(size_t argument, const Tensor& tensor);
  /// The graph has work on a GPU, and so belongs to the current streams.
  void add_cuda_device(DeviceIndex device);
  /// Drops the modules that lived only during the trace. Says whether the others are as the trace found them.
  bool settle_modules();
  void forget_externals() { externals_.clear(); }

  const std::vector<Watch>& externals() const { return externals_; }
  autocast::State autocast() const { return autocast_; }
  Objection object_to(const Request& request) const;
  Objection object_to_state() const;
  /// Whether no call will ever pass again.
  bool is_outdated() const;
  /// Such as "(float32[2, 3] contiguous), grad mode off".
  std::string describe() const;

 private:
  struct Argument {
    bool is_defined;
    TensorSpec spec{};
    Device device = kCPU;
    bool requires_grad = false;
    /// The size of its storage, if it is pinned.
    optional<size_t> storage_bytes{};
  };

  struct Settings {
    static Settings now();
    friend bool operator==(Settings, Settings) = default;

    ScalarType default_dtype;
    bool allows_winograd;
  };

  struct ModuleGuard {
    /// Whether more than the lowest bit, which is the mode, has changed.
    bool is_stale() const { return (*state ^ value) > 1; }

    std::shared_ptr<std::atomic<uint32_t>> state;
    uint32_t value;
  };

  static const char* object_to(const Argument& expected, const Tensor& tensor);
  bool has_same_streams() const;

  detail::Invoke invoke_;
  std::vector<int64_t> facts_;
  std::vector<Argument> arguments_;
  bool grad_mode_;
  autocast::State autocast_ = autocast::state();
  Settings settings_;
  std::vector<Watch> externals_;
  std::vector<ModuleGuard> modules_;
  std::vector<detail::StreamId> streams_;
  DeviceIndex current_gpu_ = -1;
  bool allows_tf32_ = false;
};

}  // namespace wick::compiler

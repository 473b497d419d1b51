#pragma once

#include <wick/dispatch/operator.h>

#include <functional>

// What a device can offer `compile` beyond its operators' kernels.

namespace wick::fusion {

/// The most tensors that a program reads and writes, and the most dimensions that they have.
inline constexpr size_t kMaxOperands = 32;
inline constexpr size_t kMaxRank = 8;

struct Instruction {
  /// A built-in pointwise primitive, or `copy`.
  const Operator* op;
  /// Numbers of values: the program's operands come first, and then each instruction's result.
  std::vector<size_t> arguments;
  /// The result is rounded to this, as it would be in a tensor.
  ScalarType dtype;
};

/// Pointwise operators on tensors that broadcast to the same sizes.
struct Program {
  bool empty() const { return instructions.empty(); }

  /// What every instruction computes in: float32 or float64.
  ScalarType type = ScalarType::Undefined;
  std::vector<Instruction> instructions;
  /// The values that are stored, in rising order.
  std::vector<size_t> results;
};

/// One way to carry out a task. The numbers mean something to the device alone, and 0 leaves the choice to the kernel.
struct Method {
  std::string name;
  int algorithm = 0;
  int64_t tiling = 0;
  bool is_packed = false;
};

/// An operator's call, a program, or both in one kernel. Which comes first follows from the operator:
///
/// - A product or a batch norm writes its first output, which the program then reads.
/// - `batch_norm_backward` takes its gradient from the program's result.
/// - `sum` and `mean` reduce the last instruction's value. Their `self` gives its sizes, and has no memory.
///
/// The tensors keep their specs, but their addresses may change from one run to the next.
struct Task {
  const Operator* op = nullptr;
  std::vector<IValue> arguments;
  std::vector<Tensor> outputs;

  Program program;
  std::vector<Tensor> operands;
  std::vector<Tensor> results;

  Method method;
  /// If the method is packed: what `Fuser::pack` made of the weight, which itself has no memory.
  Tensor packed;
};

/// One thread at a time runs it.
using Kernel = std::function<void()>;

class WICK_API Fuser {
 public:
  Fuser() = default;
  Fuser(const Fuser&) = delete;
  Fuser& operator=(const Fuser&) = delete;
  virtual ~Fuser();

  /// Whether this pointwise operator can be an instruction of a program.
  virtual bool has_formula(const Operator& op) const = 0;
  /// Whether it can join a program to this operator.
  virtual bool fuses(const Operator& op) const = 0;
  /// The ways to run the task, the best guess first. There may be none to choose among.
  virtual std::vector<Method> methods(const Task& task, bool may_pack) const = 0;
  /// For a task that has a program or a method.
  virtual Kernel bind(Task task) const = 0;

  /// The float32 elements that a weight takes when packed for a method. The default throws, as does that of `pack`.
  virtual int64_t packed_size(const Operator& op, const TensorSpec& weight, const Method& method) const;
  virtual void pack(const Tensor& packed, const Operator& op, const Tensor& weight, const Method& method) const;

  /// Whether chains of convolutions are quicker with their channels last.
  virtual bool prefers_channels_last() const { return false; }

  /// Whether launches can be recorded, to be launched again as one.
  virtual bool can_record() const { return false; }
  /// Runs the work, and says whether the host took part in it, so that it cannot be recorded.
  virtual bool needs_host(FunctionRef<void()> work) const;
  /// Records the work without running it. The result is empty if the device refuses.
  virtual Kernel record(Device device, FunctionRef<void()> work) const;
};

/// The fuser lives until the process ends.
WICK_API void register_fuser(DeviceType device, const Fuser& fuser);

/// Null if the device has none.
const Fuser* fuser_for(Device device);

}  // namespace wick::fusion

#pragma once

#include <wick/dispatch/operator.h>

#include <functional>

// The optional interface through which a device gives `compile` fused kernels, packed weights and recorded launches.

namespace wick::fusion {

/// The limits on the number of tensors that a program reads and writes, and on their number of dimensions.
inline constexpr size_t kMaxOperands = 32;
inline constexpr size_t kMaxRank = 8;

struct Instruction {
  /// A built-in pointwise primitive, or `copy`.
  const Operator* op;
  /// Indices of values. The program's operands are numbered first, and then the result of each instruction.
  std::vector<size_t> arguments;
  /// The result is rounded to this dtype, as it would be if it were stored in a tensor.
  ScalarType dtype;
};

/// A chain of pointwise operators on tensors that broadcast to the same sizes.
struct Program {
  bool empty() const { return instructions.empty(); }

  /// The dtype in which every instruction computes: float32 or float64.
  ScalarType type = ScalarType::Undefined;
  std::vector<Instruction> instructions;
  /// The indices of the values that are written to memory, in increasing order.
  std::vector<size_t> results;
};

/// An algorithm and its tuning, with which a device can run a task. Only the device interprets the numbers, and 0
/// leaves the choice to the kernel.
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
  /// For a packed method, the result of `Fuser::pack`. The weight among the arguments then has sizes but no data.
  Tensor packed;
};

/// A bound kernel. Only one thread may run it at a time.
using Kernel = std::function<void()>;

class WICK_API Fuser {
 public:
  Fuser() = default;
  Fuser(const Fuser&) = delete;
  Fuser& operator=(const Fuser&) = delete;
  virtual ~Fuser();

  /// Whether this pointwise operator can be an instruction of a program.
  virtual bool has_formula(const Operator& op) const = 0;
  /// Whether the device can fuse a program with this operator.
  virtual bool fuses(const Operator& op) const = 0;
  /// The methods that can run the task, with the likely fastest first. The list is empty if there is no choice.
  virtual std::vector<Method> methods(const Task& task, bool may_pack) const = 0;
  /// Makes the kernel for a task that has a program or a method.
  virtual Kernel bind(Task task) const = 0;
  /// Makes a kernel for a call on real tensors that has neither, if knowing its shapes beforehand makes it faster than
  /// the ordinary one. Otherwise the result is empty. It gives the same bits.
  virtual Kernel specialise(const Task& /*task*/) const { return {}; }

  /// The number of float32 elements in a weight that is packed for a method. By default this and `pack` throw.
  virtual int64_t packed_size(const Operator& op, const TensorSpec& weight, const Method& method) const;
  virtual void pack(const Tensor& packed, const Operator& op, const Tensor& weight, const Method& method) const;

  /// Whether chains of convolutions are quicker with their channels last.
  virtual bool prefers_channels_last() const { return false; }

  /// Whether a series of launches can be recorded and replayed as one, as in a CUDA graph.
  virtual bool can_record() const { return false; }
  /// Runs the work, and returns whether it needed the host, in which case it cannot be recorded.
  virtual bool needs_host(FunctionRef<void()> work) const;
  /// Records the work without running it. The result is empty if the device refuses.
  virtual Kernel record(Device device, FunctionRef<void()> work) const;
};

/// The fuser lives until the process ends.
WICK_API void register_fuser(DeviceType device, const Fuser& fuser);

/// Null if the device has none.
const Fuser* fuser_for(Device device);

}  // namespace wick::fusion

#pragma once

#include "kernels/common/nest.h"
#include "kernels/cpu/simd/pointwise_driver.h"
#include "kernels/cpu/work.h"

// Runs a fused program without generating code. One tile at a time passes through the loops that eager mode uses, and
// the intermediate values stay in the first-level cache. The results are therefore those of eager mode, bit for bit.

namespace wick::cpu::WICK_SIMD {

class Evaluator {
 public:
  /// A span along each dimension of the task's space.
  using Box = std::array<Span, fusion::kMaxRank>;

  /// `tile` is the most elements in one, or 0 for the usual number.
  explicit Evaluator(const fusion::Task& task, int64_t tile = 0);

  /// Any number of threads may run boxes at once. A reduction adds to `totals`, which has the layout of its output.
  void run(const Box& box, double* totals = nullptr) const;
  /// Some rows and columns of the space, taken as a matrix whose columns are its last dimension.
  void run(Span rows, Span columns) const;
  /// Runs the whole iteration space, on as many threads as are worthwhile.
  void run_all() const;

  /// How `run_all` shares the space out: along one dimension.
  struct Split {
    size_t dim;
    int64_t parts;
  };
  Split split() const;
  Box part_of(Split split, int64_t part) const;

 private:
  static constexpr size_t kMaxArguments = Iteration::kMaxOperands - 1;
  static constexpr size_t kNoTensor = SIZE_MAX;

  /// An operand, or an instruction's result.
  struct Slot {
    /// Null for an operand or a copy.
    Loop loop = nullptr;
    std::array<size_t, kMaxArguments> arguments{};
    size_t argument_count = 0;
    ScalarType dtype;
    /// Whether a later step reads it, and so needs it rounded to that dtype. Storing it rounds it too.
    bool is_read = false;
    /// Where it comes from or goes to, in `tensors_`.
    size_t tensor = kNoTensor;
    /// The buffer that holds it when that tensor cannot.
    size_t buffer = 0;
    /// An operand that is a number, in the type of the program.
    bool is_number = false;
    alignas(double) std::array<char, sizeof(double)> number{};
  };

  /// Where each tensor, and last the totals, has a tile.
  struct Place;

  void assign_buffers();
  void run_tile(const Place& place, char* buffers) const;
  void compute(const Slot& slot, const Block* values, const Block& to, const Place& place) const;

  ScalarType type_;
  int64_t tile_;
  Dims sizes_;
  Box whole_{};
  size_t operand_count_;
  std::vector<Tensor> tensors_;
  std::vector<Slot> slots_;
  size_t buffer_count_ = 0;
  std::vector<NestedLoop> loops_;
};

}  // namespace wick::cpu::WICK_SIMD

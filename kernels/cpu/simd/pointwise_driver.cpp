#include "kernels/cpu/simd/pointwise_driver.h"

#include <wick/core/parallel.h>

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/convert.h"

#include <algorithm>
#include <utility>

namespace wick::cpu::WICK_SIMD {
namespace {

constexpr size_t kMaxInputs = Iteration::kMaxOperands - 1;
constexpr int64_t kShortRepeatedRow = 256;

/// The common case: every operand either has one element, or is contiguous like the output and has the compute type.
bool run_flat(Loop loop, ScalarType type, const detail::TensorImpl& out, ArrayRef<const Tensor*> inputs) {
  if (out.spec().dtype != type || !out.is_contiguous()) return false;
  std::array<Stream, kMaxInputs> streams;
  alignas(double) std::array<std::array<char, sizeof(double)>, kMaxInputs> numbers;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const detail::TensorImpl& input = inputs[i]->impl();
    if (input.spec().dtype == type && input.numel() == out.numel() && input.is_contiguous()) {
      streams[i] = {input.data(), false};
    } else if (input.numel() == 1) {
      convert(numbers[i].data(), type, input.data(), input.spec().dtype, 1);
      streams[i] = {numbers[i].data(), true};
    } else {
      return false;
    }
  }
  trace_algorithm("flat");
  parallel_for(0, out.numel(), kElementGrain, [&](int64_t first, int64_t last) {
    if (first == 0) return loop(out.data(), streams.data(), last);
    const size_t skipped = first * elementSize(type);
    std::array<Stream, kMaxInputs> part;
    for (size_t i = 0; i < inputs.size(); ++i) {
      part[i] = {static_cast<const char*>(streams[i].data) + (streams[i].repeats ? 0 : skipped), streams[i].repeats};
    }
    loop(static_cast<char*>(out.data()) + skipped, part.data(), last - first);
  });
  return true;
}

/// Runs a loop on one thread's tiles. An operand whose dtype or strides the loop cannot handle is copied through a
/// buffer.
class TileRunner {
 public:
  TileRunner(Loop loop, ScalarType type, size_t operands)
      : loop_(loop), type_(type), operands_(operands), buffers_(static_cast<int64_t>(operands) * buffer_bytes()) {}

  void operator()(const Tile& tile) const {
    const auto is_one_run = [&tile](const Block& block) {
      return block.row_stride == block.column_stride * tile.columns;
    };
    std::array<Block, Iteration::kMaxOperands> blocks = tile.blocks;
    for (size_t i = 0; i < operands_; ++i) {
      const Block& block = tile.blocks[i];
      // A row that repeats is packed once for many tiles, so that pays for longer ones.
      const bool repeats = i > 0 && block.row_stride == 0;
      const bool packs =
          tile.columns < (repeats ? kShortRepeatedRow : kShortRow) && tile.rows > 1 && !is_one_run(block);
      if (block.dtype == type_ && block.column_stride <= 1 && !packs) continue;
      // An input is not repeated in its buffer, unless the rows must be packed.
      const int64_t columns = block.column_stride == 0 && !packs ? 1 : tile.columns;
      const int64_t rows = block.row_stride == 0 && !packs ? 1 : tile.rows;
      blocks[i] = {&buffers_[static_cast<int64_t>(i) * buffer_bytes()], type_, columns > 1 ? 1 : 0,
                   rows > 1 ? columns : 0};
      const Held wanted{block.data, rows, columns};
      if (i > 0 && std::exchange(held_[i], wanted) != wanted) convert(blocks[i], block, rows, columns);
    }

    const bool one_run = std::all_of(blocks.begin(), blocks.begin() + operands_, is_one_run);
    for (int64_t row = 0; row < (one_run ? 1 : tile.rows); ++row) {
      std::array<Stream, kMaxInputs> streams;
      for (size_t i = 1; i < operands_; ++i) streams[i - 1] = {blocks[i].row(row), blocks[i].column_stride == 0};
      loop_(blocks[0].row(row), streams.data(), one_run ? tile.rows * tile.columns : tile.columns);
    }
    if (blocks[0].data != tile.blocks[0].data) convert(tile.blocks[0], blocks[0], tile.rows, tile.columns);
  }

 private:
  /// The part of an input that its buffer holds.
  struct Held {
    friend bool operator==(const Held&, const Held&) = default;

    const char* data;
    int64_t rows;
    int64_t columns;
  };

  int64_t buffer_bytes() const { return kTileElements * static_cast<int64_t>(elementSize(type_)); }

  Loop loop_;
  ScalarType type_;
  size_t operands_;
  Scratch<char> buffers_;
  mutable std::array<Held, Iteration::kMaxOperands> held_{};
};

[[gnu::noinline]] void run_tiled(Loop loop, ScalarType type, const Tensor& out, ArrayRef<const Tensor*> inputs) {
  const Iteration iteration(out, inputs);
  // A number of another dtype takes one element of a buffer.
  const auto needs_no_buffer = [type](const Iteration::Operand& operand) {
    return (operand.dtype == type && operand.strides[0] <= 1) ||
           std::ranges::all_of(operand.strides, [](int64_t stride) { return stride == 0; });
  };
  const bool is_unbuffered =
      iteration.sizes[0] >= kShortRepeatedRow &&
      std::all_of(iteration.operands.begin(), iteration.operands.begin() + iteration.operand_count, needs_no_buffer);
  const Tiling tiling(iteration, is_unbuffered ? kUnbufferedTileElements : kTileElements);
  trace_algorithm(tiling.is_square() ? "square tiles" : "strips");
  parallel_for(0, tiling.count(), tiling.grain(), [&](int64_t first, int64_t last) {
    tiling.for_each(first, last, TileRunner(loop, type, iteration.operand_count));
  });
}

}  // namespace

void run_pointwise(Loop loop, ScalarType type, const Tensor& out, ArrayRef<const Tensor*> inputs) {
  if (!run_flat(loop, type, out.impl(), inputs)) run_tiled(loop, type, out, inputs);
}

}  // namespace wick::cpu::WICK_SIMD

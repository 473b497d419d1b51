#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/rearrange.h>

#include "kernels/common/rearrange.h"
#include "kernels/cpu/short_copy.h"
#include "kernels/cpu/tiles.h"
#include "src/core/arithmetic.h"

#include <algorithm>
#include <numeric>

namespace wick::cpu {
namespace {

/// A dimension of the result, with the input's stride in bytes.
struct PaddedAxis {
  /// The offset that a position reads. It is negative for a zero.
  int64_t source_of(int64_t position) const {
    const int64_t at = position - before;
    if (at >= 0 && at < size) return at * stride;
    switch (mode) {
      case ops::PadMode::Reflect:
        return (at < 0 ? -at : (2 * (size - 1)) - at) * stride;
      case ops::PadMode::Replicate:
        return (at < 0 ? 0 : size - 1) * stride;
      case ops::PadMode::Circular:
        return (at < 0 ? at + size : at - size) * stride;
      default:
        return -1;
    }
  }

  ops::PadMode mode;
  int64_t size;
  int64_t before;
  int64_t padded_size;
  int64_t stride;
};

/// Pads along the innermost padded dimension, whose positions are each a cell of `row.stride` consecutive bytes.
class RowPadder {
 public:
  explicit RowPadder(const PaddedAxis& row)
      : row_(row),
        head_(std::clamp<int64_t>(row.before, 0, row.padded_size)),
        tail_(std::clamp(row.before + row.size, head_, row.padded_size)) {}

  /// Pads `count` rows, which follow one another on both sides.
  void operator()(char* to, const char* from, int64_t count) const {
    const int64_t cell = row_.stride;
    const int64_t to_step = row_.padded_size * cell;
    const int64_t from_step = row_.size * cell;
    const auto copy = [&](int64_t position, int64_t nbytes) {
      static constexpr std::array<char, kShortCopy> kZeros{};
      const int64_t offset = row_.source_of(position);
      char* const out = to + (position * cell);
      if (nbytes <= int64_t{kShortCopy}) {
        const char* const in = offset < 0 ? kZeros.data() : from + offset;
        return copy_short_runs(out, to_step, in, offset < 0 ? 0 : from_step, nbytes, count);
      }
      for (int64_t i = 0; i < count; ++i)
        offset < 0 ? std::memset(out + (i * to_step), 0, nbytes)
                   : std::memcpy(out + (i * to_step), from + offset + (i * from_step), nbytes);
    };
    if (tail_ > head_) copy(head_, (tail_ - head_) * cell);
    const bool is_zeros = row_.mode == ops::PadMode::Zeros;
    for (const auto& [first, end] : {std::pair{int64_t{0}, head_}, {tail_, row_.padded_size}}) {
      if (is_zeros && first < end) copy(first, (end - first) * cell);
      for (int64_t position = first; position < end && !is_zeros; ++position) copy(position, cell);
    }
  }

 private:
  PaddedAxis row_;
  int64_t head_;
  int64_t tail_;
};

/// The dimensions from the innermost padded one outward, in the order of memory.
std::vector<PaddedAxis> padded_axes(const Tensor& out, const Tensor& dense, IntArrayRef before, IntArrayRef after,
                                    ops::PadMode mode, MemoryFormat format) {
  std::vector<int64_t> order(out.dim());
  std::iota(order.rbegin(), order.rend(), 0);
  if (format != MemoryFormat::Contiguous) std::rotate(order.begin(), order.end() - 2, order.end() - 1);
  std::vector<PaddedAxis> axes;
  int64_t stride = out.element_size();
  for (const int64_t dim : order) {
    if (!axes.empty() || before[dim] != 0 || after[dim] != 0)
      axes.push_back({mode, dense.size(dim), before[dim], out.size(dim), stride});
    stride *= dense.size(dim);
  }
  return axes;
}

void pad_by_rows(const Tensor& out, const Tensor& self, IntArrayRef before, IntArrayRef after, ops::PadMode mode,
                 MemoryFormat format) {
  std::vector<PaddedAxis> axes = padded_axes(out, self, before, after, mode, format);
  if (!self.is_contiguous(format) || self.numel() == 0 || axes.empty())
    return pad_by_parts(out, self, before, after, mode, format);
  if (axes.size() == 1) axes.push_back({mode, 1, 0, 1, 0});
  const int64_t row_bytes = axes[0].padded_size * axes[0].stride;
  const int64_t rows = static_cast<int64_t>(out.nbytes()) / row_bytes;
  parallel_for(0, rows, ceil_div(kElementGrain, out.numel() / rows),
               [&, to = static_cast<char*>(out.data_ptr()), from = static_cast<const char*>(self.const_data_ptr())](
                   int64_t first, int64_t last) {
                 constexpr int64_t kBytesAtOnce = 8192;
                 const RowPadder pad_rows(axes[0]);
                 const PaddedAxis down = axes[1];
                 for (int64_t row = first; row < last;) {
                   int64_t plane = 0;
                   bool is_zero = false;
                   int64_t rest = row / down.padded_size;
                   for (size_t axis = 2; axis < axes.size(); rest /= axes[axis++].padded_size) {
                     const int64_t offset = axes[axis].source_of(rest % axes[axis].padded_size);
                     plane += offset;
                     is_zero |= offset < 0;
                   }
                   for (int64_t i = row % down.padded_size, count = 0; i < down.padded_size && row < last;
                        i += count, row += count) {
                     // Rows of the middle go together, as many as stay in the first-level cache.
                     const int64_t middle =
                         i >= down.before ? std::min(down.before + down.size, down.padded_size) - i : 0;
                     count = std::max<int64_t>(std::min({middle, last - row, kBytesAtOnce / row_bytes}), 1);
                     if (is_zero || down.source_of(i) < 0) {
                       std::memset(to + (row * row_bytes), 0, count * row_bytes);
                     } else {
                       pad_rows(to + (row * row_bytes), from + plane + down.source_of(i), count);
                     }
                   }
                 }
               });
}

}  // namespace

void register_pad_kernels() { ops::pad.set_kernel(kCPU, pad_by_rows); }

}  // namespace wick::cpu

#include "src/common/padded_parts.h"

#include <algorithm>

namespace wick {
namespace {

/// Walks the dimensions, and takes the first margin, the middle and the last margin of each in turn.
struct PartWalk {
  void operator()(const Tensor& padded, const Tensor& original, int64_t dim, const Dims& flipped) const {
    while (dim < padded.dim() && before[dim] == 0 && after[dim] == 0) ++dim;
    if (dim == padded.dim()) return visit(padded, original, flipped);
    const int64_t size = original.size(dim);
    const int64_t total = padded.size(dim);
    const int64_t head = std::clamp<int64_t>(before[dim], 0, total);
    const int64_t tail = std::clamp<int64_t>(after[dim], 0, total);
    const int64_t middle = total - head - tail;
    if (middle > 0)
      (*this)(padded.narrow(dim, head, middle), original.narrow(dim, head - before[dim], middle), dim + 1, flipped);

    if (pad_mode == ops::PadMode::Zeros) return;
    Dims mirrored = flipped;
    if (pad_mode == ops::PadMode::Reflect) mirrored.push_back(dim);
    const auto margin = [&](int64_t start, int64_t length, int64_t source) {
      const int64_t read = pad_mode == ops::PadMode::Replicate ? 1 : length;
      (*this)(padded.narrow(dim, start, length), original.narrow(dim, source, read), dim + 1, mirrored);
    };
    if (head > 0) margin(0, head, head_source(size, before[dim], head));
    if (tail > 0) margin(total - tail, tail, tail_source(size, after[dim], tail));
  }

  /// The lowest position that a margin reads. It has `length` elements, fewer than its `amount` if a cut reaches it.
  int64_t head_source(int64_t size, int64_t amount, int64_t length) const {
    if (pad_mode == ops::PadMode::Replicate) return 0;
    return pad_mode == ops::PadMode::Reflect ? amount - length + 1 : size - amount;
  }

  int64_t tail_source(int64_t size, int64_t amount, int64_t length) const {
    if (pad_mode == ops::PadMode::Replicate) return size - 1;
    return pad_mode == ops::PadMode::Reflect ? size - 1 - amount : amount - length;
  }

  IntArrayRef before;
  IntArrayRef after;
  ops::PadMode pad_mode;
  FunctionRef<void(const Tensor&, const Tensor&, IntArrayRef)> visit;
};

}  // namespace

void for_each_padded_part(const Tensor& padded, const Tensor& original, IntArrayRef before, IntArrayRef after,
                          ops::PadMode pad_mode, FunctionRef<void(const Tensor&, const Tensor&, IntArrayRef)> visit) {
  PartWalk{before, after, pad_mode, visit}(padded, original, 0, {});
}

}  // namespace wick

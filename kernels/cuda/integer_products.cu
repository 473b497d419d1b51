#include "kernels/cuda/integer_products.h"

#include <wick/dispatch/operator.h>

#include "kernels/cuda/device/images.cuh"
#include "kernels/cuda/device/launch.cuh"
#include "src/common/pooling_axis.h"

namespace wick::gpu {
namespace {

struct IntegerProduct {
  __device__ void operator()(int64_t offset) const {
    const Pixel at = elements[offset];
    uint64_t sum = 0;
    for (int64_t k = 0; k < depth; ++k) {
      sum += static_cast<uint64_t>(a(at.image, 0, at.row, k)) * b(at.image, 0, k, at.column);
    }
    out.set(offset, static_cast<int64_t>(out.get(offset) + (sum * alpha)));
  }

  Pixels elements;
  Operand<Integers> out;
  Images<Integers> a;
  Images<Integers> b;
  int64_t depth;
  int64_t alpha;
};

struct IntegerConvolution {
  __device__ void operator()(int64_t offset) const {
    const Pixel at = pixels[offset];
    const PoolingAxis::Taps rows = axes[0].taps(at.row);
    const PoolingAxis::Taps columns = axes[1].taps(at.column);
    const int64_t first_source = at.channel / targets * sources;
    auto sum = static_cast<uint64_t>(bias[at.channel]);
    for (int64_t c = 0; c < sources; ++c) {
      for (int64_t r = rows.first; r < rows.last; ++r) {
        for (int64_t s = columns.first; s < columns.last; ++s) {
          sum += static_cast<uint64_t>(weight(at.channel, c, r, s)) *
                 input(at.image, first_source + c, axes[0].start(at.row) + (r * axes[0].dilation),
                       axes[1].start(at.column) + (s * axes[1].dilation));
        }
      }
    }
    out.set(offset, static_cast<int64_t>(sum));
  }

  Pixels pixels;
  Operand<Integers> out;
  Images<Integers> input;
  Images<Integers> weight;
  Vector<Integers> bias;
  std::array<PoolingAxis, 2> axes;
  /// The channels in one group of the input, and of the output.
  int64_t sources;
  int64_t targets;
};

}  // namespace

void add_integer_product(const Tensor& out, const Tensor& a, const Tensor& b, int64_t alpha) {
  trace_algorithm("integer loops");
  for_each_index(out.numel(),
                 IntegerProduct{Pixels(out.unsqueeze(1)), Operand<Integers>(out), Images<Integers>(a.unsqueeze(1)),
                                Images<Integers>(b.unsqueeze(1)), a.size(2), alpha});
}

void integer_convolution(const Tensor& out, const Tensor& input, const Tensor& weight, const Tensor& bias,
                         IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  trace_algorithm("integer loops");
  for_each_index(out.numel(),
                 IntegerConvolution{Pixels(out), Operand<Integers>(out), Images<Integers>(input),
                                    Images<Integers>(weight), Vector<Integers>(bias),
                                    pooling_axes(input.sizes(), weight.sizes().slice(2), stride, padding, dilation),
                                    weight.size(1), weight.size(0) / groups});
}

}  // namespace wick::gpu

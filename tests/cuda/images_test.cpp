// Pooling, batch norm and resizing, in the layouts and at the addresses at which their kernels change their ways.

#include "tests/cuda/on_both.h"

namespace wick::test {
namespace {

using Tensors = std::vector<Tensor>;
using Layer = std::function<Tensor(const Tensor&)>;

/// A copy with channels last, whose first element lies `shift` elements past an aligned address.
Tensor interleaved(const Tensor& x, int64_t shift) {
  const Tensor pixels = x.movedim(1, -1);
  return x.new_empty({x.numel() + shift}).slice(0, shift).view(pixels.sizes()).copy_(pixels).movedim(-1, 1);
}

/// A layer's result and its input's gradient, in one vector. A negative `shift` leaves the tensors in planes.
Tensor with_gradient(const Layer& layer, const Tensor& x, int64_t shift) {
  const auto laid_out = [shift](const Tensor& t) { return shift < 0 ? t.clone() : interleaved(t, shift); };
  const Tensor input = laid_out(x).requires_grad_();
  const Tensor result = layer(input);
  result.backward(laid_out(noise(result.sizes(), 3, kBFloat16).to(result.options())));
  return cat({result.detach().flatten(), input.grad().flatten()});
}

std::vector<Layer> pooling_layers() {
  return {[](const Tensor& x) { return max_pool2d(x, 3, 2, 1); },
          [](const Tensor& x) { return max_pool2d(x, {2, 3}, {1, 2}, {1, 0}, {3, 2}, true); },
          [](const Tensor& x) { return avg_pool2d(x, 3, 2, 1, true, false); },
          [](const Tensor& x) { return avg_pool2d(x, {7, 6}, 1, 2); },
          [](const Tensor& x) { return adaptive_avg_pool2d(x, {3, 11}); }};
}

TEST(CudaKernels, PoolingTakesPacksOfChannelsInAnyLayout) {
  for (const ScalarType type : {kHalf, kBFloat16, kFloat, kDouble}) {
    for (const int64_t channels : {3, 16}) {
      // Rounding makes ties, of which the first must win.
      const Tensor x = (noise({2, channels, 7, 8}) * 4).round().to(type) / 4;
      for (const int64_t shift : {-1, 0, 1}) {
        for (const Layer& layer : pooling_layers()) {
          const auto both = [&](const Tensor& input) { return with_gradient(layer, input, shift); };
          EXPECT_TRUE(agrees(4 * epsilon_of(type), both, x)) << type << ' ' << channels << ' ' << shift;
        }
      }
    }
  }
}

TEST(CudaKernels, PoolingUsesVectorsAnd32BitIndicesWhereTheyFit) {
  const Tensor x = noise({2, 8, 7, 8}, 0, kHalf);
  const Tensor spread = empty_strided(x.sizes(), {int64_t{1} << 31, 1, 64, 8}, x.options().device(kCUDA)).copy_(x);
  for (const Layer& layer : pooling_layers()) {
    const auto trace = [&](const Tensor& input) { return trace_of([&] { layer(input); }); };
    EXPECT_TRUE(mentions(trace(interleaved(x.cuda(), 0)), {"32-bit indices, vectors of channels"}));
    EXPECT_FALSE(mentions(trace(interleaved(x.cuda(), 4)), {"vectors"}));
    EXPECT_TRUE(mentions(trace(spread), {"64-bit indices"}));
    EXPECT_TRUE(matches(layer(spread), layer(x.cuda())));
  }
  // Small tensors, whose windows' arithmetic alone needs 64 bits.
  for (const Layer& layer : {Layer([](const Tensor& t) { return max_pool2d(t, 3, {1, INT32_MAX}, 1); }),
                             Layer([](const Tensor& t) { return avg_pool2d(t, 3, {INT32_MAX, 2}, 1); })}) {
    EXPECT_TRUE(agrees(1e-6, [&](const Tensor& t) { return with_gradient(layer, t, 0); }, x.to(kFloat)));
  }
}

TEST(CudaKernels, BatchNormTakesVectorsOfChannels) {
  for (const ScalarType type : {kHalf, kBFloat16, kFloat, kDouble}) {
    // Several blocks down the rows, a last strip with idle threads, and channels that make no whole vectors.
    for (const Ints& sizes : {Ints{3, 24, 21, 19}, Ints{5, 136}, Ints{2, 7, 3, 3}}) {
      for (const bool training : {true, false}) {
        const auto norm = [&](const Tensor& x, int64_t shift) {
          const auto per_channel = [&](int seed) {
            return noise({sizes[1]}, seed).abs().to(x.device(), x.scalar_type() == kDouble ? kDouble : kFloat) + 1;
          };
          const Tensor weight = per_channel(1).requires_grad_();
          const Tensor bias = per_channel(2).requires_grad_();
          const Tensor mean = per_channel(3);
          const Tensor variance = per_channel(4);
          const Tensor both = with_gradient(
              [&](const Tensor& t) { return batch_norm(t, weight, bias, mean, variance, training, 0.1, 1e-5, true); },
              x, shift);
          return Tensors{both, cat({weight.grad(), bias.grad()}), cat({mean, variance})};
        };
        const Tensor x = noise(sizes, 0, type) + 2;
        const Tensors expected = norm(x.to(kDouble), -1);
        for (const int64_t shift : {0, 1}) {
          SCOPED_TRACE(str(type, ' ', x.sizes(), " shifted by ", shift, training ? " in training" : ""));
          Tensors actual;
          const std::string trace = trace_of([&] { actual = norm(x.cuda(), shift); });
          EXPECT_EQ(static_cast<bool>(mentions(trace, {"vectors of channels"})), shift == 0 && sizes[1] % 8 == 0);
          EXPECT_TRUE(matches(actual[0].cpu().to(kDouble), expected[0],
                              type == kDouble ? 1e-12 : std::max(8 * epsilon_of(type), 1e-5)));
          EXPECT_TRUE(matches(actual[1].cpu().to(kDouble), expected[1], 1e-4));
          EXPECT_TRUE(matches(actual[2].cpu().to(kDouble), expected[2], 1e-6));
        }
      }
    }
  }
}

TEST(CudaKernels, ResizingMakesItsTapsOnTheGpu) {
  const Tensor x = noise({2, 5, 9, 14});
  for (const Ints& size : {Ints{20, 5}, Ints{1, 31}}) {
    const std::vector<Layer> layers{[&](const Tensor& t) { return upsample_nearest2d(t, size); },
                                    [&](const Tensor& t) { return _upsample_nearest_exact2d(t, size); },
                                    [&](const Tensor& t) { return upsample_bilinear2d(t, size, false); },
                                    [&](const Tensor& t) { return upsample_bicubic2d(t, size, true); },
                                    [&](const Tensor& t) { return _upsample_bilinear2d_aa(t, size, false); },
                                    [&](const Tensor& t) { return _upsample_bicubic2d_aa(t, size, false); }};
    for (const Layer& layer : layers) {
      for (const int64_t shift : {-1, 0, 1})
        EXPECT_TRUE(agrees(1e-5, [&](const Tensor& t) { return with_gradient(layer, t, shift); }, x));
    }
    EXPECT_TRUE(agrees(0, layers[0], (x * 1e15).to(kLong)));
  }
}

}  // namespace
}  // namespace wick::test

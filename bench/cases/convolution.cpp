#include <array>

#include "bench/cases/cases.h"

namespace bench {
namespace {

struct Convolution {
  int64_t in_channels;
  int64_t out_channels;
  int64_t image_side;
  int64_t kernel_side;
  int64_t stride = 1;
  int64_t groups = 1;

  std::string name() const {
    return torch::str(groups > 1 ? "depthwise" : torch::str(in_channels, "to"), out_channels, "_", kernel_side, "x",
                      kernel_side, "_s", stride, "_on", image_side);
  }
};

// Layers of ResNet-18, and then of ResNet-50, MobileNet and LeNet.
constexpr std::array<Convolution, 16> kLayers{{{3, 64, 224, 7, 2},
                                               {64, 64, 56, 3},
                                               {128, 128, 28, 3},
                                               {256, 256, 14, 3},
                                               {512, 512, 7, 3},
                                               {64, 128, 56, 3, 2},
                                               {256, 512, 14, 3, 2},
                                               {128, 256, 28, 1, 2},
                                               {256, 64, 56, 1},
                                               {256, 1024, 14, 1},
                                               {24, 144, 56, 1},
                                               {960, 160, 7, 1},
                                               {128, 128, 56, 3, 1, 128},
                                               {384, 384, 28, 3, 2, 384},
                                               {1, 10, 28, 5},
                                               {10, 20, 12, 5}}};

// Arithmetic is counted as for direct convolution, whatever the algorithm.
void time_convolution(State& state, const Convolution& shape, MemoryFormat format, bool with_gradients) {
  const auto operand = [&](int64_t count, int64_t channels, int64_t side) {
    return torch::randn({count, channels, side, side}).contiguous(format).set_requires_grad(with_gradients);
  };
  const Tensor input = operand(16, shape.in_channels, shape.image_side);
  const Tensor weight = operand(shape.out_channels, shape.in_channels / shape.groups, shape.kernel_side);
  const auto forward = [&] {
    return torch::conv2d(input, weight, {}, shape.stride, shape.kernel_side / 2, 1, shape.groups);
  };

  const Tensor grad = torch::randn_like(forward());
  // Training needs no gradient of the images that a first layer takes.
  const std::vector<Tensor> wanted = shape.in_channels <= 3 ? std::vector{weight} : std::vector{input, weight};
  if (with_gradients) {
    measure(state, [&] { return gradients(forward(), wanted, grad); });
  } else {
    measure(state, forward);
  }
  count(state, "flop",
        2 * (1 + (with_gradients ? std::ssize(wanted) : 0)) * grad.numel() * weight.numel() / shape.out_channels);
}

void add_convolution_family(const std::string& family, MemoryFormat format, bool with_gradients) {
  for (const Convolution& shape : kLayers) {
    add_case(family + "/" + shape.name(),
             [=](State& state) { time_convolution(state, shape, format, with_gradients); });
  }
}

}  // namespace

void add_convolution_cases() {
  add_convolution_family("conv2d", MemoryFormat::Contiguous, false);
  add_convolution_family("conv2d_grad", MemoryFormat::Contiguous, true);
  add_convolution_family("conv2d_nhwc", MemoryFormat::ChannelsLast, false);
  add_convolution_family("conv2d_nhwc_grad", MemoryFormat::ChannelsLast, true);
}

}  // namespace bench

#include "tests/cuda/on_both.h"

namespace wick::test {
namespace {

/// The bytes that `compute` needs beyond those of its result.
size_t extra_bytes(FunctionRef<Tensor()> compute) {
  cuda::reset_peak_memory_stats();
  const Tensor result = compute();
  return cuda::max_memory_allocated() - cuda::memory_allocated();
}

double largest_error(const Tensor& actual, const Tensor& exact) {
  return (actual.cpu() - exact).abs().max().item<double>();
}

TEST(CudaProducts, TransposesGapsAndBatchesNeedNoCopy) {
  const Tensor host = noise({4, 12, 12});
  const Tensor there = host.cuda();
  const size_t workspace = extra_bytes([&] { return there[0].mm(there[1]); });
  const auto check = [&](const char* algorithm, const auto& product) {
    EXPECT_TRUE(agrees(1e-5, product, host)) << algorithm;
    EXPECT_TRUE(mentions(trace_of([&] { product(there); }), {str("algorithm: cuBLAS ", algorithm, '\n')}));
    EXPECT_EQ(extra_bytes([&] { return product(there); }), workspace) << algorithm;
  };
  check("NN", [](const Tensor& x) { return x[0].slice(1, 1, 8).mm(x[1].slice(0, 3, 10)); });
  check("TN", [](const Tensor& x) { return x[0].t().mm(x[1]); });
  check("NT", [](const Tensor& x) { return linear(x, x[1]); });
  check("TT, strided batch", [](const Tensor& x) { return x.transpose(1, 2).bmm(x.transpose(1, 2)); });
  check("NN, strided batch", [](const Tensor& x) { return x[0].matmul(x.view({2, 2, 12, 12})); });
}

TEST(CudaProducts, OtherStridesTakeACopy) {
  const Tensor x = noise({3, 4, 6, 6});
  EXPECT_TRUE(agrees(1e-5, [](const Tensor& t) { return t.transpose(0, 1).matmul(t[0][0].slice(1, 0, 6, 2)); }, x));
  EXPECT_TRUE(agrees(1e-5, [](const Tensor& t) { return t.unsqueeze(1).matmul(t); }, x));
  EXPECT_TRUE(agrees(1e-5, [](const Tensor& t) { return t[0][0][0].expand({6, 6}).matmul(t); }, x));
}

/// Whether `function` has the CPU's values, and adds its bias in the product's own kernel.
template <class Function>
testing::AssertionResult fuses_bias(double tolerance, const Function& function, const Tensor& x) {
  const testing::AssertionResult result = agrees(tolerance, function, x);
  return result ? mentions(trace_of([&] { function(x.cuda()); }), {"bias epilogue"}) : result;
}

TEST(CudaProducts, ARowBiasIsAddedByTheProduct) {
  for (const ScalarType type : {kHalf, kBFloat16, kFloat}) {
    const auto fuses = [type](const auto& function) {
      return fuses_bias(4 * epsilon_of(type), function, noise({4, 16, 16}, 0, type)) << ' ' << type;
    };
    EXPECT_TRUE(fuses([](const Tensor& x) { return linear(x[0], x[1].slice(0, 0, 8), x[2][0].slice(0, 0, 8)); }));
    EXPECT_TRUE(fuses([](const Tensor& x) { return linear(x, x[1], x[2][0]); }));
    EXPECT_TRUE(fuses([](const Tensor& x) { return linear(x.transpose(0, 1), x[1].t(), x[2][0]); }));
    EXPECT_TRUE(fuses([](const Tensor& x) { return linear(x[0], x[1], x[2].select(1, 3)); }));
    EXPECT_TRUE(fuses([](const Tensor& x) { return addmm(x[2][0], x[0].t(), x[1], 1, -0.5); }));
    EXPECT_TRUE(fuses([](const Tensor& x) { return addmm(x[2].slice(0, 0, 1), x[0], x[1]); }));
    EXPECT_TRUE(fuses([](const Tensor& x) { return addmm(x[2][0].expand({16, 16}), x[0], x[1]); }));
  }
}

TEST(CudaProducts, OtherAddendsAreNotTakenForARowBias) {
  const Tensor x = noise({3, 8, 8});
  EXPECT_TRUE(agrees(1e-5, [](const Tensor& t) { return addmm(t[2].slice(1, 0, 1), t[0], t[1]); }, x));
  EXPECT_TRUE(agrees(1e-5, [](const Tensor& t) { return addmm(t[2].slice(1, 0, 1).expand({8, 8}), t[0], t[1]); }, x));
  EXPECT_TRUE(agrees(1e-5, [](const Tensor& t) { return addmm(t[2][0], t[0], t[1], 2); }, x));
  EXPECT_TRUE(agrees(1e-5, [](const Tensor& t) { return addmm(t[2][0][0], t[0], t[1]); }, x));
  EXPECT_TRUE(
      agrees(1e-5, [](const Tensor& t) { return t[2].slice(0, 0, 1).clone().addmm_(t[0].slice(0, 0, 1), t[1]); }, x));
}

TEST(CudaProducts, AnAlgorithmIsNotReusedForLessAlignedOperands) {
  const Tensor flat = noise({400}, 0, kHalf);
  for (const int64_t offset : {0, 8, 4, 2, 1}) {
    for (const int moved : {0, 1, 2}) {
      const auto layer = [&](const Tensor& x) {
        const auto part = [&](int which, int64_t size) {
          return x.narrow(0, (128 * which) + (which == moved ? offset : 0), size);
        };
        return linear(part(0, 64).view({8, 8}), part(1, 64).view({8, 8}), part(2, 8));
      };
      EXPECT_TRUE(agrees(1e-3, layer, flat)) << offset << ' ' << moved;
    }
  }
}

TEST(CudaProducts, ALayerThatCublasLtRefusesAddsItsBiasFirst) {
  if (!is_simulated()) GTEST_SKIP() << "a GPU cannot be made to refuse";
  const auto layer = [](const Tensor& x) { return linear(x[0], x[1], x[2][0]); };
  // Sizes that no other test has, as the refusal is remembered.
  for (const auto& [call, size] : {std::pair{"WICK_SIM_NO_LT_HEURISTIC", 41}, {"WICK_SIM_NO_LT_MATMUL", 43}}) {
    const Tensor x = noise({3, size, size});
    setenv(call, "1", 1);
    EXPECT_TRUE(agrees(1e-5, layer, x));
    unsetenv(call);
    EXPECT_TRUE(mentions(trace_of([&] { layer(x.cuda()); }), {"algorithm: cuBLAS NT\n"}));
  }
}

TEST(CudaProducts, StreamsShareNoWorkspace) {
  const Tensor x = noise({3, 16, 16});
  const auto products = [](const Tensor& t) { return linear(t[0].mm(t[1]), t[1], t[2][0]); };
  const Tensor there = x.cuda();
  std::vector<std::pair<cuda::Stream, Tensor>> results;
  for (int each = 0; each < 3; ++each) {
    const cuda::Stream stream;
    const cuda::StreamGuard guard(stream);
    results.emplace_back(stream, products(there));
  }
  // The last stream runs first.
  for (; !results.empty(); results.pop_back()) {
    const cuda::StreamGuard guard(results.back().first);
    EXPECT_TRUE(matches(results.back().second.cpu(), products(x), 1e-4));
  }
}

TEST(CudaProducts, SixteenBitFloatsAreSummedInFloat32) {
  for (const ScalarType type : {kHalf, kBFloat16}) {
    const Tensor x = ones({8, 4096}, dtype(type).device(kCUDA));
    EXPECT_TRUE(holds(x.mm(x.t()), Reals(64, 4096)));
    EXPECT_TRUE(holds(linear(x, x, x[0].slice(0, 0, 8) * 32), Reals(64, 4128)));
    EXPECT_TRUE(holds(conv2d(x.view({8, 256, 4, 4}), x.view({8, 256, 4, 4})), Reals(64, 4096)));
  }
}

TEST(CudaProducts, Tf32IsOffUntilItIsAllowed) {
  const Tensor a = noise({64, 64});
  const Tensor images = noise({2, 32, 8, 8}).contiguous(MemoryFormat::ChannelsLast);
  const Tensor weight = noise({32, 32, 1, 1}, 1);
  const auto product_error = [&] { return largest_error(a.cuda().mm(a.cuda()), a.to(kDouble).mm(a.to(kDouble))); };
  const auto convolution_error = [&] {
    return largest_error(conv2d(images.cuda(), weight.cuda()), conv2d(images.to(kDouble), weight.to(kDouble)));
  };
  const auto layer_error = [&] {
    return largest_error(linear(a.cuda(), a.cuda(), a[0].cuda()),
                         linear(a.to(kDouble), a.to(kDouble), a[0].to(kDouble)));
  };
  EXPECT_LT(product_error(), 1e-5);
  EXPECT_LT(layer_error(), 3e-5);
  EXPECT_LT(convolution_error(), 1e-5);
  const Switch allowed(cuda::set_allow_tf32, true);
  EXPECT_TRUE(mentions(trace_of([&] { EXPECT_LT(product_error(), 3e-2); }), {"cuBLAS NN, TF32"}));
  EXPECT_TRUE(mentions(trace_of([&] { EXPECT_LT(layer_error(), 1e-1); }), {"cuBLASLt NT, TF32"}));
  EXPECT_LT(convolution_error(), 3e-2);
}

TEST(CudaProducts, TheDeterministicSwitchGivesEqualBits) {
  const Tensor images = noise({8, 3, 12, 12}).cuda().requires_grad_();
  const Tensor weight = noise({4, 3, 3, 3}, 1).cuda().requires_grad_();
  const auto gradients = [&] {
    const std::vector<Tensor> both = autograd::grad({conv2d(images, weight).square().sum()}, {images, weight});
    return cat({both[0].flatten(), both[1].flatten()}).cpu();
  };
  ASSERT_TRUE(cuda::deterministic());
  const Tensor first = gradients();
  EXPECT_EQ(trace_of(gradients).find("nondeterministic"), std::string::npos);
  for (int run = 0; run < 3; ++run) EXPECT_TRUE(matches(gradients(), first));
  const Switch free(cuda::set_deterministic, false);
  EXPECT_TRUE(matches(gradients(), first, 1e-4));
}

TEST(CudaProducts, TheSwitchesOfCudnnChangeTheAlgorithmButNotTheResult) {
  const auto with_gradients = [](const Tensor& x, const Tensor& w) {
    const Tensor input = x.detach().requires_grad_();
    const Tensor weight = w.detach().requires_grad_();
    const Tensor y = conv2d(input, weight, {}, 2, 1, 1, 2);
    const auto grads = autograd::grad({y}, {input, weight}, {noise(y.sizes(), 2).to(y.options())});
    return cat({y.flatten(), grads[0].flatten(), grads[1].flatten()});
  };
  const Tensor x = noise({2, 4, 7, 6}, 0, kFloat);
  const Tensor w = noise({6, 2, 3, 2}, 1, kFloat);
  const auto avoids_cudnn = [&] {
    return trace_of([&] { with_gradients(x.cuda(), w.cuda()); }).find("matrix products") != std::string::npos;
  };
  {
    const Switch timed(cuda::set_cudnn_benchmark, true);
    EXPECT_TRUE(agrees(1e-4, with_gradients, x, w));
    EXPECT_FALSE(avoids_cudnn());
  }
  const Switch without(cuda::set_cudnn_enabled, false);
  EXPECT_TRUE(agrees(1e-4, with_gradients, x, w));
  EXPECT_TRUE(avoids_cudnn());
}

TEST(CudaProducts, ConvolutionsOfEveryKindHaveAPlan) {
  struct Case {
    Ints input;
    Ints weight;
    int64_t stride;
    int64_t padding;
    int64_t dilation;
  };
  const std::array<Case, 7> cases{{{{2, 3, 20, 20}, {16, 3, 7, 7}, 2, 3, 1},
                                   {{2, 32, 6, 6}, {32, 32, 3, 3}, 1, 1, 1},
                                   {{2, 16, 7, 7}, {32, 16, 1, 1}, 2, 0, 1},
                                   {{2, 16, 6, 6}, {16, 1, 3, 3}, 1, 1, 1},
                                   {{1, 6, 9, 8}, {4, 3, 2, 3}, 2, 4, 2},
                                   {{3, 5, 1, 1}, {7, 5, 1, 1}, 1, 0, 1},
                                   {{1, 1, 1, 30}, {1, 1, 1, 5}, 3, 0, 1}}};
  for (const Case& c : cases) {
    const auto with_gradients = [&c](const Tensor& x, const Tensor& w) {
      const Tensor input = x.detach().requires_grad_();
      const Tensor weight = w.detach().requires_grad_();
      const Tensor y = conv2d(input, weight, {}, c.stride, c.padding, c.dilation, c.input[1] / c.weight[1]);
      const auto grads = autograd::grad({y}, {input, weight}, {noise(y.sizes(), 2).round().to(y.options())});
      return cat({y.flatten(), grads[0].flatten(), grads[1].flatten()});
    };
    for (const ScalarType type : {kHalf, kBFloat16, kFloat, kDouble}) {
      for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
        // The CPU, which gives the expected values, may use Winograd's algorithm on a wide layer.
        const double tolerance = std::max(8 * epsilon_of(type), type == kFloat ? 1e-4 : 1e-12);
        EXPECT_TRUE(
            agrees(tolerance, with_gradients, noise(c.input, 0, type).contiguous(format), noise(c.weight, 1, type)))
            << IntArrayRef(c.input) << IntArrayRef(c.weight) << ' ' << type << ' ' << format;
      }
    }
  }
}

TEST(CudaProducts, QuantizedWeightsHaveTheSameBytesAndProducts) {
  for (const int64_t bits : {8, 4}) {
    const Tensor matrix = noise({37, 608}, 1) / 8;
    const Tensor weight = quantize_blocks(matrix, bits);
    EXPECT_TRUE(matches(quantize_blocks(matrix.cuda(), bits).cpu(), weight));
    const Tensor ids = make({36, 0, 17}, kInt);
    EXPECT_TRUE(matches(embedding(weight.cuda(), ids.cuda()).cpu(), embedding(weight, ids)));
    const auto multiply = [](const Tensor& x, const Tensor& w, const Tensor& bias) { return linear(x, w, bias); };
    for (const int64_t rows : {1, 7, 17}) {
      for (const auto& [dtype, tolerance] : {std::pair{kFloat, 1e-5}, {kHalf, 3e-3}})
        EXPECT_TRUE(agrees(tolerance, multiply, noise({rows, 608}, 2, dtype), weight, noise({37}, 3, dtype))) << rows;
    }
  }
}

TEST(CudaProducts, GroupsOfHeadsShareKeysAndValues) {
  const auto attend = [](const Tensor& query, const Tensor& key, const Tensor& value) {
    const Tensor leaf = key.detach().requires_grad_();
    const Tensor result = scaled_dot_product_attention(query, leaf, value, {}, 0, true, {}, /*enable_gqa=*/true);
    return cat({result.detach().flatten(), autograd::grad({result.square().sum()}, {leaf})[0].flatten()});
  };
  EXPECT_TRUE(agrees(1e-5, attend, noise({2, 6, 5, 8}, 1), noise({2, 2, 7, 8}, 2), noise({2, 3, 7, 8}, 3)));
}

TEST(CudaProducts, APlanIsNotReusedForALessAlignedTensor) {
  const Tensor flat = noise({300}, 0, kHalf);
  for (const int64_t offset : {0, 8, 4, 2, 1}) {
    const auto convolve = [offset](const Tensor& x) {
      return conv2d(x.narrow(0, offset, 256).view({1, 4, 8, 8}), x.narrow(0, offset, 72).view({2, 4, 3, 3}));
    };
    EXPECT_TRUE(agrees(1e-3, convolve, flat)) << offset;
  }
}

}  // namespace
}  // namespace wick::test

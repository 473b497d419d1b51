// Less common spellings and corners of LibTorch's API. These tests pass against LibTorch too.

#include <torch/torch.h>

#include <gtest/gtest.h>

namespace {

using torch::Tensor;

TEST(LibTorchSpellings, LayersGoByLibTorchsNames) {
  EXPECT_EQ(torch::nn::Conv2d(1, 1, 1)->name(), "torch::nn::Conv2dImpl");
  EXPECT_EQ(c10::str(*torch::nn::ReLU()), "torch::nn::ReLU()");
  EXPECT_EQ(torch::nn::LSTM(1, 2)->options_base.hidden_size(), 2);
}

TEST(LibTorchSpellings, ReducedFloatsHaveLimitsAndPrint) {
  using Half = std::numeric_limits<at::Half>;
  using Brain = std::numeric_limits<at::BFloat16>;
  EXPECT_EQ(c10::str(Half::lowest(), ' ', Half::infinity(), ' ', Brain::max()), "-65504 inf 3.38953e+38");
  EXPECT_EQ(float{Half::epsilon()}, 0x1p-10F);
  EXPECT_EQ(float{Half::min()}, 0x1p-14F);
  EXPECT_EQ(float{Brain::epsilon()}, 0x1p-7F);
  EXPECT_TRUE(std::isnan(float{Brain::quiet_NaN()}));
  EXPECT_EQ(c10::str(Half::digits, ' ', Half::max_digits10, ' ', Half::min_exponent, ' ', Half::max_exponent10),
            "11 5 -13 4");
  EXPECT_EQ(c10::str(Brain::digits, ' ', Brain::digits10, ' ', Brain::min_exponent10, ' ', Brain::max_exponent),
            "8 2 -37 128");
}

TEST(LibTorchSpellings, AnUndefinedGeneratorIsTheDefaultOne) {
  torch::manual_seed(4);
  const Tensor expected = torch::rand({3});
  torch::manual_seed(4);
  EXPECT_FALSE(at::Generator().defined());
  EXPECT_TRUE(torch::rand({3}, at::Generator()).equal(expected));
  EXPECT_FALSE(torch::rand({3}, at::Generator()).equal(expected));
  EXPECT_TRUE(torch::rand_like(expected, at::detail::createCPUGenerator(4)).equal(expected));
}

TEST(LibTorchSpellings, LiteralsKeepNarrowTypes) {
  EXPECT_EQ(torch::tensor({uint8_t{200}, uint8_t{100}}).scalar_type(), torch::kByte);
  EXPECT_EQ(torch::tensor(int16_t{3}).scalar_type(), torch::kShort);
  EXPECT_EQ(torch::tensor({at::Half(1), at::Half(2)}).scalar_type(), torch::kHalf);
}

TEST(LibTorchSpellings, AtTensorKeepsTheElementType) {
  const std::vector<double> reals{16777217.0, 1e-50};
  EXPECT_EQ(at::tensor(reals)[0].item<double>(), reals[0]);
  EXPECT_EQ(at::tensor({0.1, 1e-50})[1].item<double>(), 1e-50);
  EXPECT_EQ(at::tensor({1, 2}).scalar_type(), at::kInt);
  EXPECT_EQ(at::tensor(0.5F).scalar_type(), at::kFloat);
  EXPECT_EQ(at::tensor(int64_t{7}).sizes(), at::IntArrayRef({1}));
  EXPECT_EQ(at::tensor({1, 2}, at::kDouble).scalar_type(), at::kDouble);
  EXPECT_EQ(torch::tensor(reals).scalar_type(), torch::kFloat);
  EXPECT_EQ(torch::tensor(7).dim(), 0);

  using namespace at;
  EXPECT_EQ(tensor(at::ArrayRef<double>(reals)).scalar_type(), kDouble);
  EXPECT_EQ(tensor({0.1, 0.2}).scalar_type(), kDouble);
  using namespace torch;
  EXPECT_EQ(tensor({0.1, 0.2}).scalar_type(), kDouble);
  EXPECT_EQ(tensor({{1, 2}, {3, 4}}).dim(), 2);
}

TEST(LibTorchSpellings, FactsAndOptions) {
  const Tensor x = torch::ones({2, 3});
  EXPECT_EQ(x.toString(), "CPUFloatType");
  EXPECT_EQ(x.get_device(), -1);
  EXPECT_EQ(x.const_data_ptr(), x.mutable_data_ptr());
  EXPECT_TRUE(torch::empty({0}).resize_as_(x).is_same_size(x));
  EXPECT_EQ(x.sum().item().toByte(), 6);
  EXPECT_EQ(torch::TensorOptions(torch::kCUDA, 1).device(), torch::Device("cuda:1"));
  EXPECT_EQ(caffe2::TypeMeta::Make<double>(), torch::kDouble);
  EXPECT_EQ(std::unordered_set<torch::Device>({torch::kCPU, torch::kCUDA, torch::kCPU}).size(), 2U);
  EXPECT_THROW(AT_ERROR("no ", 1), c10::Error);
}

TEST(LibTorchSpellings, FormsOfOperators) {
  const Tensor x = torch::tensor({{1.26, 4.0, 3.0, 2.0}});
  EXPECT_EQ(x.sum(std::optional<at::IntArrayRef>(), false).dim(), 0);
  EXPECT_EQ(x.mean(std::optional<at::IntArrayRef>(x.sizes().slice(0, 1)), true).dim(), 2);
  EXPECT_TRUE(std::get<1>(torch::max_pool1d_with_indices(x, 2)).equal(torch::tensor({{1, 2}})));
  Tensor out = torch::empty({0});
  EXPECT_TRUE(torch::linear_out(out, x, x).equal(torch::linear(x, x)));
  const at::Reduction::Reduction sum = at::Reduction::Sum;
  out = torch::empty({0});
  EXPECT_EQ(torch::nll_loss_out(out, x, torch::tensor({1}), {}, sum).item<float>(), -4);
  out = x.clone();
  EXPECT_FLOAT_EQ(torch::round_(out, 1)[0][0].item<float>(), 1.3F);
}

TEST(LibTorchSpellings, ChunksCanKeepSumsByThreadNumber) {
  std::vector<int64_t> sums(at::get_num_threads());
  at::parallel_for(0, 4 * at::internal::GRAIN_SIZE, at::internal::GRAIN_SIZE,
                   [&](int64_t first, int64_t last) { sums.at(at::get_thread_num()) = last - first; });
  EXPECT_EQ(std::accumulate(sums.begin(), sums.end(), int64_t{0}), 4 * at::internal::GRAIN_SIZE);
}

TEST(LibTorchCorners, ALeafThatIsFrozenBeforeBackwardGetsNoGradient) {
  const Tensor x = torch::ones({2}, torch::requires_grad());
  const Tensor y = torch::ones({2}, torch::requires_grad());
  const Tensor loss = (x * y).sum();
  x.requires_grad_(false);
  loss.backward(torch::ones({1}));
  EXPECT_FALSE(x.grad().defined());
  EXPECT_TRUE(y.grad().defined());
  x.requires_grad_(true).sum().backward();
  EXPECT_TRUE(x.grad().defined());
}

TEST(LibTorchCorners, ARetainedGradientIsFilledOnceWhenInputsAreNamed) {
  const Tensor x = torch::ones({1}, torch::requires_grad());
  const Tensor y = x * 2;
  y.retain_grad();
  torch::autograd::grad({(y * y).sum()}, {x}, {}, /*retain_graph=*/true);
  EXPECT_EQ(y.grad().item<float>(), 4);
  (y * y).sum().backward({}, {}, false, std::vector{y});
  EXPECT_EQ(y.grad().item<float>(), 8);
}

struct AddAll : torch::autograd::Function<AddAll> {
  static Tensor forward(torch::autograd::AutogradContext* /*context*/, const Tensor& x,
                        const std::vector<Tensor>& rest) {
    return x + torch::stack(rest).sum(0);
  }
  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* /*context*/,
                                                 const torch::autograd::variable_list& gradients) {
    return {gradients[0], Tensor()};
  }
};

TEST(LibTorchCorners, AVectorOfTensorsIsOneArgumentOfACustomFunction) {
  const Tensor x = torch::ones({1}, torch::requires_grad());
  AddAll::apply(x, std::vector{torch::ones({1}), torch::ones({1})}).backward();
  EXPECT_EQ(x.grad().item<float>(), 1);
}

struct Rectified : torch::nn::Cloneable<Rectified> {
  Rectified() { Rectified::reset(); }
  void reset() override { register_module("relu", relu); }

  torch::nn::ReLU relu;
};

TEST(LibTorchCorners, ResetMayRegisterAChildWithoutTensorsAgain) {
  EXPECT_EQ(Rectified().clone()->children().size(), 1U);
}

TEST(LibTorchCorners, AParameterListedTwiceInAGroupTakesTwoSteps) {
  const Tensor x = torch::ones({1}, torch::requires_grad());
  torch::optim::SGD optimizer({x, x}, 0.25);
  x.sum().backward();
  optimizer.step();
  EXPECT_EQ(x.item<float>(), 0.5);
}

TEST(LibTorchCorners, PaddingKeepsOneChannelLast) {
  const Tensor image = torch::ones({1, 3, 3, 1}).permute({0, 3, 1, 2});
  EXPECT_EQ(torch::pad(image, {1, 1, 0, 0}, "reflect").stride(1), 1);
}

TEST(LibTorchCorners, RepeatsThatOverflowThrow) {
  EXPECT_THROW(torch::repeat_interleave(torch::tensor({INT64_MAX, INT64_MAX, int64_t{4}})), c10::Error);
}

}  // namespace

// What programs use of LibTorch besides its tensors and its layers.

#include <ATen/DLConvertor.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/util/ArrayRef.h>
#include <torch/data/datasets/base.h>
#include <torch/script.h>

#include <dlpack/dlpack.h>
#include <gtest/gtest.h>

#include "tests/support/assertions.h"

namespace torch::nn {

struct ScaleByDefault : Module {
  static Tensor forward(const Tensor& x, double factor = 3) { return x * factor; }

 protected:
  FORWARD_HAS_DEFAULT_ARGS({1, AnyValue(3.0)})
};

}  // namespace torch::nn

namespace at::native {

static Tensor doubled(const Tensor& x) { return add(x, x); }

}  // namespace at::native

namespace {

using wick::test::throws;

TEST(LibTorchPlumbing, NamespacesCanBeReopened) {
  using namespace torch;
  EXPECT_EQ(at::native::doubled(nn::Sequential(nn::ScaleByDefault())->forward(ones(1))).item<float>(), 6);
}

TEST(LibTorchPlumbing, DispatchMacrosNameTheElementType) {
  const auto width_of = [](at::ScalarType dtype) {
    return AT_DISPATCH_FLOATING_TYPES_AND(at::kHalf, dtype, "width", [] { return sizeof(scalar_t); });
  };
  EXPECT_EQ(width_of(at::kHalf), 2);
  EXPECT_EQ(width_of(at::kDouble), 8);
  EXPECT_TRUE(throws([&] { width_of(at::kLong); }, {"width", "Long"}));
  EXPECT_TRUE(throws([] { TORCH_CHECK_LT(2, 1) << "at step " << 5; }, {"2 < 1", "at step 5"}));
}

TEST(LibTorchPlumbing, TypesAccessorsAndSmallUtilities) {
  const torch::Tensor x = torch::arange(6, torch::kDouble).view({2, 3}).t();
  EXPECT_EQ(c10::str(x.type(), ';', x.sizes().vec()), "CPUDoubleType;3 2");
  EXPECT_EQ(torch::zeros(1, x.type()).type(), x.type());
  EXPECT_EQ((x.packed_accessor32<double, 2, torch::RestrictPtrTraits>()[2][1]), 5);
  EXPECT_TRUE(throws([&] { x.packed_accessor64<double, 3>(); }, {"packed_accessor"}));
  EXPECT_TRUE(std::string(TORCH_VERSION)
                  .starts_with(c10::str(TORCH_VERSION_MAJOR, '.', TORCH_VERSION_MINOR, '.', TORCH_VERSION_PATCH)));
  EXPECT_TRUE(torch::optim::AdamOptions(0.5).eps(1) == torch::optim::AdamOptions().eps(1).lr(0.5));
  EXPECT_FALSE(torch::optim::LBFGSOptions().max_eval(3) == torch::optim::LBFGSOptions());
}

TEST(LibTorchPlumbing, ATensorKnowsItsViewsAndHandles) {
  const torch::Tensor x = torch::tensor({5, 6});
  EXPECT_EQ(x.use_count(), 1U);
  EXPECT_FALSE(x.is_view());
  const torch::Tensor first = x[0];
  EXPECT_TRUE(first.is_view());
  EXPECT_EQ(x.use_count(), 2U);
  x.variable_data().add_(1);
  EXPECT_EQ(x._version(), 0);
  x.tensor_data().sub_(1);
  EXPECT_EQ(x._version(), 1);
  EXPECT_TRUE(wick::test::holds(x.__and__(3).__or__(8).__xor__(first), {12, 15}));
}

TEST(LibTorchPlumbing, TheContextSetsWicksSwitches) {
  at::Context& context = at::globalContext();
  context.setAllowTF32CuDNN(true);
  EXPECT_TRUE(wick::cuda::cudnn_allow_tf32() && !wick::cuda::allow_tf32());
  context.setFloat32MatmulPrecision("high");
  EXPECT_TRUE(context.allowTF32CuBLAS());
  wick::cuda::set_allow_tf32(false);
  EXPECT_FALSE(context.allowTF32CuDNN());
}

TEST(LibTorchPlumbing, ATensorKnowsWhetherInferenceModeMadeIt) {
  const torch::Tensor before = torch::ones({2});
  const c10::InferenceMode inference;
  EXPECT_TRUE(torch::ones({2}).is_inference());
  EXPECT_TRUE((before + 1).is_inference());
  EXPECT_FALSE(before.view({1, 2}).is_inference());
}

TEST(LibTorchPlumbing, PicklesKeepContainersAndSharedStorages) {
  const torch::Tensor x = torch::arange(6).to(torch::kComplexFloat).view({2, 3});
  const c10::Dict<std::string, torch::Tensor> tensors;
  tensors.insert("all", x);
  tensors.insert("column", x.select(1, 2));
  std::vector<char> bytes =
      torch::pickle_save(std::tuple(tensors, std::vector<int64_t>{-1, 2}, 0.5, std::string("é"), torch::IValue()));
  const std::vector<torch::IValue> parts = torch::pickle_load(bytes).toTupleRef().elements();
  const c10::Dict<std::string, torch::Tensor> loaded = parts[0].toGenericDict();
  EXPECT_TRUE(loaded.at("column").equal(x.select(1, 2)) && loaded.at("column").is_alias_of(loaded.begin()->value()));
  EXPECT_EQ(
      c10::str(parts[1].toIntVector(), ' ', parts[2].toDouble(), ' ', parts[3].toStringRef(), ' ', parts[4].isNone()),
      "-1 2 0.5 é 1");
  bytes.resize(bytes.size() / 2);
  EXPECT_TRUE(throws([&] { torch::pickle_load(bytes); }, {"pickle_load"}));
  const torch::GenericList cycle;
  cycle.push_back(cycle);
  EXPECT_TRUE(throws([&] { torch::pickle_save(cycle); }, {"pickle_save", "nesting"}));
  cycle.elements().clear();
}

TEST(LibTorchPlumbing, DlpackSharesElements) {
  const torch::Tensor x = torch::zeros({2, 3}, torch::kInt).t();
  DLManagedTensor* const managed = at::toDLPack(x);
  EXPECT_EQ(
      c10::str(+managed->dl_tensor.dtype.code, ' ', +managed->dl_tensor.dtype.bits, ' ', managed->dl_tensor.strides[1]),
      "0 32 3");
  managed->dl_tensor.dtype.lanes = 4;
  EXPECT_TRUE(throws([&] { at::fromDLPack(managed); }, {"fromDLPack", "4 lanes"}));
  managed->dl_tensor.dtype.lanes = 1;
  at::fromDLPack(managed)[2][1] = 7;
  EXPECT_EQ(x[2][1].item<int>(), 7);
}

}  // namespace

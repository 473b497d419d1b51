#include "tests/support/assertions.h"
#include "tests/support/mirror_device.h"

#include <wick/autograd.h>
#include <wick/extension.h>
#include <wick/ops.h>

#include <cstring>

// An operator and a device as another project would define them, with the public headers alone.

namespace wick::test {
namespace {

/// scale * self * self + other.
constinit Op<Tensor(const Tensor&, const Tensor&, double)> parabola{
    "demo::parabola(self, other, scale)",
    [](const Tensor& self, const Tensor& other, double /*scale*/) {
      WICK_CHECK(self.sizes() == other.sizes(), "the sizes differ");
      return TensorSpec::dense(self.sizes(), kDouble);
    },
    Tags::None,
    gradient("self", "grad, self, scale",
             [](const Tensor& grad, const Tensor& self, double scale) { return grad * self * (2 * scale); }),
    gradient("other", "grad", [](const Tensor& grad) { return grad; })};

void parabola_kernel(const Tensor& out, const Tensor& self, const Tensor& other, double scale) {
  const Reals x = values_of(self);
  const Reals y = values_of(other);
  trace_algorithm("by the book");
  for (size_t i = 0; i < x.size(); ++i) out.data_ptr<double>()[i] = (scale * x[i] * x[i]) + y[i];
}

/// It has no derivative, and a kernel for the CPU alone.
constinit Op<Tensor(const Tensor&)> opaque{
    "demo::opaque(self)", [](const Tensor& self) { return self.spec().dense_like(self.scalar_type()); }, Tags::None,
    kNoDerivative};

TEST(OperatorDtypes, AnOperatorRefusesTheDtypesThatItDoesNotName) {
  static constinit Op<Tensor(const Tensor&, ScalarType)> narrow{
      "demo::narrow(self, dtype)", [](const Tensor& self, ScalarType dtype) { return self.spec().dense_like(dtype); },
      DtypeSet{kFloat, kHalf}, Tags::None, kNotDifferentiable};
  narrow.set_kernel(kCPU, [](const Tensor& out, const Tensor& self, ScalarType /*dtype*/) { out.copy_(self); });
  EXPECT_TRUE(holds(narrow(make({1.5}), kHalf), {1.5}));
  EXPECT_TRUE(throws([] { narrow(make({1}, kDouble), kHalf); }, {"demo::narrow", "float64 is not supported"}));
  EXPECT_TRUE(throws([] { narrow(make({1}), kInt); }, {"demo::narrow", "int32 is not supported"}));
  EXPECT_TRUE(throws([] { narrow.out(make({1}, kDouble), make({1}), kHalf); }, {"demo::narrow_out", "float64"}));
}

/// A device in host memory, with no fallback.
class Toy final : public Backend {
 public:
  std::string name() const override { return "toy"; }
  void* allocate(size_t nbytes, DeviceIndex /*device*/) override { return ::operator new(nbytes); }
  void release(void* data, size_t /*nbytes*/, DeviceIndex /*device*/) noexcept override { ::operator delete(data); }
  void copy(void* to, Device /*to_device*/, const void* from, Device /*from_device*/, size_t nbytes,
            bool /*non_blocking*/) override {
    std::memcpy(to, from, nbytes);
  }
};

class Extension : public testing::Test {
 protected:
  Extension() {
    [[maybe_unused]] static const bool registered = [] {
      parabola.set_kernel(kCPU, parabola_kernel);
      opaque.set_kernel(kCPU, [](const Tensor& out, const Tensor& self) { out.copy_(self); });
      register_backend(kPrivateUse1, std::make_unique<Toy>());
      ops::neg.set_kernel(kPrivateUse1, [](const Tensor& out, const Tensor& self) {
        for (int64_t i = 0; i < out.numel(); ++i) out.data_ptr<double>()[i] = -self.data_ptr<double>()[i];
      });
      return true;
    }();
  }

  Tensor x_ = make({1, 2, 3}, kDouble);
  Tensor y_ = make({10, 20, 30}, kDouble);
};

TEST_F(Extension, AnOperatorGetsEveryFormFromOneKernel) {
  EXPECT_TRUE(holds(parabola(x_, y_, 2), {12, 28, 48}));
  const Tensor out = empty({0}, kFloat);
  parabola.out(out, x_, y_, 1);
  EXPECT_TRUE(matches(out, make({11, 24, 39})));
  const Tensor gapped = make({1, 0, 2, 0, 3, 0}, kDouble);
  const Tensor target = gapped.slice(0, 0, 6, 2);
  parabola.in_place(target, target, y_, -1);
  EXPECT_TRUE(holds(gapped, {9, 0, 16, 0, 21, 0}));
  EXPECT_EQ(gapped._version(), 1);
}

TEST_F(Extension, AnOperatorDifferentiatesTwiceAndInPlace) {
  const std::vector inputs{x_.requires_grad_(), y_.requires_grad_()};
  const auto twice = [](const std::vector<Tensor>& in) {
    const Tensor result = parabola(in[0], in[1], 0.5);
    return parabola.in_place(result, result, in[0], 0.25);
  };
  EXPECT_TRUE(gradcheck(twice, inputs));
  EXPECT_TRUE(gradgradcheck(twice, inputs));
}

TEST_F(Extension, AnOperatorWithNoDerivativeSaysSoAtBackward) {
  const Tensor result = opaque(x_.requires_grad_());
  EXPECT_TRUE(holds(result, {1, 2, 3}));
  EXPECT_TRUE(throws([&] { result.sum().backward(); }, {"demo::opaque", "derivative"}));
}

TEST_F(Extension, AnOperatorIsListedTracedAndNamedInErrors) {
  EXPECT_EQ(find_operator("demo::parabola"), &parabola);
  EXPECT_TRUE(
      mentions(trace_of([&] { parabola(x_, y_, 2); }), {"demo::parabola(", "scale: 2", "algorithm: by the book"}));
  EXPECT_TRUE(throws([&] { parabola(x_, y_[0], 2); }, {"demo::parabola: the sizes differ"}));
}

TEST_F(Extension, ANameOrADeviceTypeCanBeTakenOnlyOnce) {
  static constinit Op<Tensor(const Tensor&)> impostor{"neg(self)", [](const Tensor& self) { return self.spec(); },
                                                      Tags::None, kNotDifferentiable};
  EXPECT_TRUE(throws([] { register_operator(impostor); }, {"another operator", "neg"}));
  EXPECT_TRUE(throws([] { register_backend(kPrivateUse1, std::make_unique<Toy>()); }, {"toy"}));
  EXPECT_EQ(find_operator("neg"), &ops::neg);
}

TEST_F(Extension, ADeviceRunsItsKernelsAndSaysWhichItLacks) {
  const Tensor there = x_.to("toy");
  EXPECT_EQ(there.device().str(), "toy:0");
  EXPECT_TRUE(holds(-there, {-1, -2, -3}));
  EXPECT_EQ(there[1].item<double>(), 2);
  EXPECT_TRUE(mentions(trace_of([&] { there.neg(); }), {"device: toy:0", "kernel: toy"}));
  EXPECT_TRUE(throws([&] { there.exp(); }, {"exp", "no kernel for toy"}));
  EXPECT_TRUE(throws([&] { x_.to("toy:1"); }, {"toy:1"}));
}

TEST_F(Extension, AFallbackServesOperatorsThatItHasNeverHeardOf) {
  const Device device = mirror_device();
  EXPECT_TRUE(mentions(trace_of([&] { EXPECT_TRUE(holds(parabola(x_.to(device), y_.to(device), 2), {12, 28, 48})); }),
                       {"kernel: boxed fallback"}));
}

TEST(Devices, DoNotMixExceptWithANumber) {
  const Tensor first = ones({2}, mirror_device(0));
  const Tensor second = ones({2}, mirror_device(1));
  EXPECT_TRUE(throws([&] { first + ones({2}); }, {"add: self is on mirror:0 and other is on cpu", ".to()"}));
  EXPECT_TRUE(throws([&] { first.mul_(second); }, {"mul_", "mirror:0", "mirror:1"}));
  EXPECT_TRUE(throws([&] { ones({}).add_(first[0]); }, {"add_", "cpu"}));
  EXPECT_EQ((full({}, 3.0) * second).device(), second.device());
  EXPECT_TRUE(holds(first.to(second.device()) + second, {2, 2}));
}

TEST(Devices, ExchangeStridedTensorsOfAnyDtype) {
  const Tensor source = make({1, 2, 3, 4, 5, 6}, {2, 3}, kInt);
  const Tensor there = zeros({3, 4}, mirror_device());
  there.narrow(1, 1, 2).copy_(source.t());
  EXPECT_TRUE(holds(there, {0, 1, 4, 0, 0, 2, 5, 0, 0, 3, 6, 0}));
  source.copy_(there.select(1, 2));
  EXPECT_TRUE(holds(source, {4, 5, 6, 4, 5, 6}));
  EXPECT_TRUE(mentions(str(there[2]), {"3", "6", "{4}"}));
}

TEST(Devices, ReceiveTheLayoutThatWasAskedFor) {
  const Tensor transposed = make({1, 2, 3, 4, 5, 6}, {2, 3}).t();
  EXPECT_EQ(transposed.to(mirror_device()).strides(), transposed.strides());
  const Tensor there = transposed.to(mirror_device(), kFloat, false, false, MemoryFormat::Contiguous);
  EXPECT_TRUE(there.is_contiguous());
  EXPECT_TRUE(holds(there, {1, 4, 2, 5, 3, 6}));
}

TEST(Devices, PassGradientsBackAndFreeTheirMemory) {
  const size_t before = mirror_bytes_in_use();
  const Tensor x = make({1, 2}).requires_grad_();
  x.to(mirror_device(), kDouble).square().sum().backward();
  EXPECT_TRUE(x.grad().is_cpu());
  EXPECT_TRUE(matches(x.grad(), make({2, 4})));
  EXPECT_EQ(mirror_bytes_in_use(), before);
}

TEST(Devices, SendTheGradientOfAHostNumberToTheHost) {
  const Tensor scale = full({}, 3.0).requires_grad_();
  (ones({4}, mirror_device()) * scale).sum().backward();
  EXPECT_TRUE(scale.grad().is_cpu());
  EXPECT_TRUE(holds(scale.grad(), {4}));
}

}  // namespace
}  // namespace wick::test

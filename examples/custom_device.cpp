// Adds a third device type, as the vendor of an FPGA board would. The board multiplies matrices, and a boxed fallback
// sends every other operator through the CPU, so whole models train on it from the first day.

#include <wick/extension.h>
#include <wick/wick.h>

#include <atomic>
#include <cstring>
#include <iostream>

namespace {

using wick::Device;
using wick::IValue;
using wick::Tensor;

/// Stands in for the vendor's driver.
namespace board {

void* allocate(size_t nbytes) { return ::operator new(nbytes); }
void release(void* data) { ::operator delete(data); }
void transfer(void* to, const void* from, size_t nbytes) { std::memcpy(to, from, nbytes); }

/// c [m, n] = a [m, k] by b [k, n], all row by row.
void multiply(float* c, const float* a, const float* b, int64_t m, int64_t n, int64_t k) {
  for (int64_t i = 0; i < m * n; ++i) {
    c[i] = 0;
    for (int64_t j = 0; j < k; ++j) c[i] += a[(i / n * k) + j] * b[(j * n) + (i % n)];
  }
}

}  // namespace board

std::atomic<int64_t> calls_on_board{0};
std::atomic<int64_t> calls_on_cpu{0};

/// A CPU copy of the stretch of memory that a tensor on the board spans, with the same strides.
class Staged {
 public:
  explicit Staged(const Tensor& tensor)
      : original_(tensor), bytes_(tensor.numel() == 0 ? 0 : tensor.spec().extent() * tensor.element_size()) {
    copy = wick::empty_strided(tensor.sizes(), tensor.strides(), tensor.scalar_type());
    if (bytes_ > 0) board::transfer(copy.data_ptr(), original_.data_ptr(), bytes_);
  }

  void write_back() const {
    if (bytes_ > 0) board::transfer(original_.data_ptr(), copy.data_ptr(), bytes_);
  }

  Tensor copy;

 private:
  Tensor original_;
  size_t bytes_;
};

class FpgaBackend final : public wick::Backend {
 public:
  std::string name() const override { return "fpga"; }
  void* allocate(size_t nbytes, wick::DeviceIndex /*device*/) override { return board::allocate(nbytes); }
  void release(void* data, size_t /*nbytes*/, wick::DeviceIndex /*device*/) noexcept override { board::release(data); }
  void copy(void* to, Device /*to_device*/, const void* from, Device /*from_device*/, size_t nbytes,
            bool /*non_blocking*/) override {
    board::transfer(to, from, nbytes);
  }

  /// One function serves every operator, including those that are written after it.
  void fallback(const wick::Operator& op, wick::ArrayRef<Tensor> outputs, wick::ArrayRef<IValue> arguments) override {
    ++calls_on_cpu;
    std::vector<IValue> on_cpu(arguments.size());
    std::vector<Staged> written;
    for (size_t i = 0; i < arguments.size(); ++i) {
      on_cpu[i] = stage(arguments[i], op.schema().arguments().is_mutated(i) ? &written : nullptr);
    }
    const std::vector<Tensor> results = op.call(on_cpu);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].defined()) written.emplace_back(outputs[i]).copy.copy_(results[i]);
    }
    for (const Staged& tensor : written) tensor.write_back();
  }

 private:
  /// The argument as the CPU's kernel needs it. Its tensors join `written`, if that is given.
  static IValue stage(const IValue& argument, std::vector<Staged>* written) {
    if (argument.isDevice()) return Device(wick::kCPU);
    if (argument.tensors().empty()) return argument;
    std::vector<Tensor> tensors = argument.tensors().vec();
    for (Tensor& tensor : tensors) {
      if (!tensor.defined() || tensor.is_cpu()) continue;
      const Staged staged(tensor);
      if (written != nullptr) written->push_back(staged);
      tensor = staged.copy;
    }
    return argument.isTensor() ? IValue(tensors[0]) : IValue(tensors);
  }
};

void matmul_kernel(const Tensor& out, const Tensor& a, const Tensor& b) {
  if (a.dim() != 2 || b.dim() != 2 || out.scalar_type() != wick::kFloat) {
    return wick::backend_for(out.device().type()).fallback(wick::ops::matmul, out, {a, b});
  }
  ++calls_on_board;
  board::multiply(out.data_ptr<float>(), a.contiguous().data_ptr<float>(), b.contiguous().data_ptr<float>(), a.size(0),
                  b.size(1), a.size(1));
}

}  // namespace

int main() {
  wick::register_backend(wick::kPrivateUse1, std::make_unique<FpgaBackend>());
  wick::ops::matmul.set_kernel(wick::kPrivateUse1, matmul_kernel);
  wick::manual_seed(0);

  // From here on it is an ordinary program, which learns exclusive or.
  const Device fpga("fpga");
  const Tensor inputs = wick::tensor({{0.0, 0.0}, {0.0, 1.0}, {1.0, 0.0}, {1.0, 1.0}}, fpga);
  const Tensor labels = wick::tensor({0, 1, 1, 0}, fpga);
  wick::nn::Sequential model(wick::nn::Linear(2, 8), wick::nn::Tanh(), wick::nn::Linear(8, 2));
  model->to(fpga);
  wick::optim::Adam optimizer(model->parameters(), 0.05);
  for (int step = 0; step < 100; ++step) {
    optimizer.zero_grad();
    wick::cross_entropy_loss(model->forward(inputs), labels).backward();
    optimizer.step();
  }

  const Tensor answers = model->forward(inputs).argmax(1);
  std::cout << answers.eq(labels).sum().item<int64_t>() << " of 4 answers are right, on " << answers.device() << ".\n"
            << "The board ran " << calls_on_board << " calls, and the CPU " << calls_on_cpu << ".\n";
}

// Times the GPU's cases with events, and prints a Markdown table.
//
// Usage: wick_gpu_bench [--small] [PEER_TIMES]
//
// PEER_TIMES is what peer.py wrote. --small shrinks the tensors to what the simulation can run.

#include <torch/torch.h>

#include "examples/fashion_mnist/model.h"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <functional>
#include <map>
#include <span>

namespace {

using wick::Tensor;
using Work = std::function<void()>;

/// The milliseconds that `calls` calls take, from the GPU's point of view, so time that it spends waiting counts too.
double time_calls(const Work& work, int64_t calls) {
  wick::cuda::Event start(/*enable_timing=*/true);
  wick::cuda::Event end(/*enable_timing=*/true);
  start.record();
  for (int64_t call = 0; call < calls; ++call) work();
  end.record();
  return start.elapsed_time(end);
}

/// The median of five rounds of about 50 ms.
double microseconds_per_call(const Work& work) {
  time_calls(work, 3);
  const auto calls = static_cast<int64_t>(std::clamp(50 / (time_calls(work, 3) / 3), 1.0, 2000.0));
  std::array<double, 5> rounds{};
  for (double& round : rounds) round = 1000 * time_calls(work, calls) / static_cast<double>(calls);
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2];
}

class Table {
 public:
  explicit Table(std::map<std::string, double> peer) : peer_(std::move(peer)) {
    std::puts("| case | Wick, us | share of copy bandwidth | PyTorch, us | PyTorch / Wick |");
    std::puts("| --- | ---: | ---: | ---: | ---: |");
  }

  /// `bytes` is what the case must read and write, if that is what limits it. The first such case is the yardstick.
  void add(const std::string& name, const Work& work, size_t bytes = 0) {
    const double time = microseconds_per_call(work);
    const double bandwidth = static_cast<double>(bytes) / time;
    if (copy_bandwidth_ == 0) copy_bandwidth_ = bandwidth;
    std::printf("| %s | %.1f | ", name.c_str(), time);
    if (bytes > 0) std::printf("%.0f%% (%.0f GB/s)", 100 * bandwidth / copy_bandwidth_, bandwidth / 1000);
    if (const auto peer = peer_.find(name); peer != peer_.end()) {
      std::printf(" | %.1f | %.2f |\n", peer->second, peer->second / time);
    } else {
      std::puts(" | | |");
    }
    std::fflush(stdout);
  }

 private:
  std::map<std::string, double> peer_;
  double copy_bandwidth_ = 0;
};

void add_memory_cases(Table& table, int64_t shrink) {
  // 256 MiB each, which is several times any GPU's cache.
  const Tensor a = wick::randn({16384 / shrink, 4096 / shrink}, wick::kCUDA);
  const Tensor b = wick::randn_like(a);
  const Tensor half = a.to(wick::kHalf);
  table.add("copy", [&] { b.copy_(a); }, 2 * a.nbytes());
  table.add("add", [&] { a + b; }, 3 * a.nbytes());
  table.add("add_float16", [&] { half + 1; }, 2 * half.nbytes());
  table.add("add_row", [&] { a + b[0]; }, 2 * a.nbytes());
  table.add("copy_transposed", [&] { a.t().contiguous(); }, 2 * a.nbytes());
  table.add("sum", [&] { a.sum(); }, a.nbytes());
  table.add("sum_dim0", [&] { a.sum(0); }, a.nbytes());
  table.add("sum_dim1", [&] { a.sum(1); }, a.nbytes());
  table.add("softmax", [&] { a.softmax(1); }, 2 * a.nbytes());
}

void add_product_cases(Table& table, int64_t shrink, const std::string& suffix, wick::ScalarType dtype,
                       wick::MemoryFormat format) {
  const auto options = wick::dtype(dtype).device(wick::kCUDA);
  const Tensor matrix = wick::randn({4096 / shrink, 4096 / shrink}, options);
  table.add("matmul" + suffix, [&] { matrix.mm(matrix); });

  const int64_t side = shrink == 1 ? 28 : 3;
  const Tensor input = wick::randn({64 / shrink, 128, side, side}, options).contiguous(format).requires_grad_();
  const Tensor weight = wick::randn({128, 128, 3, 3}, options).contiguous(format).requires_grad_();
  const Tensor bias = wick::randn({128}, options);
  const auto forward = [&] { return wick::conv2d(input, weight, {}, 1, 1); };
  const Tensor grad = wick::randn_like(forward());
  table.add("conv2d" + suffix, forward);
  table.add("conv2d_bias" + suffix, [&] { wick::conv2d(input, weight, bias, 1, 1); });
  table.add("conv2d_grad" + suffix, [&] { wick::autograd::grad({forward()}, {input, weight}, {grad}); });
}

void add_launch_bound_cases(Table& table, int64_t shrink) {
  const Tensor tiny = wick::randn({2, 2}, wick::kCUDA);
  table.add("add_2x2", [&] { tiny + tiny; });

  using namespace fashion_mnist;
  const Tensor images = wick::randn({64 / shrink, 1, kImageSide, kImageSide}, wick::kCUDA);
  const Tensor labels = wick::randint(kClasses, {images.size(0)}, wick::kCUDA);
  wick::nn::Sequential model = make_model();
  model->cuda();
  wick::optim::Adam optimizer(model->parameters());
  table.add("fashion_mnist_step", [&] {
    optimizer.zero_grad();
    wick::cross_entropy_loss(model->forward(images), labels).backward();
    optimizer.step();
  });
}

std::map<std::string, double> read_times(const std::string& path) {
  std::ifstream file(path);
  WICK_CHECK(file, "cannot read ", path, "; usage: wick_gpu_bench [--small] [PEER_TIMES]");
  std::map<std::string, double> times;
  for (std::string name; file >> name;) file >> times[name];
  return times;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    int64_t shrink = 1;
    std::map<std::string, double> peer;
    for (const std::string argument : std::span(argv + 1, argc - 1)) {
      if (argument == "--small") {
        shrink = 64;
      } else {
        peer = read_times(argument);
      }
    }
    wick::cuda::synchronize();
    Table table(peer);
    add_memory_cases(table, shrink);
    add_product_cases(table, shrink, "", wick::kFloat, wick::MemoryFormat::Contiguous);
    add_product_cases(table, shrink, "_float16", wick::kHalf, wick::MemoryFormat::ChannelsLast);
    add_launch_bound_cases(table, shrink);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "wick_gpu_bench: %s\n", error.what());
    return EXIT_FAILURE;
  }
}

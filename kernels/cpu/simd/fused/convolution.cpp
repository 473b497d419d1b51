#include <wick/cpu.h>
#include <wick/dispatch/op.h>
#include <wick/ops/convolution.h>

#include "kernels/cpu/simd/conv/algorithms.h"
#include "kernels/cpu/simd/conv/channel_lanes.h"
#include "kernels/cpu/simd/conv/winograd/winograd.h"
#include "kernels/cpu/simd/fused/epilogue_pattern.h"
#include "kernels/cpu/simd/fused/evaluator.h"
#include "kernels/cpu/simd/fused/kernels.h"

namespace wick::cpu::WICK_SIMD {
namespace {

int number_of(ConvolutionAlgorithm algorithm) { return static_cast<int>(algorithm) + 1; }
ConvolutionAlgorithm algorithm_of(const fusion::Method& method) {
  return static_cast<ConvolutionAlgorithm>(method.algorithm - 1);
}

ImageDims sizes_of(const TensorSpec& weight) {
  return {weight.sizes[0], weight.sizes[1], weight.sizes[2], weight.sizes[3]};
}

/// A call of any of the three operators, in float32.
class Convolution {
 public:
  explicit Convolution(fusion::Task task)
      : task_(std::move(task)),
        shape_(shape_of_task()),
        evaluator_(task_.program.empty() ? nullopt : optional<Evaluator>(std::in_place, task_)),
        pattern_(EpiloguePattern::match(task_)) {
    if (task_.method.tiling != 0) shape_.cache_bytes = task_.method.tiling;
  }

  const Correlation& shape() const { return shape_; }

  /// It reads no memory.
  ConvolutionAlgorithm usual_algorithm() const {
    const bool is_of_weight = task_.op == &ops::conv2d_backward_weight;
    const Tensor& target = is_of_weight ? tensor(0) : task_.outputs[0];
    return choose_algorithm<float>(shape_,
                                   {images_of<float>(tensor(is_of_weight ? 1 : 0)), {}, images_of<float>(target)});
  }

  void operator()() const {
    const ConvolutionAlgorithm algorithm = task_.method.algorithm == 0 ? usual_algorithm() : algorithm_of(task_.method);
    const Tensor& out = task_.outputs[0];
    if (task_.op == &ops::conv2d_backward_weight) {
      const Tensor gradient = widened_dense(tensor(0));
      return weight_gradient<float>(
          algorithm, shape_,
          {images_of<float>(tensor(1)), filters_of<float>(out, shape_.groups), images_of<float>(gradient)});
    }
    const Tensor weight = task_.method.is_packed ? tensor(1) : widened_dense(tensor(1));
    const Tensor bias = task_.op == &ops::conv2d && tensor(2).defined() ? tensor(2).contiguous() : Tensor();
    const auto run_program = [this](const TargetBlock& block) {
      evaluator_->run(Evaluator::Box{block.images, block.channels, block.rows, block.columns});
    };
    const FinishImages finish = run_program;
    const RegisterEpilogue<float> in_registers = pattern_.value_or(EpiloguePattern()).bind();
    Operands<float> operands{images_of<float>(tensor(0)),
                             filters_of<float>(weight, shape_.groups),
                             images_of<float>(out),
                             bias.defined() ? bias.data_ptr<float>() : nullptr,
                             task_.method.is_packed ? task_.packed.data_ptr<float>() : nullptr,
                             evaluator_ ? &finish : nullptr,
                             pattern_ ? &in_registers : nullptr};
    if (task_.op != &ops::conv2d) std::swap(operands.weight.target_stride, operands.weight.source_stride);
    correlate(algorithm, shape_, operands, out);
  }

 private:
  const Tensor& tensor(size_t position) const { return task_.arguments[position].as<Tensor>(); }

  Correlation shape_of_task() const {
    const IValue* last = &task_.arguments.back();
    const ConvolutionSteps steps{last[-3].as<IntArrayRef>(), last[-2].as<IntArrayRef>(), last[-1].as<IntArrayRef>(),
                                 last->as<int64_t>()};
    const IntArrayRef out = task_.outputs[0].sizes();
    if (task_.op == &ops::conv2d) return Correlation::forward(tensor(0).sizes(), tensor(1).sizes(), out, steps);
    if (task_.op == &ops::conv2d_backward_input)
      return Correlation::backward(out, tensor(1).sizes(), tensor(0).sizes(), steps);
    return Correlation::forward(tensor(1).sizes(), out, tensor(0).sizes(), steps);
  }

  fusion::Task task_;
  Correlation shape_;
  optional<Evaluator> evaluator_;
  optional<EpiloguePattern> pattern_;
};

}  // namespace

std::vector<fusion::Method> convolution_methods(const fusion::Task& task, bool may_pack) {
  const Convolution convolution(task);
  const ConvolutionAlgorithm usual = convolution.usual_algorithm();
  std::vector<ConvolutionAlgorithm> algorithms{ConvolutionAlgorithm::ChannelLanes, ConvolutionAlgorithm::PixelLanes};
  if (allow_winograd() && winograd::applies(convolution.shape())) algorithms.push_back(ConvolutionAlgorithm::Winograd);
  std::ranges::stable_partition(algorithms, [usual](ConvolutionAlgorithm algorithm) { return algorithm == usual; });

  std::vector<fusion::Method> methods;
  if (usual != algorithms.front()) methods.push_back({name_of(usual)});
  for (const ConvolutionAlgorithm algorithm : algorithms) {
    const bool packs = may_pack && task.op == &ops::conv2d && convolution.shape().groups == 1 &&
                       algorithm != ConvolutionAlgorithm::PixelLanes;
    const std::string name = str(name_of(algorithm), packs ? ", packed" : "");
    methods.push_back({name, number_of(algorithm), 0, packs});
    methods.push_back({name + ", small regions", number_of(algorithm), cache_block_bytes() / 2, packs});
    methods.push_back({name + ", large regions", number_of(algorithm), cache_block_bytes() * 2, packs});
    // Transformed weights are four times the size, and may take longer to fetch than to compute.
    if (packs && algorithm == ConvolutionAlgorithm::Winograd)
      methods.push_back({name_of(algorithm), number_of(algorithm)});
  }
  return methods;
}

fusion::Kernel bind_convolution(fusion::Task task) { return Convolution(std::move(task)); }

int64_t packed_filters_size(const TensorSpec& weight, const fusion::Method& method) {
  return (algorithm_of(method) == ConvolutionAlgorithm::Winograd ? winograd::packed_size
                                                                 : channel_lanes_packed_size)(sizes_of(weight));
}

void pack_filters(const Tensor& packed, const Tensor& weight, const fusion::Method& method) {
  const Tensor dense = widened_dense(weight);
  const auto pack = algorithm_of(method) == ConvolutionAlgorithm::Winograd ? winograd::pack : pack_for_channel_lanes;
  pack(filters_of<float>(dense, 1), sizes_of(weight.spec()), packed.data_ptr<float>());
}

}  // namespace wick::cpu::WICK_SIMD

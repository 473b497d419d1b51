// ATen's private operators, which traces and decompositions name, in terms of public functions.

#include <wick/core/grad_mode.h>
#include <wick/nn/embedding.h>
#include <wick/ops.h>

#include "src/call/overloads.h"
#include "src/core/check.h"
#include "src/jit/builtins/builtins.h"

namespace wick::jit {
namespace {

using Input = const Tensor&;
using OptionalInput = const optional<Tensor>&;
using Integers = const Dims&;

/// Another function with the same arguments, of which it takes the first `count` that are given by position.
Builtin alias_of(const std::string& name, size_t count = SIZE_MAX) {
  return [name, count](Arguments arguments) {
    const ArrayRef<IValue> taken = arguments.positional.slice(0, std::min(count, arguments.positional.size()));
    return call_first_that_fits(name, overloads_of(name), taken, arguments.keywords);
  };
}

Tensor norm_except(Input weight, int64_t power, int64_t dim) {
  if (dim == -1) return weight.norm(power);
  const int64_t size = weight.size(dim);
  Dims kept(weight.dim(), 1);
  kept[dim < 0 ? dim + weight.dim() : dim] = size;
  return weight.transpose(0, dim).reshape({size, -1}).norm(power, 1).view(kept);
}

void define_aliases(Builtins& tensors) {
  for (const auto& [name, function] :
       std::initializer_list<std::pair<const char*, const char*>>{{"_unsafe_index", "index"},
                                                                  {"_unsafe_index_put", "index_put"},
                                                                  {"_conj", "conj"},
                                                                  {"_embedding_bag_forward_only", "_embedding_bag"},
                                                                  {"_conj_physical", "conj_physical"},
                                                                  {"__ilshift__", "bitwise_left_shift_"},
                                                                  {"__irshift__", "bitwise_right_shift_"},
                                                                  {"native_channel_shuffle", "channel_shuffle"}})
    tensors.add_boxed(name, alias_of(function));
  tensors.add("_unsafe_view", "self size", [](Input self, Integers size) { return self.reshape(size); });
  tensors.add_boxed("_reshape_alias", alias_of("reshape", 2));
  tensors.add_boxed("_index_put_impl_", alias_of("index_put_", 4));
  tensors.add("lift lift_fresh", [](Input self) { return self; });
  tensors.add("lift_fresh_copy", [](Input self) { return self.clone(); });
  // A graph's inputs have been checked, and they decide what this would assert. It would also refuse a converted
  // module.
  tensors.add_boxed("_assert_tensor_metadata", [](Arguments /*arguments*/) { return IValue(); });
  tensors.add("_assert_async", "self assert_msg", [](Input self, const optional<std::string>& message) {
    require(self.is_nonzero(), "{}; check the inputs", message.value_or("an assertion of the model has failed"));
  });
}

/// A graph without writes has copies in place of views, and of operators that work in place.
void define_functional_forms(Builtins& tensors) {
  for (const std::string name :
       {"alias", "as_strided", "detach", "diagonal", "expand", "permute", "select", "slice", "squeeze", "t",
        "transpose", "unfold", "unsqueeze", "view_as_complex", "view_as_real"}) {
    tensors.add_boxed(name + "_copy", [view = alias_of(name)](Arguments arguments) {
      return view(arguments).toTensor().clone(MemoryFormat::Contiguous);
    });
  }
  tensors.add("view_copy", "self size", [](Input self, Integers size) { return self.reshape(size).clone(); });
  for (const std::string name : {"split", "split_with_sizes", "unbind"}) {
    tensors.add_boxed(name + "_copy", [views = alias_of(name)](Arguments arguments) {
      std::vector<Tensor> parts = views(arguments).toTensorVector();
      for (Tensor& part : parts) part = part.clone(MemoryFormat::Contiguous);
      return parts;
    });
  }
  for (const std::string name :
       {"zero", "uniform", "normal", "exponential", "random", "geometric", "log_normal", "cauchy"}) {
    tensors.add_boxed(name == "normal" ? "normal_functional" : name,
                      [fill = alias_of(name + '_')](Arguments arguments) {
                        std::vector<IValue> positional = arguments.positional.vec();
                        positional[0] = empty_like(positional[0].toTensor());
                        return fill({positional, arguments.keywords});
                      });
  }
}

/// A traced recurrent cell writes to one part of a tensor after autograd has saved another, so its parts are copies.
void define_unsafe_splits(Builtins& tensors) {
  for (const std::string name : {"unsafe_chunk", "unsafe_split", "unsafe_split_with_sizes"}) {
    tensors.add_boxed(name, [views = alias_of(name)](Arguments arguments) {
      std::vector<Tensor> parts = views(arguments).toTensorVector();
      for (Tensor& part : parts) part = GradMode::is_enabled() ? part.clone() : part;
      return parts;
    });
  }
}

void define_convolutions(Builtins& tensors) {
  tensors.add("_convolution",
              "input weight bias stride padding dilation transposed output_padding groups benchmark deterministic "
              "cudnn_enabled allow_tf32",
              [](Input input, Input weight, OptionalInput bias, Integers stride, Integers padding, Integers dilation,
                 bool transposed, Integers output_padding, int64_t groups) {
                return convolution(input, weight, bias, stride, padding, dilation, transposed, output_padding, groups);
              });
  tensors.add_boxed("_convolution_mode", [](Arguments arguments) {
    return call(fmt::format("conv{}d.padding", arguments.positional.at(1).toTensor().dim() - 2),
                arguments.positional.vec(), arguments.keywords);
  });
}

void define_normalizations(Builtins& tensors) {
  tensors.add("norm_except_dim", "v pow dim", [](Input weight, optional<int64_t> power, optional<int64_t> dim) {
    return norm_except(weight, power.value_or(2), dim.value_or(0));
  });
  tensors.add("_weight_norm", "v g dim", [](Input direction, Input length, optional<int64_t> dim) {
    return direction * (length / norm_except(direction, 2, dim.value_or(0)));
  });
  tensors.add("_weight_norm_interface", "v g dim", [](Input direction, Input length, optional<int64_t> dim) {
    const Tensor norms = norm_except(direction, 2, dim.value_or(0) < 0 ? *dim + direction.dim() : dim.value_or(0));
    return std::tuple(direction * (length / norms), norms);
  });
  constexpr std::string_view kBatchNorm = "input weight bias running_mean running_var training momentum eps";
  tensors.add("native_batch_norm", kBatchNorm,
              [](Input input, OptionalInput weight, OptionalInput bias, OptionalInput mean, OptionalInput variance,
                 bool training, double momentum, double eps) {
                return _native_batch_norm_legit(input, weight, bias, mean.value_or(Tensor()),
                                                variance.value_or(Tensor()), training, momentum, eps);
              });
  tensors.add("_native_batch_norm_legit_functional", kBatchNorm,
              [](Input input, OptionalInput weight, OptionalInput bias, Input mean, Input variance, bool training,
                 double momentum, double eps) {
                const std::tuple running(mean.clone(), variance.clone());
                return std::tuple_cat(_native_batch_norm_legit(input, weight, bias, std::get<0>(running),
                                                               std::get<1>(running), training, momentum, eps),
                                      running);
              });
}

}  // namespace

void define_private_operators(Builtins tensors) {
  define_aliases(tensors);
  define_functional_forms(tensors);
  define_unsafe_splits(tensors);
  define_convolutions(tensors);
  define_normalizations(tensors);
  tensors.add("_shape_as_tensor", [](Input self) { return tensor(self.sizes(), TensorOptions(kLong).device(kCPU)); });
  tensors.add("_dim_arange", [](Input self, int64_t dim) { return arange(self.size(dim), self.device()); });
  tensors.add("_is_all_true", [](Input self) { return self.all(); });
  tensors.add("_is_any_true", [](Input self) { return self.any(); });
  tensors.add("_add_relu", [](Input a, Input b) { return (a + b).relu_(); });
  tensors.add("_add_relu_", [](Input a, Input b) { return a.add_(b).relu_(); });
  tensors.add("_safe_softmax", "self dim dtype", [](Input self, int64_t dim, optional<ScalarType> dtype) {
    const Tensor is_masked = self.isneginf().all(dim, true);
    return softmax(self.masked_fill(is_masked, 0), dim, dtype).masked_fill(is_masked, 0);
  });
  tensors.add("_pack_sequence", [](ArrayRef<IValue> parts) { return ivalue::Tuple::create(parts.vec()); });
  const auto renormalize = [](Input weight, Input indices, double most, double power) {
    nn::functional::embedding(indices, weight, nn::functional::EmbeddingFuncOptions().max_norm(most).norm_type(power));
    return weight;
  };
  constexpr std::string_view kRenorm = "self indices max_norm norm_type";
  tensors.add("embedding_renorm_ _no_grad_embedding_renorm_", kRenorm, renormalize);
  tensors.add("embedding_renorm", kRenorm, [renormalize](Input weight, Input indices, double most, double power) {
    return renormalize(weight.detach().clone(), indices, most, power);
  });
}

}  // namespace wick::jit

// A tensor's properties and conversions, as TorchScript spells them.

#include <wick/autograd.h>
#include <wick/ops.h>

#include "src/call/overloads.h"
#include "src/core/check.h"
#include "src/jit/builtins/builtins.h"

namespace wick::jit {
namespace {

using Self = const Tensor&;

IValue call_table(std::string_view name, Arguments arguments) {
  return call_first_that_fits(name, overloads_of(name), arguments.positional, arguments.keywords);
}

IValue nested_list(const Tensor& tensor) {
  if (tensor.dim() == 0) return tensor.item();
  std::vector<IValue> rows(tensor.size(0));
  for (int64_t i = 0; i < tensor.size(0); ++i) rows[i] = nested_list(tensor[i]);
  return rows;
}

/// All the overloads of `to`, in which None may stand for a device or a dtype.
IValue convert(Arguments arguments) {
  KeywordArguments named = arguments.keywords;
  if (!named.empty() && named[0].first == "other") return call_table("to", arguments);
  int flags = 0;
  for (Value each : arguments.positional.slice(1)) {
    if (each.isBool()) {
      named.emplace_back(flags++ == 0 ? "non_blocking" : "copy", each);
    } else if (each.isTensor()) {
      named.insert(named.end(), {{"dtype", each.toTensor().scalar_type()}, {"device", each.toTensor().device()}});
    } else if (!each.isNone()) {
      named.emplace_back(each.isDevice() || each.isString() ? "device" : flags == 0 ? "dtype" : "memory_format", each);
    }
  }
  return call("to.dtype_layout", {arguments.positional[0]}, named);
}

/// Before version 4 of TorchScript, the quotient of integers was an integer.
IValue divide_as_before(std::string_view name, Arguments arguments) {
  const auto is_real = [](Value each) {
    return each.isTensor() ? !isIntegralType(each.toTensor().scalar_type(), true) : !each.isInt() && !each.isBool();
  };
  KeywordArguments keywords = arguments.keywords;
  if (std::ranges::none_of(arguments.positional, is_real) &&
      std::ranges::count(keywords, "rounding_mode", &KeywordArguments::value_type::first) == 0)
    keywords.emplace_back("rounding_mode", "trunc");
  return call_table(name, {arguments.positional, keywords});
}

void define_properties(Builtins& tensors) {
  tensors.add("size sym_size", "self dim", [](Self self, optional<int64_t> dim) -> IValue {
    return dim ? IValue(self.size(*dim)) : IValue(self.sizes());
  });
  tensors.add("stride sym_stride", "self dim", [](Self self, optional<int64_t> dim) -> IValue {
    return dim ? IValue(self.stride(*dim)) : IValue(self.strides());
  });
  tensors.add("len", [](Self self) { return self.size(0); });
  tensors.add("prim::device", [](Self self) { return self.device(); });
  tensors.add("prim::dtype", [](Self self) { return self.scalar_type(); });
  tensors.add("prim::layout", [](Self /*self*/) { return 0; });
  tensors.add("prim::itemsize", [](Self self) { return self.itemsize(); });
  tensors.add("prim::nbytes", [](Self self) { return self.nbytes(); });
  tensors.add("prim::requires_grad", [](Self self) { return self.requires_grad(); });
  tensors.add("prim::data", [](Self self) { return self.data(); });
  tensors.add("prim::grad", [](Self self) { return self.grad().defined() ? IValue(self.grad()) : IValue(); });
  tensors.add("prim::is_cpu", [](Self self) { return self.is_cpu(); });
  tensors.add("prim::is_cuda", [](Self self) { return self.is_cuda(); });
  tensors.add("prim::is_meta", [](Self self) { return self.is_meta(); });
  tensors.add(
      "prim::is_nested prim::is_sparse prim::is_sparse_csr prim::is_quantized prim::is_mkldnn prim::is_mps "
      "prim::is_xpu "
      "prim::is_xla prim::is_vulkan",
      [](Self /*self*/) { return false; });
}

}  // namespace

void define_tensor_builtins(Builtins tensors) {
  define_properties(tensors);
  tensors.add("Int IntImplicit", [](Self self) { return self.item<int64_t>(); });
  tensors.add("Float FloatImplicit", [](Self self) { return self.item<double>(); });
  tensors.add("Bool", [](Self self) { return self.is_nonzero(); });
  tensors.add("ScalarImplicit", [](Self self) { return self.item(); });
  tensors.add("tolist _tensor_to_list", [](Self self) { return nested_list(self.detach().cpu()); });
  tensors.add("prim::abs", [](Self self) { return self.abs(); });
  tensors.add("as_tensor", "data dtype device", [](Self self, optional<ScalarType> dtype, optional<Device> device) {
    return self.to(TensorOptions().dtype(dtype).device(device));
  });
  tensors.add_boxed("to", convert);
  tensors.add("view", "self size dtype", [](Self self, Value size, Value dtype) {
    return size.isList() ? self.view(size.toIntVector()) : self.view(dtype_from(size.isNone() ? dtype : size));
  });
  tensors.add("backward",
              [](Self self, const optional<Tensor>& gradient, optional<bool> retain, optional<bool> create) {
                self.backward(gradient.value_or(Tensor()), retain, create.value_or(false));
              });
  tensors.add_boxed("div_0_3", [](Arguments arguments) { return divide_as_before("div", arguments); });
  tensors.add_boxed("div__0_3", [](Arguments arguments) { return divide_as_before("div_", arguments); });
}

}  // namespace wick::jit

// Work on a model's parameters: initialising, clipping their gradients, and quantising.

#include <wick/nn/clip_grad.h>
#include <wick/nn/embedding.h>
#include <wick/nn/init.h>
#include <wick/nn/linear.h>
#include <wick/nn/packing.h>
#include <wick/nn/quantize.h>

#include "python/binding/gil.h"
#include "python/binding/values.h"
#include "src/nn/gradients.h"
#include "src/nn/quantized_layer.h"
#include "src/nn/seeded_init.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include <algorithm>

namespace wick::python {
namespace {

using nb::arg;
using Tensors = std::vector<Tensor>;
using Released = nb::call_guard<WithoutGil>;

/// Calls `__getattr__` for a name that the usual lookup does not find.
PyObject* getattr_without_exception(PyObject* self, PyObject* name) {
  static PyObject* const fallback = PyUnicode_InternFromString("__getattr__");
  PyObject* const found = _PyObject_GenericGetAttrWithDict(self, name, nullptr, /*suppress=*/1);
  if (found != nullptr || PyErr_Occurred() != nullptr) return found;
  const nb::object method = nb::steal(PyObject_GenericGetAttr(self, fallback));
  return method.is_valid() ? PyObject_CallOneArg(method.ptr(), name) : nullptr;
}

/// Before 3.12, Python builds an `AttributeError` and drops it before each call of `__getattr__`, which takes longer
/// than a small layer does. Python resets the slot if the class is later given one of the two methods.
void speed_up_getattr(const nb::type_object& type) {
  const nb::handle object = reinterpret_cast<PyObject*>(&PyBaseObject_Type);
  if (PY_VERSION_HEX < 0x030C0000 && type.attr("__getattribute__").is(object.attr("__getattribute__")))
    reinterpret_cast<PyTypeObject*>(type.ptr())->tp_getattro = getattr_without_exception;
}

double calculate_gain(std::string_view nonlinearity, double slope) {
  // PyTorch's value, which LibTorch lacks.
  constexpr double kSeluGain = 0.75;
  constexpr std::array kWithoutGain{"linear",           "conv1d",           "conv2d",           "conv3d",
                                    "conv_transpose1d", "conv_transpose2d", "conv_transpose3d", "sigmoid"};
  if (nonlinearity == "selu") return kSeluGain;
  if (nonlinearity == "tanh") return nn::init::calculate_gain(kTanh);
  if (nonlinearity == "relu") return nn::init::calculate_gain(kReLU);
  if (nonlinearity == "leaky_relu") return nn::init::calculate_gain(kLeakyReLU, slope);
  if (std::ranges::count(kWithoutGain, nonlinearity) > 0) return 1;
  throw nb::value_error(str("calculate_gain: there is no nonlinearity '", nonlinearity,
                            "'; use relu, leaky_relu, selu, tanh, sigmoid, linear or a convolution's name")
                            .c_str());
}

void bind_init(nb::module_& module) {
  namespace init = nn::init;
  using Seed = const optional<Generator>&;
  const auto generator = arg("generator").none();
  module.def("calculate_gain", calculate_gain, arg("nonlinearity"), arg("slope"), "See `nn.init.calculate_gain`.");
  module.def("fan_in_and_fan_out", init::_calculate_fan_in_and_fan_out, arg("tensor"), "The two fans of a weight.");
  module.def("init_uniform_for_fan", init::uniform_for_fan, arg("tensor"), arg("gain"), arg("fan"), generator,
             Released(), "Fills a tensor with uniform numbers of variance gain^2 / fan.");
  module.def("init_normal_for_fan", init::normal_for_fan, arg("tensor"), arg("gain"), arg("fan"), generator, Released(),
             "Fills a tensor with normal numbers of variance gain^2 / fan.");
  module.def("init_trunc_normal",
             nb::overload_cast<const Tensor&, double, double, double, double, Seed>(init::trunc_normal_), arg("tensor"),
             arg("mean"), arg("std"), arg("a"), arg("b"), generator, Released(), "See `nn.init.trunc_normal_`.");
  module.def("init_orthogonal", nb::overload_cast<const Tensor&, double, Seed>(init::orthogonal_), arg("tensor"),
             arg("gain"), generator, Released(), "See `nn.init.orthogonal_`.");
  module.def("init_sparse", nb::overload_cast<const Tensor&, double, double, Seed>(init::sparse_), arg("tensor"),
             arg("sparsity"), arg("std"), generator, Released(), "See `nn.init.sparse_`.");
  module.def("init_eye", init::eye_, arg("tensor"), Released(), "See `nn.init.eye_`.");
  module.def("init_dirac", init::dirac_, arg("tensor"), arg("groups"), Released(), "See `nn.init.dirac_`.");
}

Tensor total_norm(Tensors tensors, double p) {
  std::erase_if(tensors, [](const Tensor& tensor) { return tensor.numel() == 0; });
  if (tensors.empty()) return zeros({});
  ScalarType dtype = tensors[0].scalar_type();
  for (const Tensor& tensor : tensors) dtype = promoteTypes(dtype, tensor.scalar_type());
  return nn::total_norm(tensors, p).to(toRealValueType(dtype));
}

void bind_clipping(nb::module_& module) {
  module.def(
      "gradients_of", [](const Tensors& parameters) { return nn::gradients_of(parameters); }, arg("parameters"),
      "The gradients that are defined and not empty.");
  module.def("total_norm", total_norm, arg("tensors"), arg("p"), Released(), "The norm of the tensors as one vector.");
  module.def(
      "clip_to_norm",
      [](const Tensors& gradients, const Tensor& norm, double max_norm) {
        nn::clip_to_norm(gradients, norm.detach().to(kDouble).reshape({}), max_norm);
      },
      arg("gradients"), arg("norm"), arg("max_norm"), Released(), "Scales gradients of that norm to at most max_norm.");
  module.def(
      "clip_grad_value",
      [](const Tensors& parameters, double limit) { nn::utils::clip_grad_value_(parameters, limit); },
      arg("parameters"), arg("limit"), Released(), "Holds each element of the gradients within the limit of zero.");
}

auto pack_padded_sequence(const Tensor& input, const Tensor& lengths, bool batch_first, bool enforce_sorted) {
  const auto packed = nn::utils::rnn::pack_padded_sequence(input, lengths, batch_first, enforce_sorted);
  return std::tuple(packed.data(), packed.batch_sizes(), packed.sorted_indices(), packed.unsorted_indices());
}

template <class T>
using Named = std::vector<std::pair<std::string, T>>;

/// A C++ module that holds the tensors of a Python one, so that `quantize` converts those.
class ModuleMirror {
 public:
  ModuleMirror(const std::string& name, const Named<Tensor>& tensors, const Named<ModuleMirror>& children,
               bool is_linear, bool is_embedding, optional<double> max_norm) {
    const auto found = std::ranges::find(tensors, "weight", &Named<Tensor>::value_type::first);
    const Tensor weight = found == tensors.end() ? Tensor() : found->second;
    if (is_linear) become<nn::LinearImpl>(nn::LinearOptions(1, 1), weight);
    if (is_embedding) become<nn::EmbeddingImpl>(nn::EmbeddingOptions(1, 1).max_norm(max_norm), weight);
    // This drops the tensors that a layer made for itself.
    *module_ = nn::Module(name);
    for (const auto& [key, tensor] : tensors) module_->register_buffer(key, tensor);
    for (const auto& [key, child] : children) module_->register_module(key, child.module_);
  }

  QuantizeReport quantize(int64_t bits, int64_t tied_bits, std::vector<std::string> skip) const {
    return wick::quantize(*module_, QuantizeOptions().bits(bits).tied_bits(tied_bits).skip(std::move(skip)));
  }

  optional<Tensor> quantized_version() const {
    return version_ != nullptr && version_->defined() ? optional(*version_) : nullopt;
  }

 private:
  template <class Layer, class Options>
  void become(const Options& options, const Tensor& weight) {
    const DefaultDeviceGuard draws_nothing(kMeta);
    const auto layer = std::make_shared<Layer>(options);
    layer->weight = weight;
    version_ = &layer->quantized_version;
    module_ = layer;
  }

  std::shared_ptr<nn::Module> module_ = std::make_shared<nn::Module>();
  const Tensor* version_ = nullptr;
};

Named<std::string> skipped_layers(const QuantizeReport& report) {
  Named<std::string> skipped;
  for (const auto& [name, reason] : report.skipped) skipped.emplace_back(name, reason);
  return skipped;
}

optional<int64_t> quantized_bits(const Tensor& weight) {
  return quantized::is_quantized(weight) ? optional(quantized::Layout::of(weight).bits) : nullopt;
}

void bind_quantize(nb::module_& module) {
  nb::class_<QuantizeReport>(module, "QuantizeReport", "What `quantize` did. Layers have their dotted names.")
      .def_ro("quantized", &QuantizeReport::quantized, "The layers that were quantised.")
      .def_prop_ro("skipped", skipped_layers, "Each layer that was left as it is, with the reason.")
      .def_ro("bytes_before", &QuantizeReport::bytes_before, "The size that the quantised weights had.")
      .def_ro("bytes_after", &QuantizeReport::bytes_after, "The size that they have now.")
      .def("__repr__", [](const QuantizeReport& report) { return str(report); });
  nb::class_<ModuleMirror>(module, "ModuleMirror", "A C++ module that holds the tensors of a Python one.")
      .def(nb::init<const std::string&, const Named<Tensor>&, const Named<ModuleMirror>&, bool, bool,
                    optional<double>>(),
           arg("name"), arg("tensors"), arg("children"), arg("is_linear"), arg("is_embedding"), arg("max_norm").none())
      .def("quantize", &ModuleMirror::quantize, arg("bits"), arg("tied_bits"), arg("skip"), Released(),
           "Quantises the tree's weights in place.")
      .def_prop_ro("quantized_version", &ModuleMirror::quantized_version, "The buffer that `quantize` added, or None.");
  module.def("quantized_bits", quantized_bits, arg("weight"), "8 or 4, or None for a weight that is not quantised.");
  module.attr("QUANTIZED_VERSION") = quantized::kLayoutVersion;
}

}  // namespace

void bind_parameters(nb::module_& module) {
  module.def("speed_up_getattr", speed_up_getattr, arg("type"), "Makes a class reach its `__getattr__` sooner.");
  module.def("pack_padded_sequence", pack_padded_sequence, arg("input"), arg("lengths"), arg("batch_first"),
             arg("enforce_sorted"), Released(), "The fields of a `PackedSequence`.");
  bind_init(module);
  bind_clipping(module);
  bind_quantize(module);
}

}  // namespace wick::python

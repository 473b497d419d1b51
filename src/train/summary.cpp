#include <wick/train/summary.h>

#include <wick/core/grad_mode.h>
#include <wick/nn/containers.h>

#include "src/core/check.h"
#include "src/io/text.h"
#include "src/train/run_model.h"

namespace wick {
namespace {

using Outputs = std::unordered_map<const nn::Module*, std::string>;

/// Such as "Linear" for `torch::nn::LinearImpl`.
std::string type_of(const nn::Module& module) {
  std::string name = module.name().substr(0, module.name().find('<'));
  if (const size_t scope = name.rfind("::"); scope != std::string::npos) name.erase(0, scope + 2);
  if (name.ends_with("Impl")) name.resize(name.size() - 4);
  return name;
}

/// Such as "11,689,512".
std::string grouped(int64_t number) {
  std::string digits = std::to_string(number);
  for (int64_t place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, 1, ',');
  return digits;
}

int64_t elements_in(const std::vector<Tensor>& tensors) {
  int64_t count = 0;
  for (const Tensor& tensor : tensors) count += tensor.numel();
  return count;
}

nn::SequentialImpl* as_sequential(nn::Module& module) {
  // A subclass may have another `forward`.
  return typeid(module) == typeid(nn::SequentialImpl) ? module.as<nn::SequentialImpl>() : nullptr;
}

/// Runs a `Sequential` one layer at a time, and notes each output's sizes. The result is undefined if a layer returns
/// something other than a tensor.
Tensor run_layers(nn::SequentialImpl& sequential, Tensor value, Outputs& outputs) {
  for (nn::AnyModule& layer : sequential) {
    if (nn::SequentialImpl* inner = as_sequential(*layer.ptr())) {
      value = run_layers(*inner, value, outputs);
    } else {
      nn::AnyValue result = layer.any_forward(value);
      value = result.try_get<Tensor>() != nullptr ? result.get<Tensor>() : Tensor();
    }
    if (!value.defined()) break;
    outputs.emplace(layer.ptr().get(), describe(value.sizes()));
  }
  return value;
}

void add_rows(std::vector<io::TableRow>& rows, const std::string& name, const nn::Module& module, size_t depth,
              Outputs& outputs) {
  rows.push_back({std::string(2 * depth, ' ') + name, type_of(module), outputs[&module],
                  grouped(elements_in(module.parameters()))});
  for (const auto& child : module.named_children()) add_rows(rows, child.key(), **child, depth + 1, outputs);
}

std::string describe_model(const nn::Module& model, Outputs outputs) {
  const bool has_outputs = !outputs.empty();
  std::vector<io::TableRow> rows{{"module", "type", "output", "parameters"}};
  add_rows(rows, "model", model, 0, outputs);
  for (io::TableRow& row : rows) {
    if (!has_outputs) row.erase(row.begin() + 2);
  }
  int64_t trainable = 0;
  size_t bytes = 0;
  for (const Tensor& parameter : model.parameters()) {
    trainable += parameter.requires_grad() ? parameter.numel() : 0;
    bytes += parameter.nbytes();
  }
  for (const Tensor& buffer : model.buffers()) bytes += buffer.nbytes();
  return io::text_table(rows, rows[0].size() - 1) +
         fmt::format("{} parameters, of which {} are trainable, and {} in buffers: {} in all.\n",
                     grouped(elements_in(model.parameters())), grouped(trainable),
                     grouped(elements_in(model.buffers())), io::describe_bytes(bytes));
}

}  // namespace

std::string summary(const nn::Module& model) { return describe_model(model, {}); }

std::string detail::run_summary(const AnyModel& model, std::vector<Tensor> inputs) {
  const train::ModeGuard evaluating(model.module(), /*training=*/false);
  const NoGradGuard no_grad;
  const std::vector<Tensor> moved =
      train::moved_to("summary", train::device_of(model.module()), {std::move(inputs), Tensor()}).data;
  Outputs outputs;
  nn::SequentialImpl* const sequential = as_sequential(model.module());
  Tensor output = sequential != nullptr && moved.size() == 1 ? run_layers(*sequential, moved[0], outputs) : Tensor();
  if (!output.defined()) output = model(moved);
  outputs[&model.module()] = describe(output.sizes());
  return describe_model(model.module(), std::move(outputs));
}

}  // namespace wick

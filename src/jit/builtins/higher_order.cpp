// The operators of exported graphs that run other graphs. A graph returns a tuple, and so does each of these.

#include <wick/autocast.h>
#include <wick/core/grad_mode.h>
#include <wick/ops.h>

#include "src/core/check.h"
#include "src/jit/builtins/builtins.h"
#include "src/jit/interpreter.h"
#include "src/jit/python.h"

namespace wick::jit {
namespace {

using Graph = const std::shared_ptr<Function>&;

bool is_true(Value condition) { return condition.isTensor() ? condition.toTensor().is_nonzero() : condition.toBool(); }

Stack concatenated(Stack first, const Stack& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Runs `step` on each slice of the sequences. Its first results are carried to the next step, and the rest stacked.
IValue scan_over(const Function& step, Stack carried, const std::vector<Tensor>& sequences, const Stack& more) {
  require(!sequences.empty() && sequences[0].size(0) > 0, "there is nothing to scan or map over; check the inputs");
  std::vector<std::vector<Tensor>> columns;
  for (int64_t i = 0; i < sequences[0].size(0); ++i) {
    Stack arguments = carried;
    for (const Tensor& sequence : sequences) arguments.emplace_back(sequence[i]);
    const GenericList results = elements_of(run(step, concatenated(std::move(arguments), more)));
    for (size_t k = 0; k < carried.size(); ++k) carried[k] = results.get(k);
    columns.resize(results.size() - carried.size());
    for (size_t k = 0; k < columns.size(); ++k) columns[k].push_back(results.get(carried.size() + k).toTensor());
  }
  for (const std::vector<Tensor>& column : columns) carried.emplace_back(stack(column));
  return ivalue::Tuple::create(std::move(carried));
}

}  // namespace

void define_higher_order_operators(Builtins any) {
  any.add("higher_order::wrap_with_set_grad_enabled", [](bool enabled, Graph graph, ArrayRef<IValue> inputs) {
    const AutoGradMode mode(enabled);
    return run(*graph, inputs.vec());
  });
  any.add("higher_order::wrap_with_autocast", [](const std::string& device, optional<ScalarType> dtype, bool enabled,
                                                 Value /*caches*/, Graph graph, ArrayRef<IValue> inputs) {
    const autocast::Scope scope(Device(device), enabled ? dtype : nullopt, enabled);
    return run(*graph, inputs.vec());
  });
  any.add("higher_order::cond", [](Value condition, Graph if_true, Graph if_false, const Stack& inputs) {
    return run(is_true(condition) ? *if_true : *if_false, inputs);
  });
  any.add("higher_order::while_loop", [](Graph condition, Graph body, Stack carried, const Stack& more) {
    while (is_true(elements_of(run(*condition, concatenated(carried, more))).get(0)))
      carried = elements_of(run(*body, concatenated(std::move(carried), more))).vec();
    return ivalue::Tuple::create(std::move(carried));
  });
  any.add("higher_order::map_impl", [](Graph step, const std::vector<Tensor>& sequences, const Stack& more) {
    return scan_over(*step, {}, sequences, more);
  });
  any.add("higher_order::scan", [](Graph step, const Stack& initial, const std::vector<Tensor>& sequences,
                                   const Stack& more) { return scan_over(*step, initial, sequences, more); });
  any.add("higher_order::invoke_subgraph",
          [](Graph graph, Value /*name*/, ArrayRef<IValue> inputs) { return run(*graph, inputs.vec()); });
}

}  // namespace wick::jit

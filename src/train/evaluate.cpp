#include <wick/core/grad_mode.h>
#include <wick/ops/copy.h>
#include <wick/train/fit.h>

#include "src/core/check.h"
#include "src/train/run_model.h"
#include "src/train/scorer.h"

namespace wick {
namespace {

/// Joins along the first dimension. Each output is padded at its end where another is longer.
Tensor join_padded(const std::vector<Tensor>& outputs, const Scalar& padding_value) {
  Dims sizes = outputs[0].sizes();
  sizes[0] = 0;
  bool needs_padding = false;
  for (const Tensor& output : outputs) {
    require(output.dim() == outputs[0].dim(),
            "the model gave outputs of sizes {} and {}; have it keep every dimension, even one of size 1",
            outputs[0].sizes(), output.sizes());
    sizes[0] += output.size(0);
    for (int64_t dim = 1; dim < output.dim(); ++dim) sizes[dim] = std::max(sizes[dim], output.size(dim));
    needs_padding |= output.sizes().slice(1) != outputs[0].sizes().slice(1);
  }
  if (!needs_padding) return cat(outputs);
  Tensor joined = outputs[0].new_full(sizes, padding_value);
  int64_t start = 0;
  for (const Tensor& output : outputs) {
    Tensor place = joined.narrow(0, std::exchange(start, start + output.size(0)), output.size(0));
    for (int64_t dim = 1; dim < output.dim(); ++dim) place = place.narrow(dim, 0, output.size(dim));
    place.copy_(output);
  }
  return joined;
}

Tensor predict_batches(const detail::AnyModel& model, const detail::AnyBatches::Cursor& next,
                       const Scalar& padding_value) {
  const train::ModeGuard evaluating(model.module(), /*training=*/false);
  const NoGradGuard no_grad;
  const optional<Device> device = train::device_of(model.module());
  std::vector<Tensor> outputs;
  while (const optional<detail::Batch> batch = next()) {
    detail::Batch inputs{batch->data, Tensor()};
    // Only an output that goes to the CPU is waited for.
    if (inputs.data[0].defined() && !inputs.data[0].is_cpu()) inputs = train::with_own_pinned_memory(std::move(inputs));
    const Tensor output = model(train::moved_to("predict", device, std::move(inputs)).data);
    check(output.defined() && output.dim() > 0, "predict",
          "the model's output has no dimension to join along; have it keep that of the batch");
    outputs.push_back(output.to(batch->data[0].device()));
  }
  check(!outputs.empty(), "predict", "the loader gives no batches; check the dataset's size and drop_last");
  return in_name_of("predict", [&] { return join_padded(outputs, padding_value); });
}

}  // namespace

Scores detail::run_evaluate(const AnyModel& model, const Criterion& loss, const AnyBatches& batches,
                            const std::vector<Metric>& metrics) {
  const train::Scorer scorer("evaluate", model, loss, metrics);
  const train::Totals totals = scorer.evaluate(batches, [] { return true; });
  check(totals.examples() > 0, "evaluate", "the loader gives no examples; check the dataset's size and drop_last");
  check(totals.weight() > 0, "evaluate", "every target is ignored; check the dataset and ignore_index");
  return scorer.means_of(totals);
}

Tensor detail::run_predict(const AnyModel& model, const AnyBatches& batches, const Scalar& padding_value) {
  return predict_batches(model, batches.start(), padding_value);
}

Tensor detail::split_and_predict(const AnyModel& model, TensorList inputs, int64_t batch_size) {
  check(batch_size > 0, "predict", "batch_size is {}; ask for at least one example", batch_size);
  check(inputs[0].defined() && inputs[0].dim() > 0, "predict",
        "the inputs have no dimensions; put the examples along the first");
  const int64_t examples = inputs[0].size(0);
  for (const Tensor& input : inputs) {
    if (!input.defined()) continue;
    check(input.dim() > 0 && input.size(0) == examples, "predict",
          "the inputs have sizes {} and {}; put the same examples along the first dimension of each", inputs[0].sizes(),
          input.sizes());
  }
  // Even no examples make one batch, which gives the result its other sizes.
  optional<int64_t> start = 0;
  const auto next = [&]() -> optional<Batch> {
    if (!start) return nullopt;
    const int64_t length = std::min(batch_size, examples - *start);
    Batch batch;
    for (const Tensor& input : inputs) batch.data.push_back(input.defined() ? input.narrow(0, *start, length) : input);
    start = *start + length < examples ? optional(*start + length) : nullopt;
    return batch;
  };
  return predict_batches(model, next, 0);
}

}  // namespace wick

#include <wick/core/grad_mode.h>
#include <wick/ops/copy.h>
#include <wick/train/fit.h>

#include "src/core/check.h"
#include "src/train/run_model.h"
#include "src/train/scorer.h"

namespace wick {

Scores evaluate(const detail::AnyModel& model, const Criterion& loss, const detail::AnyBatches& batches,
                const std::vector<Metric>& metrics) {
  const train::Scorer scorer("evaluate", model, loss, metrics);
  const train::Totals totals = scorer.evaluate(batches, [] { return true; });
  check(totals.examples() > 0, "evaluate", "the loader gives no examples; check the dataset's size and drop_last");
  check(totals.weight() > 0, "evaluate", "every target is ignored; check the dataset and ignore_index");
  return scorer.means_of(totals);
}

Tensor predict(const detail::AnyModel& model, const detail::AnyBatches& batches) {
  const train::ModeGuard evaluating(model.module(), /*training=*/false);
  const NoGradGuard no_grad;
  const optional<Device> device = train::device_of(model.module());
  std::vector<Tensor> outputs;
  const detail::AnyBatches::Cursor next = batches.start();
  while (const optional<data::Example<>> batch = next()) {
    const Tensor output = model(train::moved_to("predict", device, {batch->data, Tensor()}).data);
    check(output.defined() && output.dim() > 0, "predict",
          "the model's output has no dimension to join along; have it keep that of the batch");
    outputs.push_back(output.to(batch->data.device()));
  }
  check(!outputs.empty(), "predict", "the loader gives no batches; check the dataset's size and drop_last");
  return in_name_of("predict", [&] { return cat(outputs); });
}

Tensor predict(const detail::AnyModel& model, const Tensor& inputs, int64_t batch_size) {
  check(inputs.defined() && inputs.dim() > 0, "predict",
        "the inputs have no dimensions; put the examples along the first");
  check(batch_size > 0, "predict", "batch_size is {}; ask for at least one example", batch_size);
  return predict(model, inputs.detach().split(batch_size));
}

}  // namespace wick

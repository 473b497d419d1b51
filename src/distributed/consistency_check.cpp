#include "src/distributed/consistency_check.h"

#include <wick/core/grad_mode.h>
#include <wick/ops/copy.h>
#include <wick/ops/create.h>

#include "src/core/check.h"
#include "src/ops/composite.h"
#include "src/optim/parameters.h"

#include <algorithm>
#include <cmath>

namespace wick::distributed {
namespace {

/// Reading all weights at each step would cost a good part of the step, so the parameters are spread over this many
/// steps.
constexpr int64_t kStepsPerCycle = 16;
/// Summing this many elements costs less than the collective that compares the sums.
constexpr int64_t kMinElementsPerStep = 65536;
/// Machines of different kinds may round a schedule, a clipped gradient or these sums differently. For a parameter the
/// tolerance is relative to its norm.
constexpr double kOptionTolerance = 1e-9;
constexpr double kWeightTolerance = 1e-5;

struct Option {
  const char* name;
  size_t group;
  double value;
};

double rate_of(const optim::OptimizerOptions& options) try { return options.get_lr(); } catch (const Error&) {
  return 0;
}

std::vector<Option> options_of(const optim::Optimizer& optimizer) {
  std::vector<Option> all;
  for (size_t group = 0; group < optimizer.param_groups().size(); ++group) {
    const std::unique_ptr<optim::OptimizerOptions> options = optimizer.param_groups()[group].options().clone();
    all.push_back({"the learning rate", group, rate_of(*options)});
    for (const serialize::Field& field : options->fields()) {
      const auto add = [&]<class T>(const T* value) {
        if constexpr (std::is_arithmetic_v<T>) {
          all.push_back({field.name, group, static_cast<double>(*value)});
        } else if constexpr (std::is_same_v<T, std::tuple<double, double>>) {
          all.insert(all.end(), {{field.name, group, std::get<0>(*value)}, {field.name, group, std::get<1>(*value)}});
        }
      };
      std::visit(add, field.place);
    }
  }
  return all;
}

/// The sum and the norm of each chosen parameter, in one vector, so that the host waits for the GPU only once.
Tensor summaries_of(const std::vector<Tensor>& parameters, const std::vector<size_t>& positions) {
  std::vector<Tensor> numbers;
  for (const size_t position : positions) {
    const Tensor weights = widen(as_reals(parameters[position]));
    const Device device = parameters[positions[0]].device();
    numbers.insert(numbers.end(), {weights.sum().to(device, kDouble), weights.norm().to(device, kDouble)});
  }
  return numbers.empty() ? empty({0}, kDouble) : stack(numbers).cpu();
}

bool are_close(double a, double b, double tolerance) {
  return std::isfinite(a) && std::isfinite(b) ? !(std::abs(a - b) > tolerance) : std::isfinite(a) == std::isfinite(b);
}

}  // namespace

std::vector<size_t> ConsistencyCheck::next_subset(const std::vector<Tensor>& parameters) {
  int64_t total = 0;
  for (const Tensor& parameter : parameters) total += parameter.requires_grad() ? parameter.numel() : 0;
  std::vector<size_t> positions;
  int64_t wanted = std::min(total, std::max(total / kStepsPerCycle, kMinElementsPerStep));
  while (wanted > 0) {
    const size_t position = next_parameter_++ % parameters.size();
    if (!parameters[position].requires_grad()) continue;
    positions.push_back(position);
    wanted -= parameters[position].numel();
  }
  return positions;
}

void ConsistencyCheck::run(ProcessGroup& process_group, const std::string& call, const optim::Optimizer& optimizer,
                           FunctionRef<std::string(size_t)> name_of) {
  const NoGradGuard no_grad;
  const std::vector<Option> options = options_of(optimizer);
  std::vector<double> values(options.size());
  std::ranges::transform(options, values.begin(), &Option::value);
  const std::vector<Tensor> parameters = distinct_parameters(optimizer);
  const std::vector<size_t> positions = next_subset(parameters);
  const Tensor own =
      cat({from_blob(values.data(), {std::ssize(values)}, kDouble), summaries_of(parameters, positions)});
  const Tensor all = process_group.all_gather(fmt::format("{} ({} numbers)", call, own.numel()), own);

  const double* const first = all.const_data_ptr<double>();
  for (int rank = 1; rank < process_group.communicator().size(); ++rank) {
    const double* const other = first + (rank * own.numel());
    for (size_t i = 0; i < options.size(); ++i) {
      require(are_close(first[i], other[i], kOptionTolerance * std::abs(first[i])),
              "{} of group {} is {} at rank 0, and {} at rank {}; set it alike on every rank, step schedulers on all "
              "of them with one metric, and pass them to join()",
              options[i].name, options[i].group, first[i], other[i], rank);
    }
    for (size_t i = 0; i < positions.size(); ++i) {
      const size_t sum = options.size() + (2 * i);
      const size_t norm = sum + 1;
      // The second term allows for the rounding of the float32 sum itself.
      const double tolerance = (kWeightTolerance * first[norm]) + (0x1p-22 * std::abs(first[sum]));
      if (are_close(first[sum], other[sum], tolerance) && are_close(first[norm], other[norm], tolerance)) continue;
      reject(
          "the weights of {} differ between rank 0 and rank {}; change or load weights, gradients and the "
          "optimizer's state alike on every rank, or broadcast the state dict afterwards",
          name_of(positions[i]), rank);
    }
  }
}

}  // namespace wick::distributed

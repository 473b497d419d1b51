// Compares Wick with the recorded cases: those in cases.gz, or in the file that WICK_ORACLE_CASES names.

#include <gtest/gtest.h>

#include "tests/oracle/subjects.h"
#include "tests/support/assertions.h"
#include "tests/support/scopes.h"
#include "tests/support/source_path.h"
#include "tests/support/tensors.h"

#include <cmath>

namespace wick::test {
namespace {

using Problem = optional<std::string>;

const std::map<std::string, std::vector<std::string>>& lines_by_subject() {
  static const auto all = [] {
    const char* chosen = std::getenv("WICK_ORACLE_CASES");
    std::map<std::string, std::vector<std::string>> lines;
    for (std::string& line : read_lines(chosen != nullptr ? chosen : source_path("tests/oracle/cases.gz")))
      lines[line.substr(0, line.find(' '))].push_back(std::move(line));
    return lines;
  }();
  return all;
}

std::vector<Call> calls_for(const Case& recorded) {
  static const LayerCalls layers = layer_calls();
  std::vector<Call> calls;
  for (auto [each, last] = layers.equal_range(recorded.subject); each != last; ++each) calls.push_back(each->second);
  if (calls.empty()) calls.push_back(function_call(recorded.subject, recorded.form));
  return calls;
}

/// The error allowed, as a share of the largest expected value or of 1. Both libraries round, each in its own order.
double tolerance_of(ScalarType dtype) {
  dtype = toRealValueType(dtype);
  if (dtype == kDouble) return 1e-11;
  return dtype == kFloat ? 2e-5 : 4 * epsilon_of(dtype);
}

Problem compare_values(const Tensor& actual, const Expected& expected, double tolerance) {
  double scale = 1;
  for (const double value : expected.values) scale = std::isfinite(value) ? std::max(scale, std::abs(value)) : scale;
  const Reals values = values_of(actual);
  for (size_t i = 0; i < values.size(); ++i) {
    const double wanted = expected.values[i];
    const bool agrees =
        values[i] == wanted || (std::isnan(wanted) && std::isnan(values[i])) ||
        (!isIntegralType(actual.scalar_type(), true) && std::abs(values[i] - wanted) <= tolerance * scale);
    if (!agrees) return str("has ", values[i], " at ", i, ", not ", wanted);
  }
  return nullopt;
}

struct Demands {
  bool strides;
  bool values;
  double tolerance;
};

Problem compare(const char* role, const Tensors& actual, const std::vector<Expected>& expected, Demands demands) {
  if (actual.size() != expected.size()) return str("there are ", actual.size(), ' ', role, "s, not ", expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    const TensorSpec& spec = expected[i].spec;
    Problem problem;
    if (actual[i].scalar_type() != spec.dtype || actual[i].sizes() != spec.sizes) {
      problem = str("is ", actual[i].scalar_type(), actual[i].sizes(), ", not ", spec.dtype, IntArrayRef(spec.sizes));
    } else if (demands.values) {
      problem = compare_values(actual[i], expected[i], std::max(demands.tolerance, tolerance_of(spec.dtype)));
    }
    if (!problem && demands.strides && actual[i].numel() > 0 && !actual[i].spec().same_layout(spec)) {
      problem = str("has strides ", actual[i].strides(), ", not ", IntArrayRef(spec.strides));
    }
    if (problem) return str(role, ' ', i, ' ', *problem);
  }
  return nullopt;
}

/// The same numbers as in tests/oracle/record/__main__.py.
Tensor cotangent(const Tensor& result, int64_t position) {
  Reals values(result.numel());
  for (int64_t i = 0; i < result.numel(); ++i)
    values[i] = static_cast<double>((((i * 7) + (position * 3)) % 11) - 4) / 4;
  const Tensor reals = make(values, result.sizes(), toRealValueType(result.scalar_type())).to(result.device());
  return result.is_complex() ? complex(reals, 1 - reals) : reals;
}

Tensors gradients_of(const Tensors& results, const std::vector<Tensor*>& arguments) {
  Tensors outputs;
  Tensors cotangents;
  for (int64_t i = 0; i < std::ssize(results); ++i) {
    if (!results[i].requires_grad()) continue;
    outputs.push_back(results[i]);
    cotangents.push_back(cotangent(results[i], i));
  }
  Tensors leaves;
  for (const Tensor* argument : arguments) {
    if (argument->requires_grad()) leaves.push_back(*argument);
  }
  Tensors gradients = autograd::grad(outputs, leaves, cotangents, nullopt, false, /*allow_unused=*/true);
  for (size_t i = 0; i < leaves.size(); ++i) {
    if (!gradients[i].defined()) gradients[i] = zeros_like(leaves[i]);
  }
  return gradients;
}

std::string contents_of(const std::vector<Tensor*>& tensors) {
  std::string text;
  for (const Tensor* tensor : tensors) text += str(ArrayRef<double>(values_of(*tensor)));
  return text;
}

Problem run(Case recorded, const Call& call, Device device) {
  const std::vector<Tensor*> arguments = recorded.arguments.tensors();
  const bool writes = recorded.form == Case::Form::InPlace || recorded.form == Case::Form::Out;
  const std::string before = writes ? contents_of(arguments) : "";
  Tensors results;
  try {
    results = call(recorded.arguments, device);
    if (device.is_cuda()) cuda::synchronize();
  } catch (const Error& error) {
    if (device.is_cuda()) static_cast<void>(throws([] { cuda::synchronize(); }));  // Clears any report of a bad index.
    if (!recorded.refusal && !recorded.may_throw) return str("it throws: ", error.what());
    // A GPU reports a bad index after it has written the others.
    return writes && device.is_cpu() && contents_of(arguments) != before ? Problem("it throws, but has written")
                                                                         : nullopt;
  }
  if (recorded.refusal) return "it does not throw: " + *recorded.refusal;

  for (Tensor& result : results) result = recorded.has_any_phases ? result.abs() : result;
  // The coarsest dtype among the arguments and the results limits the accuracy of all.
  double tolerance = 0;
  for (const Tensor* argument : arguments) tolerance = std::max(tolerance, tolerance_of(argument->scalar_type()));
  for (const Tensor& result : results) tolerance = std::max(tolerance, tolerance_of(result.scalar_type()));
  const bool is_excused =
      recorded.has_any_strides || (recorded.may_be_contiguous && !results.empty() && results[0].is_contiguous());
  const Demands demands{
      .strides = !writes && !is_excused, .values = recorded.form != Case::Form::Random, .tolerance = tolerance};
  if (Problem problem = compare("result", results, recorded.results, demands)) return problem;
  if (recorded.gradients.empty()) return nullopt;
  try {
    return compare("gradient", gradients_of(results, arguments), recorded.gradients, {false, true, tolerance});
  } catch (const Error& error) {
    return str("its gradient throws: ", error.what());
  }
}

std::vector<std::string> subjects() {
  std::vector<std::string> names;
  for (const auto& [name, lines] : lines_by_subject()) names.push_back(name);
  return names;
}

class Oracle : public testing::TestWithParam<std::string> {};

TEST_P(Oracle, AgreesWithPyTorch) {
  const Device device = is_testing_cuda() ? kCUDA : kCPU;
  for (const std::string& line : lines_by_subject().at(GetParam())) {
    const Case recorded(line, device);
    const std::string title = line.substr(0, std::min(line.find(" list"), line.find(" named")));
    for (const Call& call : calls_for(recorded)) {
      const Problem problem = run(Case(line, device), call, device);
      if (!problem) continue;
      ADD_FAILURE() << title << ": " << *problem << "; for " << recorded.arguments;
      break;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Oracle, testing::ValuesIn(subjects()),
                         [](const testing::TestParamInfo<std::string>& subject) {
                           std::string name = subject.param;
                           std::ranges::replace_if(name, [](char c) { return c == '.' || c == ':'; }, '_');
                           return name;
                         });

TEST(OracleCheck, NoticesEachKindOfDisagreement) {
  const std::string start = "neg functional list 1 tensor 1 float32 2 2 2 1 2 0 0 4 1 2 3 4 ";
  const Call negate = function_call("neg", Case::Form::Functional);
  const auto problem = [&](const std::string& rest) {
    return run(Case(start + rest, kCPU), negate, kCPU).value_or("none");
  };
  const std::string right = "gives 1 float32 2 2 2 1 2 -1 -3 -2 -4";
  EXPECT_EQ(problem(right + " gradients 1 float32 2 2 2 2 1 1 -0.75 0.25 -1.5"), "none");
  EXPECT_EQ(problem(right + " gradients 1 float32 2 2 2 2 1 1 -0.75 0.25 1.5"), "gradient 0 has -1.5 at 3, not 1.5");
  EXPECT_EQ(problem("gives 1 float32 2 2 2 1 2 -1 -3 -2 -4.001"), "result 0 has -4 at 3, not -4.001");
  EXPECT_EQ(problem("gives 1 float32 2 2 2 2 1 -1 -3 -2 -4"), "result 0 has strides [1, 2], not [2, 1]");
  EXPECT_EQ(problem("gives 1 float64 2 2 2 1 2 -1 -3 -2 -4"), "result 0 is Float[2, 2], not Double[2, 2]");
  EXPECT_EQ(problem("throws no"), "it does not throw: no");
}

}  // namespace
}  // namespace wick::test

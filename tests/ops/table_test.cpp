#include "tests/ops/harness/autocast_check.h"
#include "tests/ops/harness/checks.h"
#include "tests/ops/harness/compile_check.h"
#include "tests/ops/rows/rows.h"
#include "tests/support/mirror_device.h"
#include "tests/support/scopes.h"

#include <wick/dispatch/backend.h>
#include <wick/dispatch/operator.h>

#include <gtest/gtest.h>

// Runs every check on every row and device. --gtest_filter='*/cpu_softmax' picks one operator on one device.

namespace wick::test {
namespace {

const std::deque<Row>& all_rows() {
  static const Table table = [] {
    Table filled;
    add_pointwise_rows(filled);
    add_create_rows(filled);
    add_view_rows(filled);
    add_reduce_rows(filled);
    add_product_rows(filled);
    add_pooling_rows(filled);
    add_training_rows(filled);
    add_activation_rows(filled);
    add_index_rows(filled);
    add_rearrange_rows(filled);
    add_statistics_rows(filled);
    add_sequence_rows(filled);
    add_recurrent_rows(filled);
    add_upsampling_rows(filled);
    add_linalg_rows(filled);
    add_special_rows(filled);
    add_irregular_rows(filled);
    return filled;
  }();
  return table.rows();
}

struct NamedDevice {
  const char* name;
  TestDevice (*open)();
};

/// A new backend needs one entry here.
std::vector<NamedDevice> devices() {
  if (is_testing_cuda()) return {{"cuda", [] { return TestDevice{kCUDA}; }}};
  return {{"cpu", [] { return TestDevice{kCPU}; }},
          {"mirror", [] { return TestDevice{mirror_device(), /*is_slow=*/true}; }}};
}

/// All the rows of one operator, on one device.
struct Subject {
  NamedDevice device;
  std::string name;

  friend std::ostream& operator<<(std::ostream& out, const Subject& subject) {
    return out << subject.device.name << '_' << subject.name;
  }
};

std::vector<Subject> all_subjects() {
  std::set<std::string> names;
  for (const Row& row : all_rows()) names.insert(row.name);
  std::vector<Subject> subjects;
  for (const NamedDevice& device : devices()) {
    for (const std::string& name : names) subjects.push_back({device, name});
  }
  return subjects;
}

class EveryOperator : public testing::TestWithParam<Subject> {
 protected:
  /// Runs one check on the rows that have a reference, and another, if given, on those that are random.
  static void run(Check check, Check check_random) {
    const TestDevice where = GetParam().device.open();
    for (const Row& row : all_rows()) {
      if (row.name != GetParam().name) continue;
      ASSERT_FALSE(row.forms.empty()) << "no form of " << row.name << " accepts (" << row.arguments << ')';
      ASSERT_FALSE(row.samples.empty()) << row.name << '(' << row.arguments << ") has no sample";
      const Check chosen = row.is_random() ? check_random : check;
      try {
        if (chosen != nullptr) chosen(row, where);
      } catch (const Mismatch& mismatch) {
        ADD_FAILURE() << mismatch.what();
      }
    }
  }
};

TEST_P(EveryOperator, GivesTheRightValues) { run(check_values, check_distribution); }
TEST_P(EveryOperator, AgreesInEveryForm) { run(check_forms, nullptr); }
TEST_P(EveryOperator, HandlesSpecialValues) { run(check_special_values, nullptr); }
TEST_P(EveryOperator, RefusesBadInput) { run(check_refusals, check_refusals); }
TEST_P(EveryOperator, SurvivesBoxing) { run(check_boxed_call, check_boxed_call); }
TEST_P(EveryOperator, SurvivesCompiling) { run(check_compiled, check_compiled); }
TEST_P(EveryOperator, FollowsAutocast) { run(check_autocast, check_autocast); }
TEST_P(EveryOperator, HasTheRightDerivatives) { run(check_derivatives, check_derivatives); }
TEST_P(EveryOperator, HasGradientsInEveryDtypeAndLayout) { run(check_gradient_kernels, check_gradient_kernels); }

class EveryThreadedOperator : public EveryOperator {};

TEST_P(EveryThreadedOperator, HandlesLargeInputs) { run(check_large_samples, check_reproducibility); }

INSTANTIATE_TEST_SUITE_P(, EveryOperator, testing::ValuesIn(all_subjects()), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, EveryThreadedOperator, testing::ValuesIn(all_subjects()), testing::PrintToStringParamName());

TEST(OperatorTable, ReachesEveryRegisteredOperator) {
  std::set<std::string> reached;
  for (const NamedDevice& device : devices()) {
    for (const Row& row : all_rows()) reached.merge(dispatched_by(row, device.open()));
  }
  ASSERT_FALSE(registered_operators().empty());
  for (const Operator* op : registered_operators()) {
    const std::string name = op->name();
    EXPECT_TRUE(reached.contains(name) || reached.contains(name + "_") || reached.contains(name + "_out"))
        << "no row reaches " << name << "; add one under tests/ops/rows";
  }
}

TEST(OperatorTable, EveryOperatorHasAKernelOfItsOwn) {
  const DeviceType device = devices().front().open().device.type();
  backend_for(device);
  for (const Operator* op : registered_operators()) {
    EXPECT_TRUE(!op->needs_kernel() || op->has_kernel(device)) << op->name() << " has no kernel for " << device;
  }
}

}  // namespace
}  // namespace wick::test

// `wick::call`. tests/oracle holds the rows against PyTorch's schemas, and calls them on PyTorch's cases.

#include <wick/wick.h>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

class CallByName : public testing::Test {
 protected:
  const Tensor a = tensor({{1.0, 2.0}, {3.0, 4.0}});
  const Tensor b = tensor({10.0, 20.0});
};

TEST_F(CallByName, TakesPositionsKeywordsAndDefaults) {
  EXPECT_TRUE(holds(call("aten::add.Tensor", {a, b}).toTensor(), {11, 22, 13, 24}));
  EXPECT_TRUE(holds(call("aten::add.Tensor", {a, b}, {{"alpha", 2}}).toTensor(), {21, 42, 23, 44}));
  EXPECT_TRUE(holds(call("add.Tensor", {a, b, 2}).toTensor(), {21, 42, 23, 44}));
  EXPECT_TRUE(holds(call("aten::sub.Tensor", {}, {{"other", a}, {"self", b}}).toTensor(), {9, 18, 7, 16}));
  EXPECT_TRUE(holds(call("aten::clamp.default", {a}, {{"max", 2}}).toTensor(), {1, 2, 2, 2}));
  EXPECT_TRUE(holds(call("aten::arange.start_step", {1, 4}).toTensor(), {1, 2, 3}));
}

TEST_F(CallByName, ChoosesAnOverloadByItsArguments) {
  EXPECT_TRUE(holds(call("aten::sum", {a}).toTensor(), {10}));
  EXPECT_TRUE(holds(call("aten::sum", {a, 0}).toTensor(), {4, 6}));
  EXPECT_TRUE(holds(call("aten::sum", {a, nullopt, true}).toTensor(), {10}));
  EXPECT_TRUE(holds(call("aten::div", {a, 2}, {{"rounding_mode", "floor"}}).toTensor(), {0, 1, 1, 2}));
  EXPECT_TRUE(holds(call("aten::var", {b, false}).toTensor(), {25}));
  EXPECT_EQ(call("aten::view", {a, std::vector<int64_t>{4, 1}}).toTensor().sizes(), IntArrayRef({4, 1}));
  EXPECT_EQ(call("aten::view", {a, kInt}).toTensor().scalar_type(), kInt);
}

TEST_F(CallByName, TakesListsInBraces) {
  EXPECT_EQ(call("aten::zeros", {{2, 3}}).toTensor().sizes(), IntArrayRef({2, 3}));
  EXPECT_EQ(call("aten::view", {a, {4, 1}}).toTensor().sizes(), IntArrayRef({4, 1}));
  EXPECT_TRUE(holds(call("aten::cat", {{b, b}}).toTensor(), {10, 20, 10, 20}));
  EXPECT_TRUE(holds(call("aten::sum", {a}, {{"dim", {0, 1}}}).toTensor(), {10}));
  EXPECT_TRUE(throws([] { call("aten::zeros", {2, 3}); }, {"dtype must be ScalarType?, not Int 3"}));
}

TEST_F(CallByName, NeverWritesToAnArgumentTooMany) {
  EXPECT_TRUE(throws([&] { call("aten::exp", {b, a}); }, {"at most 1 arguments by position"}));
  EXPECT_TRUE(holds(a, {1, 2, 3, 4}));
}

TEST_F(CallByName, WritesInPlaceAndToOut) {
  const Tensor x = a.clone();
  EXPECT_TRUE(call("aten::mul_.Scalar", {x, 3}).toTensor().is_same(x));
  EXPECT_TRUE(holds(x, {3, 6, 9, 12}));

  const Tensor values = empty(0);
  const Tensor indices = empty(0, kLong);
  const IValue both = call("aten::max.dim_max", {a, 1}, {{"max", values}, {"max_values", indices}});
  EXPECT_TRUE(both.toTupleRef().elements()[1].toTensor().is_same(indices));
  EXPECT_TRUE(holds(values, {2, 4}));
  EXPECT_TRUE(holds(indices, {1, 1}));

  call("aten::mse_loss", {a, a + 2}, {{"out", values}});
  EXPECT_TRUE(holds(values, {4}));
}

TEST_F(CallByName, BoxesEveryKindOfResult) {
  EXPECT_EQ(call("aten::sort", {b}).toTupleRef().size(), 2);
  EXPECT_EQ(call("aten::unbind", {a}).toTensorVector().size(), 2);
  EXPECT_EQ(call("aten::size", {a}).toIntVector(), (std::vector<int64_t>{2, 2}));
  EXPECT_EQ(call("aten::size", {a, -1}).toInt(), 2);
  EXPECT_EQ(call("aten::item", {a.sum()}).toDouble(), 10);
  EXPECT_EQ(call("aten::result_type", {1, 2.5}).toScalarType(), kFloat);
  EXPECT_EQ(call("aten::promote_types", {kChar, kByte}).toScalarType(), kShort);
  EXPECT_FALSE(call("aten::can_cast", {kFloat, kLong}).toBool());
  EXPECT_EQ(call("aten::get_device", {a}).toInt(), -1);
  EXPECT_TRUE(call("aten::equal", {a, a}).toBool());
  EXPECT_TRUE(call("aten::set_data", {a.clone(), b}).isNone());
}

TEST_F(CallByName, SpreadsTensorOptions) {
  EXPECT_EQ(call("aten::zeros", {2}).toTensor().scalar_type(), kFloat);
  EXPECT_EQ(call("aten::randperm", {2}).toTensor().scalar_type(), kLong);
  const KeywordArguments options{{"dtype", kShort}, {"layout", kStrided}, {"device", "cpu"}, {"pin_memory", false}};
  EXPECT_EQ(call("aten::zeros", {2}, options).toTensor().scalar_type(), kShort);
  const Tensor images =
      call("aten::ones_like", {empty({2, 3, 4, 5})}, {{"memory_format", MemoryFormat::ChannelsLast}}).toTensor();
  EXPECT_EQ(images.strides(), IntArrayRef({60, 1, 15, 3}));
}

TEST_F(CallByName, AcceptsWhatSavedGraphsPass) {
  EXPECT_EQ(call("aten::to.dtype", {a, 11}).toTensor().scalar_type(), kBool);
  EXPECT_EQ(call("aten::zeros", {std::vector{2}, 15, 0}).toTensor().scalar_type(), kBFloat16);
  EXPECT_TRUE(matches(call("aten::mul.Tensor", {a.to(kHalf), 0.5}).toTensor(), (a / 2).to(kHalf)));
  EXPECT_TRUE(holds(call("aten::sub.Tensor", {1, b}).toTensor(), {-9, -19}));
  EXPECT_TRUE(holds(call("aten::copy_", {b.clone(), 2}).toTensor(), {2, 2}));
  EXPECT_TRUE(throws([&] { call("aten::sub_.Tensor", {1, b}); }, {"self must be Tensor"}));
  EXPECT_EQ(call("aten::sum.dim_IntList", {a, std::vector{0}, 1}).toTensor().sizes(), IntArrayRef({1, 2}));
  EXPECT_TRUE(holds(call("aten::__and__.Tensor", {a > 1, a < 4}).toTensor(), {0, 1, 1, 0}));
  EXPECT_TRUE(holds(call("aten::__ixor__.Scalar", {a.to(kLong), 1}).toTensor(), {0, 3, 2, 5}));
  EXPECT_TRUE(holds(call("aten::index", {a, std::vector<IValue>{nullopt, tensor({1})}}).toTensor(), {2, 4}));
}

TEST_F(CallByName, RecordsGradientsAndFollowsAutocast) {
  const Tensor x = a.clone().requires_grad_();
  call("aten::mse_loss", {x, zeros_like(a), Reduction::Sum}).toTensor().backward();
  EXPECT_TRUE(holds(x.grad(), {2, 4, 6, 8}));
  const autocast::Scope scope(kCPU, kBFloat16);
  EXPECT_EQ(call("aten::linear", {a, a}).toTensor().scalar_type(), kBFloat16);
}

TEST_F(CallByName, ShowsTheSignaturesThatExist) {
  constexpr std::string_view kAdd = "aten::add.Tensor(Tensor self, Tensor other, Scalar alpha=1) -> Tensor";
  EXPECT_TRUE(throws([&] { call("aten::sofmax", {a}); }, {"aten::sofmax", "aten::softmax.int(Tensor self, int dim"}));
  EXPECT_TRUE(throws([&] { call("aten::add.Tenser", {a, b}); }, {"aten::add.Tenser", "no such overload", kAdd}));
  EXPECT_TRUE(throws([&] { call("aten::add.Tensor", {a}); }, {"other is missing", kAdd}));
  EXPECT_TRUE(throws([&] { call("aten::add.Tensor", {a, "b"}); }, {"other must be Tensor, not String", kAdd}));
  EXPECT_TRUE(
      throws([&] { call("aten::add.Tensor", {a, b, 1, 1}); }, {"at most 3 arguments by position, not 4", kAdd}));
  EXPECT_TRUE(throws([&] { call("aten::add.Tensor", {a, b}, {{"beta", 1}}); }, {"no parameter called beta", kAdd}));
  EXPECT_TRUE(throws([&] { call("aten::add.Tensor", {a, b}, {{"self", a}}); }, {"self is given twice", kAdd}));
  EXPECT_TRUE(throws([&] { call("aten::add", {a, nullopt}); }, {"fit no overload", kAdd, "aten::add.Scalar("}));
  EXPECT_TRUE(throws([&] { call("aten::relu", {3}); }, {"self must be Tensor"}));
  EXPECT_TRUE(throws([&] { call("aten::softmax", {a, 0.5}); }, {"dim must be int, not Double 0.5"}));
  EXPECT_TRUE(throws([&] { call("aten::to.dtype", {a, 99}); }, {"dtype must be ScalarType"}));
  EXPECT_TRUE(throws([] { call(""); }, {"no function"}));
  EXPECT_TRUE(throws([] { call(FunctionSchema()); }, {"not a row"}));
}

TEST_F(CallByName, ACompositesErrorsCarryItsName) {
  EXPECT_TRUE(throws([&] { call("aten::outer", {a, b}); }, {"outer: "}));
  EXPECT_TRUE(throws([&] { call("aten::flip.out", {a, 5}, {{"out", empty(0)}}); }, {"flip_out: "}));
}

/// Something of the parameter's type.
IValue sample_for(const FunctionSchema::Parameter& parameter) {
  using enum FunctionSchema::Type;
  switch (parameter.type) {
    case Tensor:
      return parameter.is_out ? empty(0) : ones({2, 2});
    case TensorList:
    case OptionalTensorList:
      return std::vector{ones({2, 2}), ones({2, 2})};
    case BoolList:
      return std::vector<IValue>{true, true, true};
    case FloatList:
    case ScalarList:
      return std::vector{2.0};
    case Bool:
      return false;
    case String:
      return "none";
    case ScalarType:
      return kFloat;
    case Device:
      return kCPU;
    case MemoryFormat:
      return wick::MemoryFormat::Contiguous;
    case Generator:
      return nullopt;
    default:
      return 1;
  }
}

TEST_F(CallByName, ReachesEveryRowWithItsDefaults) {
  for (const FunctionSchema& row : function_table()) {
    KeywordArguments required;
    for (const FunctionSchema::Parameter& parameter : row.parameters) {
      if (!parameter.default_value) required.emplace_back(parameter.name, sample_for(parameter));
    }
    try {
      const IValue result = call(str(row.name, '.', row.overload), {}, required);
      EXPECT_EQ(result.isTensor(), row.result == "Tensor") << row;
    } catch (const Error& error) {
      // The function may well refuse these values, but they must have reached it.
      EXPECT_FALSE(mentions(error.what(), {"aten::"})) << error.what();
      EXPECT_FALSE(mentions(error.what(), {"IValue"})) << error.what();
    }
  }
}

}  // namespace
}  // namespace wick::test

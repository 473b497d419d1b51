#include "tests/support/assertions.h"

#include <wick/core/ivalue.h>
#include <wick/io/archive.h>

namespace wick::test {
namespace {

using IValues = std::vector<IValue>;

TEST(IValue, GivesBackWhatItHolds) {
  const Tensor x = make({1, 2});
  EXPECT_TRUE(IValue(x).toTensor().is_same(x));
  EXPECT_TRUE(IValue(true).toBool());
  EXPECT_EQ(IValue(int64_t{1} << 60).toInt(), int64_t{1} << 60);
  EXPECT_EQ(IValue(0.1).toDouble(), 0.1);
  EXPECT_EQ(IValue(3).toScalar().type(), kLong);
  EXPECT_EQ(IValue(std::string_view("meant", 4)).toStringRef(), "mean");
  EXPECT_EQ(IValue(x.dtype()).toScalarType(), kFloat);
  EXPECT_EQ(IValue(kCUDA).toDevice(), Device(kCUDA));
  EXPECT_EQ(IValue(kStrided).toLayout(), kStrided);
  EXPECT_EQ(IValue(MemoryFormat::ChannelsLast).toMemoryFormat(), MemoryFormat::ChannelsLast);
  EXPECT_EQ(IValue(Generator(7)).toGenerator().current_seed(), 7U);
  EXPECT_EQ(IValue(x.sizes()).toIntVector(), Ints{2});
  EXPECT_EQ(IValue(optional<double>(2)).toOptional<double>(), 2.0);
  EXPECT_EQ(IValue(optional<double>()).toOptional<double>(), nullopt);
}

TEST(IValue, KnowsItsKindAndPrintsItself) {
  struct Case {
    IValue value;
    bool (IValue::*test)() const;
    const char* kind;
    const char* text;
  };
  GenericDict dict;
  dict.insert("a", 1);
  const std::vector<Case> cases{
      {nullopt, &IValue::isNone, "None", "None"},
      {make({1, 2}), &IValue::isTensor, "Tensor", "float32[2] contiguous"},
      {Scalar(true), &IValue::isBool, "Bool", "true"},
      {Scalar(3), &IValue::isInt, "Int", "3"},
      {0.5F, &IValue::isDouble, "Double", "0.5"},
      {"mean", &IValue::isString, "String", "mean"},
      {kHalf, &IValue::isScalarType, "ScalarType", "float16"},
      {Device("cuda:1"), &IValue::isDevice, "Device", "cuda:1"},
      {kStrided, &IValue::isLayout, "Layout", "Strided"},
      {MemoryFormat::ChannelsLast, &IValue::isMemoryFormat, "MemoryFormat", "ChannelsLast"},
      {Generator(7), &IValue::isGenerator, "Generator", "seed 7"},
      {Ints{1, 2}, &IValue::isIntList, "IntList", "[1, 2]"},
      {std::vector<double>{0.5}, &IValue::isDoubleList, "DoubleList", "[0.5]"},
      {std::vector<Tensor>(1), &IValue::isTensorList, "TensorList", "{none}"},
      {std::tuple(1, "b", IValues{2, nullopt}), &IValue::isTuple, "Tuple", "(1, 'b', [2, None])"},
      {dict, &IValue::isGenericDict, "GenericDict", "{'a': 1}"},
      {std::make_shared<int>(), &IValue::isCustomClass, "Object", "<int>"}};
  for (const Case& each : cases) {
    EXPECT_EQ(each.value.tagKind(), each.kind);
    EXPECT_EQ(str(each.value), each.text);
    for (const Case& other : cases) EXPECT_EQ((each.value.*other.test)(), &each == &other) << each.kind << other.kind;
  }
}

TEST(IValue, SaysWhatItHoldsWhenAskedForSomethingElse) {
  EXPECT_TRUE(throws([] { IValue(0.5).toInt(); }, {"0.5", "toDouble"}));
  EXPECT_TRUE(throws([] { IValue(0.5).to<int>(); }, {"0.5", "toDouble"}));
  EXPECT_TRUE(throws([] { IValue(300).to<int8_t>(); }, {"300"}));
  EXPECT_TRUE(throws([] { IValue().toTensor(); }, {"None", "Tensor"}));
  EXPECT_TRUE(throws([] { IValue("mean").toDouble(); }, {"String mean", "number"}));
  EXPECT_TRUE(throws([] { IValue(6).toScalarType(); }, {"Int 6", "ScalarType"}));
  EXPECT_TRUE(throws([] { IValue(IValues{1, 2.5}).toIntVector(); }, {"[1, 2.5]", "integers"}));
  EXPECT_TRUE(throws([] { IValue(std::tuple(1, 2)).toList(); }, {"Tuple (1, 2)", "list"}));
  EXPECT_TRUE(throws([] { IValue(std::tuple(1, 2)).to<std::tuple<int>>(); }, {"(1, 2)", "Tuple of 1"}));
  EXPECT_TRUE(throws([] { IValue(std::make_shared<int>()).toCustomClass<float>(); }, {"<int>", "float"}));
  EXPECT_TRUE(throws([] { IValue(Ints{1}).toList().get(1); }, {"1"}));
}

TEST(IValue, TreatsListsAlikeHoweverTheyWereBuilt) {
  const Tensor x = make({1});
  for (const IValue& list : IValues{Ints{4, 5}, IValues{4, 5}, std::vector<int>{4, 5}, List<int64_t>{4, 5}}) {
    EXPECT_TRUE(list.isList() && list.isIntList() && !list.isDoubleList() && !list.isTensorList());
    EXPECT_EQ(list.toIntVector(), (Ints{4, 5}));
    EXPECT_EQ(list.toList().get(1).toInt(), 5);
  }
  for (const IValue& list : IValues{TensorList(x), IValues{x}, List<optional<Tensor>>{x}}) {
    EXPECT_TRUE(list.isList() && list.isTensorList() && !list.isIntList());
    EXPECT_TRUE(list.toTensorVector().at(0).is_same(x));
    EXPECT_TRUE(list.toList().get(0).toTensor().is_same(x));
  }
  const IValue indices = List<optional<Tensor>>{nullopt, x};
  EXPECT_FALSE(indices.isTensorList());
  const auto again = indices.to<List<optional<Tensor>>>();
  EXPECT_TRUE(again.size() == 2 && !again[0] && again[1]->is_same(x));
  EXPECT_TRUE(IValue(Ints{}).toTensorVector().empty());
}

TEST(IValue, MakesAListOfSeveralValuesInBraces) {
  const Tensor x = make({1});
  EXPECT_EQ((IValue{4, x.size(0)}).toIntVector(), (Ints{4, 1}));
  EXPECT_EQ((IValue{0.5, 2}).toDoubleVector(), (Reals{0.5, 2}));
  EXPECT_EQ((IValue{x, x, x}).toTensorVector().size(), 3);
  EXPECT_EQ(IValue({x, x}).toTensorVector().size(), 2);
  EXPECT_TRUE(IValue{x}.isTensor() && IValue{4}.isInt());
}

TEST(IValue, SharesAGenericListWithItsCopies) {
  const IValue list = IValues{1};
  const GenericList snapshot = list.toList().copy();
  IValue(list).toList().push_back("two");
  list.toList().set(0, 0.5);
  EXPECT_EQ(str(list), "[0.5, 'two']");
  EXPECT_EQ(str(IValue(snapshot)), "[1]");

  list.toList().push_back(list);
  EXPECT_EQ(str(list), "[0.5, 'two', [...]]");
  list.toList().elements().clear();
}

TEST(IValue, CanBeAssignedItsOwnElement) {
  IValue value = ivalue::Tuple::create(std::string(100, 'a'), 2);
  value = value.toTupleRef().elements()[0];
  EXPECT_EQ(value.toStringRef(), std::string(100, 'a'));
}

TEST(IValue, HoldsTuplesAndObjects) {
  const IValue tuple = ivalue::Tuple::create({1, Ints{2, 3}, nullopt});
  EXPECT_EQ(tuple.toTuple()->elements().size(), 3U);
  using Typed = std::tuple<int, Ints, optional<double>>;
  EXPECT_EQ(tuple.to<Typed>(), (Typed{1, {2, 3}, nullopt}));

  const auto object = std::make_shared<std::string>("state");
  EXPECT_EQ(IValue(object).toCustomClass<std::string>(), object);
  EXPECT_TRUE(IValue(std::shared_ptr<int>()).isNone());
}

TEST(GenericDict, KeepsItsOrderAndIsSharedWithItsCopies) {
  const GenericDict dict;
  const IValue boxed = dict;
  for (const IValue& key : IValues{"z", 1, 1.5, true}) EXPECT_TRUE(dict.insert(key, dict.size()).second);
  const GenericDict snapshot = dict.copy();
  EXPECT_FALSE(dict.insert("z", 7).second);
  EXPECT_FALSE(dict.insert_or_assign(true, 8).second);
  EXPECT_EQ(dict.erase(1), 1U);
  EXPECT_EQ(dict.erase(1), 0U);
  EXPECT_EQ(str(boxed), "{'z': 0, 1.5: 2, true: 8}");
  EXPECT_EQ(boxed.toGenericDict().at(1.5).toInt(), 2);
  EXPECT_EQ(str(IValue(snapshot)), "{'z': 0, 1: 1, 1.5: 2, true: 3}");
  EXPECT_TRUE(throws([&] { dict.at("y"); }, {"'y'"}));
  EXPECT_TRUE(throws([&] { dict.insert(make({1}), 0); }, {"Tensor", "key"}));
}

TEST(IValue, IsRefusedByNameIfAnArchiveCannotStoreIt) {
  for (const IValue& value : IValues{kFloat, kCPU, kStrided, MemoryFormat::Preserve, Generator(1), IValues{1, "a"},
                                     std::tuple(1, 2), GenericDict(), std::make_shared<int>()}) {
    EXPECT_TRUE(throws([&] { serialize::OutputArchive().write("setting", value); }, {"'setting'", value.tagKind()}));
  }
}

TEST(IValue, IsArchivedAsItWasWhenWritten) {
  const GenericList sizes(IValues{1, 2});
  serialize::OutputArchive out;
  out.write("sizes", sizes);
  out.write("parts", IValues{make({3})});
  sizes.push_back("more");
  std::stringstream file;
  out.save_to(file);

  serialize::InputArchive in;
  in.load_from(file);
  IValue value;
  in.read("sizes", value);
  EXPECT_EQ(value.toIntVector(), (Ints{1, 2}));
  in.read("parts", value);
  EXPECT_TRUE(matches(value.toTensorVector().at(0), make({3})));
}

}  // namespace
}  // namespace wick::test

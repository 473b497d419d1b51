// The expected texts are what LibTorch 2.14 prints.

#include <wick/ops.h>

#include "tests/support/assertions.h"
#include "tests/support/mirror_device.h"

#include <iomanip>

namespace wick::test {
namespace {

/// The printed tensor without its last line, which has the dtype and sizes.
std::string elements(const Tensor& tensor) {
  const std::string text = str(tensor);
  return text.substr(0, text.rfind('['));
}

TEST(Print, EndsWithDeviceDtypeAndSizes) {
  EXPECT_EQ(str(make({1, 2, 3, 4, 5, 6}, {2, 3}, kLong)), " 1  2  3\n 4  5  6\n[ CPULongType{2,3} ]");
  EXPECT_EQ(str(make({1, 0}, kBool)), " 1\n 0\n[ CPUBoolType{2} ]");
  EXPECT_EQ(str(make({1.5, 2}, kHalf)), " 1.5000\n 2.0000\n[ CPUHalfType{2} ]");
}

TEST(Print, TensorsWithoutElements) {
  EXPECT_EQ(str(Tensor()), "[ Tensor (undefined) ]");
  EXPECT_EQ(str(empty({0})), "[ CPUFloatType{0} ]");
  EXPECT_EQ(str(empty({2, 0, 3})), "[ CPUFloatType{2,0,3} ]");
}

TEST(Print, ANumberAloneKeepsEveryDigit) {
  EXPECT_EQ(str(scalar_tensor(3.14159265)), "3.1415927410125732\n[ CPUFloatType{} ]");
  EXPECT_EQ(str(scalar_tensor(123456789, kLong)), "123456789\n[ CPULongType{} ]");
}

TEST(Print, WholeNumbersHaveNoPoint) {
  EXPECT_EQ(elements(make({-1, 20, 3})), " -1\n 20\n  3\n");
  EXPECT_EQ(elements(make({1e8, 1})), "     1e+08\n         1\n");
  EXPECT_EQ(elements(make({1e9, 1})), " 1.0000e+09\n 1.0000e+00\n");
}

TEST(Print, TheRangeDecidesTheNotation) {
  EXPECT_EQ(elements(make({1.5, -2.25})), " 1.5000\n-2.2500\n");
  EXPECT_EQ(elements(make({12345.5, 1000})), " 12345.5000\n  1000.0000\n");
  EXPECT_EQ(elements(make({0.05, 0.5})), " 0.0500\n 0.5000\n");
  EXPECT_EQ(elements(make({0.05, 0.06})), "0.01 *\n 5.0000\n 6.0000\n");
  EXPECT_EQ(elements(make({123456.5, 1000})), "100000 *\n 1.2346\n 0.0100\n");
  EXPECT_EQ(elements(make({1e-6, 5})), " 1.0000e-06\n 5.0000e+00\n");
  EXPECT_EQ(elements(make({1e-120, 1}, kDouble)), " 1.0000e-120\n  1.0000e+00\n");
}

TEST(Print, NonFiniteValuesLeaveTheNotationAlone) {
  EXPECT_EQ(elements(make({kInf, -kInf, 1.5})), "    inf\n   -inf\n 1.5000\n");
  EXPECT_EQ(elements(make({kNan, 1})), "nan\n 1\n");
  EXPECT_EQ(elements(make({kNan, kNan})), "nan\nnan\n");
}

TEST(Print, AWideMatrixComesInBlocksOfColumns) {
  EXPECT_EQ(elements(arange(60).view({2, 30})),
            "Columns 1 to 20  0   1   2   3   4   5   6   7   8   9  10  11  12  13  14  15  16  17  18  19\n"
            " 30  31  32  33  34  35  36  37  38  39  40  41  42  43  44  45  46  47  48  49\n\n"
            "Columns 21 to 30 20  21  22  23  24  25  26  27  28  29\n"
            " 50  51  52  53  54  55  56  57  58  59\n");
}

TEST(Print, EachMatrixComesUnderItsPosition) {
  EXPECT_EQ(elements(arange(12).view({2, 2, 3})),
            "(1,.,.) = \n 0  1  2\n  3  4  5\n\n(2,.,.) = \n  6   7   8\n   9  10  11\n");
  EXPECT_EQ(elements(arange(1, 9).view({2, 1, 2, 2}) * 1e-3),
            "(1,1,.,.) = \n0.001 *\n  1.0000  2.0000\n   3.0000  4.0000\n\n"
            "(2,1,.,.) = \n0.001 *\n  5.0000  6.0000\n   7.0000  8.0000\n");
}

TEST(Print, ReadsAnyLayoutOnAnyDevice) {
  const Tensor transposed = make({1, 2, 3, 4}, {2, 2}, kDouble).requires_grad_().t();
  EXPECT_EQ(elements(transposed), " 1  3\n 2  4\n");
  EXPECT_EQ(str(transposed.to(mirror_device())), " 1  3\n 2  4\n[ MIRRORDoubleType{2,2} ]");
}

TEST(Print, NeitherUsesNorChangesTheStreamsFormat) {
  EXPECT_EQ(str(std::fixed, std::setprecision(1), make({0.25}), ' ', 2.0), " 0.2500\n[ CPUFloatType{1} ] 2.0");
}

}  // namespace
}  // namespace wick::test

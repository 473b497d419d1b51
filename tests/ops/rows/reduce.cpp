#include "tests/ops/rows/groups.h"

#include <algorithm>
#include <cmath>

namespace wick::test {
namespace {

Array total(const Array& x, const Over& over, bool as_mean) {
  const Groups groups(x, over);
  Array result(groups.sizes);
  for (int64_t i = 0; i < result.numel(); ++i) {
    const Ints& members = groups.members[i];
    for (const int64_t member : members) result.accumulate(i, x.values[member] / (as_mean ? members.size() : 1));
    if (as_mean && members.empty()) result.values[i] = kNan;
  }
  return result;
}

Reference summed(const Over& over, optional<ScalarType> dtype = nullopt) {
  return [=](const Arrays& in) { return total(converted(in[0], dtype.value_or(in[0].dtype)), over, false); };
}

Reference averaged(const Over& over) {
  return [=](const Arrays& in) { return total(in[0], over, true); };
}

/// The largest of `sign` times the values, and where it first occurs. NaN beats everything.
Arrays extreme(const Array& x, const Over& over, int sign) {
  const Groups groups(x, over);
  Array values(groups.sizes);
  Array indices(groups.sizes, kLong);
  for (int64_t i = 0; i < values.numel(); ++i) {
    const Ints& members = groups.members[i];
    Real& best = values.values[i] = x.values[members[0]];
    for (size_t rank = 1; rank < members.size() && !std::isnan(best); ++rank) {
      if (sign * x.values[members[rank]] <= sign * best) continue;
      best = x.values[members[rank]];
      indices.values[i] = rank;
    }
  }
  return {values, indices};
}

constexpr int kLargest = 1;
constexpr int kSmallest = -1;

Reference value_of(const Over& over, int sign) {
  return [=](const Arrays& in) { return extreme(in[0], over, sign)[0]; };
}

Reference index_of(const Over& over, int sign) {
  return [=](const Arrays& in) { return extreme(in[0], over, sign)[1]; };
}

std::function<Arrays(const Arrays&)> both_of(const Over& over, int sign) {
  return [=](const Arrays& in) { return extreme(in[0], over, sign); };
}

/// The reference for `any` and `all`, which both search for one element: a true one or a false one.
Reference finds(const Over& over, bool sought) {
  return [=](const Arrays& in) {
    const Groups groups(in[0], over);
    Array result(groups.sizes);
    const auto is_sought = [&](int64_t member) { return (in[0].values[member] != 0) == sought; };
    for (int64_t i = 0; i < result.numel(); ++i)
      result.values[i] = std::ranges::any_of(groups.members[i], is_sought) == sought;
    return result;
  };
}

Reference softmax_reference(int64_t dim, bool logarithm) {
  return [=](const Arrays& in) {
    const Array& x = in[0];
    Array result(x.sizes);
    const Groups groups(x, {{dim}});
    for (const Ints& members : groups.members) {
      Real peak = -kInf;
      Real sum = 0;
      for (const int64_t member : members) peak = std::fmax(peak, x.values[member]);
      for (const int64_t member : members) sum += std::exp(x.values[member] - peak);
      for (const int64_t member : members) {
        const Real shifted = x.values[member] - peak;
        result.accumulate(member, logarithm ? shifted - std::log(sum) : std::exp(shifted) / sum);
        // A relative error in the sum becomes an absolute error in its logarithm.
        if (logarithm) result.magnitudes[member] += 1;
      }
    }
    return result;
  };
}

void add_sum_rows(Table& table) {
  // The terms of an expanded tensor are equal, so their roundings add up instead of cancelling.
  constexpr double kSumError = 8;
  // With terms of one sign, the rounding errors of a long sum cannot cancel.
  constexpr Operand kPositive = kX.in(0.5, 1);
  table.add(FORMS(sum), kPositive).gives(widened).on_each(kAnyRank).on({0, 3}).expect(summed({})).within(kSumError);
  table.add(FORMS(nansum), kX, Ints{-1})
      .gives(widened)
      .on_each({{2, 3}, {3, 67}, {131, 757}})
      .expect(summed({{-1}}))
      .within(kSumError)
      .is(Trait::NeedsOrdinaryValues);
  table.add(FORMS(mean), kPositive).takes(kFloats).on_each(kAnyRank).on({0, 3}).expect(averaged({})).within(kSumError);
  for (const Over& over : kSomeDims) {
    table.add(FORMS(sum), kX, over.dims, over.keepdim)
        .gives(widened)
        .on_each(kThreeOrMore)
        .on({2, 0, 3})
        .expect(summed(over))
        .within(kSumError);
    table.add(FORMS(mean), kPositive, over.dims, over.keepdim)
        .takes(kFloats)
        .on_each(kThreeOrMore)
        .on({2, 0, 3})
        .expect(averaged(over))
        .within(kSumError);
  }
  table.add(FORMS(sum), kX, Ints{0, -1}).gives(widened).on({2, 3}).refuses({{3}}).expect(summed({})).within(kSumError);
  table.add(FORMS(sum), kX, Ints{-1}, false, kDouble)
      .gives(kDouble)
      .on_each({{2, 3}, {}, {3, 67}})
      .expect(summed({{-1}}, kDouble))
      .within(kSumError);
  table.add(FORMS(sum), kX, kShort).gives(kShort).on({3, 67}).expect(summed({}, kShort)).is(Trait::NeedsOrdinaryValues);
  table.add(FORMS(mean), kX, Ints{0}, false, kDouble)
      .gives(kDouble)
      .on_each({{2, 3}, {}, {3, 67}})
      .expect(averaged({{0}}))
      .within(kSumError);
  table.add(FORMS(sum_to_size), kX, Ints{3, 1})
      .gives(widened)
      .on({2, 3, 4})
      .refuses({{2, 4}})
      .within(kSumError)
      .expect([](const Arrays& in) { return with_sizes(total(in[0], {{0, 2}}, false), {3, 1}); });
}

void add_extreme_rows(Table& table) {
  // An empty tensor has no largest or smallest element.
  const Sample nothing{{0, 0, 0}};
  table.add(FORMS(max), kX).on_each(kAnyRank).refuses(nothing).expect(value_of({}, kLargest));
  table.add(FORMS(min), kX).on_each(kAnyRank).refuses(nothing).expect(value_of({}, kSmallest));
  table.add(FORMS(argmax), kX)
      .takes(kNumbers)
      .gives(kLong)
      .on_each(kAnyRank)
      .refuses(nothing)
      .expect(index_of({}, kLargest));
  table.add(FORMS(argmin), kX)
      .takes(kNumbers)
      .gives(kLong)
      .on_each(kAnyRank)
      .refuses(nothing)
      .expect(index_of({}, kSmallest));
  table.add(FORMS(argmax), kX, optional<int64_t>(), true)
      .takes(kNumbers)
      .gives(kLong)
      .on({2, 3})
      .expect(index_of({{}, true}, kLargest));
  table.add(FORMS(max), kX, -1).on_each({{3}, {}, {0, 3}}).refuses({{3, 0}}).expect_all(both_of({{-1}}, kLargest));
  for (const Over& over : kSomeDims) {
    table.add(FORMS(amax), kX, over.dims, over.keepdim)
        .on_each(kThreeOrMore)
        .refuses(nothing)
        .expect(value_of(over, kLargest));
    table.add(FORMS(amin), kX, over.dims, over.keepdim)
        .on_each(kThreeOrMore)
        .refuses(nothing)
        .expect(value_of(over, kSmallest));
  }
  for (const Over& over : kOneDim) {
    const int64_t dim = over.dims[0];
    table.add(FORMS(max), kX, dim, over.keepdim)
        .on_each(kThreeOrMore)
        .refuses(nothing)
        .expect_all(both_of(over, kLargest));
    table.add(FORMS(min), kX, dim, over.keepdim)
        .on_each(kThreeOrMore)
        .refuses(nothing)
        .expect_all(both_of(over, kSmallest));
    table.add(FORMS(argmax), kX, dim, over.keepdim)
        .takes(kNumbers)
        .gives(kLong)
        .on_each(kThreeOrMore)
        .refuses(nothing)
        .expect(index_of(over, kLargest));
    table.add(FORMS(argmin), kX, dim, over.keepdim)
        .takes(kNumbers)
        .gives(kLong)
        .on_each(kThreeOrMore)
        .refuses(nothing)
        .expect(index_of(over, kSmallest));
  }
}

void add_truth_rows(Table& table) {
  constexpr auto kTruth = [](ScalarType dtype) { return dtype == kByte ? kByte : kBool; };
  // Floats from this range are all zero, so the result depends only on the special value that is planted among them.
  constexpr Operand kZeros = kX.in(0, 0);
  table.add(FORMS(all), kX).gives(kTruth).on_each(kAnyRank).on({0}).expect(finds({}, false));
  table.add(FORMS(any), kZeros).gives(kTruth).on_each(kAnyRank).on({0}).expect(finds({}, true));
  for (const Over& over : kOneDim) {
    table.add(FORMS(all), kX, over.dims[0], over.keepdim)
        .gives(kTruth)
        .on_each(kThreeOrMore)
        .on({2, 0, 3})
        .expect(finds(over, false));
    table.add(FORMS(any), kZeros, over.dims[0], over.keepdim)
        .gives(kTruth)
        .on_each(kThreeOrMore)
        .on({2, 0, 3})
        .expect(finds(over, true));
  }
}

void add_softmax_rows(Table& table) {
  constexpr double kError = 8;
  for (const int64_t dim : {0, 1, -1}) {
    table.add(FORMS(softmax), kX, dim)
        .takes(kFloats)
        .on_each(kThreeOrMore)
        .on({2, 0, 3})
        .expect(softmax_reference(dim, false))
        .within(kError);
    table.add(FORMS(log_softmax), kX, dim)
        .takes(kFloats)
        .on_each(kThreeOrMore)
        .on({2, 0, 3})
        .expect(softmax_reference(dim, true))
        .within(kError);
  }
  // exp overflows on every one of these.
  constexpr Operand kHuge = kX.in(1000, 1004);
  table.add(FORMS(softmax), kHuge, 0, kDouble)
      .gives(kDouble)
      .on({5})
      .on({})
      .on({67, 2})
      .expect(softmax_reference(0, false))
      .within(kError)
      .is(Trait::NeedsOrdinaryValues);
  table.add(FORMS(log_softmax), kHuge, -1)
      .takes(kFloats)
      .on({5})
      .on({})
      .on({2, 67})
      .expect(softmax_reference(-1, true))
      .within(kError);
}

}  // namespace

void add_reduce_rows(Table& table) {
  add_sum_rows(table);
  add_extreme_rows(table);
  add_truth_rows(table);
  add_softmax_rows(table);
}

}  // namespace wick::test

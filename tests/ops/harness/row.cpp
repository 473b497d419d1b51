#include "tests/ops/harness/row.h"

#include <algorithm>

namespace wick::test {
namespace {

template <class T>
Array map_elements(const Arrays& inputs, T (*function)(const T*), ScalarType result_dtype) {
  Ints sizes;
  for (const Array& input : inputs) sizes = broadcast(sizes, input.sizes);
  std::vector<T> elements(inputs.size());
  return tabulate(sizes, [&](const Ints& index) {
    for (size_t i = 0; i < inputs.size(); ++i) elements[i] = static_cast<T>(inputs[i].at(index));
    const T result = function(elements.data());
    // A Real cannot hold all of a Wide, and the bits that an integer dtype keeps are the low ones.
    const bool wraps = std::is_same_v<T, Wide> && !isFloatingType(result_dtype);
    return wraps ? static_cast<Real>(static_cast<int64_t>(result)) : static_cast<Real>(result);
  });
}

}  // namespace

Row& Row::takes(Dtypes supported) {
  dtypes = supported;
  return *this;
}

Row& Row::gives(ScalarType dtype) {
  result_dtype = [dtype](ScalarType /*operands*/) { return dtype; };
  return *this;
}

Row& Row::gives(ScalarType (*rule)(ScalarType)) {
  result_dtype = rule;
  return *this;
}

Row& Row::on(const Ints& x) { return on(x, x); }

Row& Row::on(const Ints& x, const Ints& y) { return on(x, y, y); }

Row& Row::on(const Ints& x, const Ints& y, const Ints& z) {
  samples.push_back({x, y, z});
  return *this;
}

Row& Row::on_each(const std::vector<Ints>& sizes) {
  for (const Ints& each : sizes) on(each);
  return *this;
}

Row& Row::refuses(Sample sample) {
  refused.push_back(std::move(sample));
  return *this;
}

Row& Row::expect(std::function<Array(const Arrays&)> one) {
  return expect_all([one = std::move(one)](const Arrays& inputs) { return Arrays{one(inputs)}; });
}

Row& Row::expect_all(std::function<Arrays(const Arrays&)> several) {
  reference_ = std::move(several);
  return *this;
}

Row& Row::picks(const Ints& sizes, const Ints& steps, int64_t first) {
  return expect_all([earlier = reference_, sizes, positions = offsets_of(sizes, steps, first)](const Arrays& inputs) {
    Arrays results = earlier ? earlier(inputs) : Arrays();
    Real* next = results.emplace_back(sizes).values.data();
    for (const int64_t position : positions) *next++ = inputs[0].values.at(position);
    return results;
  });
}

Row& Row::views(const Ints& sizes, const Ints& steps, int64_t first) {
  return picks(sizes, steps, first).is(Trait::View);
}

Row& Row::draws(Distribution expected) {
  distribution = std::move(expected);
  return *this;
}

Row& Row::within(double allowed) {
  epsilons = allowed;
  return *this;
}

Row& Row::is(Trait trait) {
  traits_ |= 1U << static_cast<int>(trait);
  return *this;
}

Row& Row::detaches(size_t result) {
  detached_results_ |= 1U << result;
  return *this;
}

bool Row::differentiates(size_t result, ScalarType dtype) const {
  return isFloatingType(dtype) && !has(Trait::Detached) && ((detached_results_ >> result) & 1U) == 0;
}

Row& Row::elementwise() {
  if (has(Trait::Elementwise)) return *this;
  is(Trait::Elementwise).is(Trait::Promotes).is(Trait::KeepsChannelsLast);
  // A vector holds at most 64 elements, so these give none, exactly one, and two and a tail.
  on({2, 3}).on({}).on({3, 0, 2}).on({64}).on({131}).on({2, 3, 2, 3});
  if (std::ranges::any_of(operands, &Operand::is_number)) return *this;
  // The second is long enough for three threads at 32,768 elements each.
  on({2, 531}).on({131, 757});
  if (operands.size() == 1) return *this;
  on({3, 1, 5}, {4, 1}, {5}).on({2, 19}, {19}, {2, 1}).on({}, {19}, {}).on({19}, {}, {19}).on({1, 3}, {0, 1});
  return refuses({{2, 3}, {2}});
}

Row& Row::map_reals(Map<double> function) {
  real_map_ = function;
  return elementwise();
}

Row& Row::map_integers(Map<Wide> function) {
  integer_map_ = function;
  return elementwise();
}

void Row::add_form(CallForm::Kind kind, const char* owner, std::function<Tensors(Binding&)> call) {
  constexpr std::array kSuffixes{"", "_", "_out"};
  forms.push_back({kind, owner + name + kSuffixes[static_cast<size_t>(kind)], std::move(call)});
}

Arrays Row::evaluate(const Arrays& inputs, ScalarType result_dtype) const {
  if (reference_) return reference_(inputs);
  const bool integral = std::ranges::none_of(inputs, isFloatingType, &Array::dtype);
  if (integral && integer_map_ != nullptr) return {map_elements(inputs, integer_map_, result_dtype)};
  WICK_CHECK(real_map_ != nullptr, name, ": the row has no reference");
  return {map_elements(inputs, real_map_, result_dtype)};
}

ScalarType floating(ScalarType dtype) { return isFloatingType(dtype) ? dtype : kFloat; }

ScalarType widened(ScalarType dtype) { return isFloatingType(dtype) ? dtype : kLong; }

}  // namespace wick::test

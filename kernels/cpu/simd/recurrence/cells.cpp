#include "kernels/cpu/simd/recurrence/cells.h"

#include "kernels/cpu/simd/math.h"
#include "kernels/cpu/simd/sweep.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::recurrence {
namespace {

using ops::CellKind;

template <class T>
HWY_INLINE Vec<T> logistic(Vec<T> x) {
  return 1 / (1 + exp(-x));
}

// The derivatives of the logistic function and of tanh, from their values.

template <class T>
HWY_INLINE Vec<T> logistic_slope(Vec<T> y) {
  return y * (1 - y);
}

template <class T>
HWY_INLINE Vec<T> tanh_slope(Vec<T> y) {
  return mul_add(-y, y, 1);
}

/// Stores the values in consecutive vectors of `units`, unless `to` is null.
template <class T, class Lanes, class... Values>
HWY_INLINE void store_gates(Lanes lanes, T* to, int64_t units, Values... values) {
  if (to != nullptr) ((lanes.store(values, to), to += units), ...);
}

template <class T, class Lanes>
HWY_INLINE void advance_lstm(const Step<T>& step, int64_t units, Lanes lanes) {
  const auto sum = [&](int64_t gate) {
    return lanes.load(step.from_input + (gate * units)) + lanes.load(step.from_state + (gate * units));
  };
  const Vec<T> input = logistic(sum(0));
  const Vec<T> forget = logistic(sum(1));
  const Vec<T> candidate = tanh(sum(2));
  const Vec<T> output = logistic(sum(3));
  const Vec<T> earlier_memory = lanes.load(step.memory);
  const Vec<T> memory = mul_add(input, candidate, forget * earlier_memory);
  const Vec<T> squashed = tanh(memory);
  lanes.store(memory, step.memory);
  lanes.store(output * squashed, step.hidden);
  store_gates(lanes, step.record, units, lanes.load(step.earlier_hidden), input, forget, candidate, output,
              earlier_memory, squashed);
}

template <class T, class Lanes>
HWY_INLINE void advance_gru(const Step<T>& step, int64_t units, Lanes lanes) {
  const Vec<T> reset = logistic(lanes.load(step.from_input) + lanes.load(step.from_state));
  const Vec<T> update = logistic(lanes.load(step.from_input + units) + lanes.load(step.from_state + units));
  const Vec<T> from_state = lanes.load(step.from_state + (2 * units));
  const Vec<T> candidate = tanh(mul_add(reset, from_state, lanes.load(step.from_input + (2 * units))));
  const Vec<T> earlier = lanes.load(step.earlier_hidden);
  lanes.store(mul_add(update, earlier, (1 - update) * candidate), step.hidden);
  store_gates(lanes, step.record, units, earlier, reset, update, candidate, from_state);
}

template <class T, class Lanes>
HWY_INLINE void undo_lstm(const StepBack<T>& step, int64_t units, Lanes lanes, Vec<T> of_hidden) {
  const auto recorded = [&](int64_t part) { return lanes.load(step.record + (part * units)); };
  const Vec<T> input = recorded(1);
  const Vec<T> forget = recorded(2);
  const Vec<T> candidate = recorded(3);
  const Vec<T> output = recorded(4);
  const Vec<T> earlier_memory = recorded(5);
  const Vec<T> squashed = recorded(6);
  const Vec<T> of_memory = mul_add(of_hidden * output, tanh_slope(squashed), lanes.load(step.of_memory));
  store_gates(lanes, step.of_gates, units, of_memory * candidate * logistic_slope(input),
              of_memory * earlier_memory * logistic_slope(forget), of_memory * input * tanh_slope(candidate),
              of_hidden * squashed * logistic_slope(output));
  lanes.store(of_memory * forget, step.of_memory);
}

template <class T, class Lanes>
HWY_INLINE void undo_gru(const StepBack<T>& step, int64_t units, Lanes lanes, Vec<T> of_hidden) {
  const auto recorded = [&](int64_t part) { return lanes.load(step.record + (part * units)); };
  const Vec<T> earlier = recorded(0);
  const Vec<T> reset = recorded(1);
  const Vec<T> update = recorded(2);
  const Vec<T> candidate = recorded(3);
  const Vec<T> from_state = recorded(4);
  const Vec<T> of_candidate = of_hidden * (1 - update) * tanh_slope(candidate);
  const Vec<T> of_reset = of_candidate * from_state * logistic_slope(reset);
  const Vec<T> of_update = of_hidden * (earlier - candidate) * logistic_slope(update);
  store_gates(lanes, step.of_gates, units, of_reset, of_update, of_candidate);
  store_gates(lanes, step.of_state_gates, units, of_reset, of_update, of_candidate * reset);
  lanes.store(of_hidden * update, step.of_hidden);
}

}  // namespace

template <class T>
void advance(CellKind kind, const Step<T>& step, int64_t units) {
  const Grid row{1, units};
  if (kind == CellKind::Lstm) return for_each_vector<T>(row, [=](auto lanes) { advance_lstm(step, units, lanes); });
  if (kind == CellKind::Gru) return for_each_vector<T>(row, [=](auto lanes) { advance_gru(step, units, lanes); });
  for_each_vector<T>(row, [=](auto lanes) {
    const Vec<T> sum = lanes.load(step.from_input) + lanes.load(step.from_state);
    const Vec<T> hidden = kind == CellKind::Tanh ? tanh(sum) : at_least(sum, 0);
    lanes.store(hidden, step.hidden);
    store_gates(lanes, step.record, units, lanes.load(step.earlier_hidden), hidden);
  });
}

template <class T>
void go_back(CellKind kind, const StepBack<T>& step, int64_t units) {
  for_each_vector<T>({1, units}, [=](auto lanes) {
    const Vec<T> of_hidden = lanes.load(step.of_output) + lanes.load(step.of_hidden);
    lanes.store(0, step.of_hidden);
    if (kind == CellKind::Lstm) return undo_lstm(step, units, lanes, of_hidden);
    if (kind == CellKind::Gru) return undo_gru(step, units, lanes, of_hidden);
    const Vec<T> hidden = lanes.load(step.record + units);
    lanes.store(kind == CellKind::Tanh ? of_hidden * tanh_slope(hidden) : select(hidden <= 0, 0, of_hidden),
                step.of_gates);
  });
}

template void advance(CellKind, const Step<float>&, int64_t);
template void advance(CellKind, const Step<double>&, int64_t);
template void go_back(CellKind, const StepBack<float>&, int64_t);
template void go_back(CellKind, const StepBack<double>&, int64_t);

}  // namespace wick::cpu::WICK_SIMD::recurrence
HWY_AFTER_NAMESPACE();

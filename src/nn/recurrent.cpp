#include <wick/nn/recurrent.h>

#include <wick/nn/init.h>
#include <wick/ops.h>

#include "src/autocast/state.h"
#include "src/core/arithmetic.h"
#include "src/ops/requirements.h"

#include <cmath>

namespace wick::nn {
namespace {

/// weight_ih, weight_hh, bias_ih, bias_hh and weight_hr.
using Cell = std::array<Tensor, 5>;

/// The hidden state, and then an LSTM's cell state.
using State = std::vector<Tensor>;

Tensor input_gates(const Cell& cell, const Tensor& input) { return linear(input, cell[0], cell[2]); }
Tensor state_gates(const Cell& cell, const State& state) { return linear(state[0], cell[1], cell[3]); }

/// What tells the kinds of network apart, by their options. `step` gets what `input_gates` gave.
template <class Options>
struct Kind;

template <>
struct Kind<LSTMOptions> {
  static constexpr const char* kName = "LSTM";
  static constexpr int64_t kGates = 4;

  static int64_t projection(const LSTMOptions& options) { return options.proj_size(); }

  static State step(const Cell& cell, const Tensor& from_input, const State& state) {
    // In, forget, candidate and out.
    const std::vector<Tensor> gates = state_gates(cell, state).add_(from_input).chunk(kGates, -1);
    const Tensor memory = addcmul(gates[1].sigmoid() * state[1], gates[0].sigmoid(), gates[2].tanh());
    const Tensor hidden = gates[3].sigmoid() * memory.tanh();
    return {cell[4].defined() ? linear(hidden, cell[4]) : hidden, memory};
  }
};

template <>
struct Kind<GRUOptions> {
  static constexpr const char* kName = "GRU";
  static constexpr int64_t kGates = 3;

  static int64_t projection(const GRUOptions& /*options*/) { return 0; }

  static State step(const Cell& cell, const Tensor& from_input, const State& state) {
    // Reset, keep and candidate.
    const std::vector<Tensor> x = from_input.chunk(kGates, -1);
    const std::vector<Tensor> h = state_gates(cell, state).chunk(kGates, -1);
    const Tensor candidate = addcmul(x[2], (x[0] + h[0]).sigmoid(), h[2]).tanh();
    // Under autocast the gates may be narrower than the state.
    const ScalarType dtype = state[0].scalar_type();
    return {lerp(candidate.to(dtype), state[0], (x[1] + h[1]).sigmoid().to(dtype))};
  }
};

/// Registers a cell's parameters, with `suffix` on their names.
Cell add_cell(Module& owner, const std::string& suffix, int64_t gates, int64_t inputs, int64_t hidden,
              int64_t projection, bool bias) {
  const auto add = [&](const char* name, bool wanted, IntArrayRef sizes) {
    return owner.register_parameter(name + suffix, wanted ? empty(sizes) : Tensor());
  };
  const int64_t rows = checked_mul(gates, hidden);
  return {add("weight_ih", true, {rows, inputs}), add("weight_hh", true, {rows, projection > 0 ? projection : hidden}),
          add("bias_ih", bias, rows), add("bias_hh", bias, rows),
          add("weight_hr", projection > 0, {projection, hidden})};
}

void initialise(const Module& owner, int64_t hidden) {
  const double bound = 1 / std::sqrt(static_cast<double>(hidden));
  for (const Tensor& parameter : owner.parameters()) init::uniform_(parameter, -bound, bound);
}

/// Checks a part of the state, or starts it. Its sizes are `leading`, then the features.
void prepare(Tensor& part, Dims leading, int64_t features, const Tensor& input) {
  leading.push_back(features);
  if (!part.defined()) part = input.new_zeros(leading);
  require_sizes("the state", part, leading);
  if (!autocast::is_on()) require_dtype("the state", part, input.scalar_type());
}

/// Takes `state` through a sequence [L, ...], and returns each hidden state.
template <class Options>
Tensor sweep(const Cell& cell, const Tensor& sequence, State& state, bool reverses) {
  // What does not depend on the state is one large product.
  std::vector<Tensor> steps = input_gates(cell, sequence).unbind();
  for (size_t i = 0; i < steps.size(); ++i) {
    Tensor& step = steps[reverses ? steps.size() - 1 - i : i];
    state = Kind<Options>::step(cell, step, state);
    step = state[0];
  }
  return stack(steps);
}

State state_of(optional<std::tuple<Tensor, Tensor>> given) {
  return given ? State{std::move(std::get<0>(*given)), std::move(std::get<1>(*given))} : State(2);
}

}  // namespace

template <class Derived, class Options>
RecurrentImplBase<Derived, Options>::RecurrentImplBase(int64_t input_size, int64_t hidden_size)
    : RecurrentImplBase(Options(input_size, hidden_size)) {}

template <class Derived, class Options>
RecurrentImplBase<Derived, Options>::RecurrentImplBase(const Options& settings) : options(settings) {
  RecurrentImplBase::reset();
}

template <class Derived, class Options>
void RecurrentImplBase<Derived, Options>::reset() {
  constexpr const char* kName = Kind<Options>::kName;
  const int64_t hidden = options.hidden_size();
  const int64_t projection = Kind<Options>::projection(options);
  check(options.input_size() >= 0 && hidden > 0 && options.num_layers() > 0, kName,
        "input_size is {}, hidden_size {} and num_layers {}; make them positive", options.input_size(), hidden,
        options.num_layers());
  check(projection >= 0 && projection < hidden, kName, "proj_size is {}; use 0 for none, or less than hidden_size {}",
        projection, hidden);
  check(options.dropout() >= 0 && options.dropout() <= 1, kName, "dropout is {}; a probability lies between 0 and 1",
        options.dropout());

  cells_.clear();
  int64_t inputs = options.input_size();
  const int64_t directions = options.bidirectional() ? 2 : 1;
  for (int64_t layer = 0; layer < options.num_layers(); ++layer) {
    for (int64_t direction = 0; direction < directions; ++direction) {
      cells_.push_back(add_cell(*this, str("_l", layer, direction == 0 ? "" : "_reverse"), Kind<Options>::kGates,
                                inputs, hidden, projection, options.bias()));
    }
    inputs = directions * (projection > 0 ? projection : hidden);
  }
  reset_parameters();
}

template <class Derived, class Options>
void RecurrentImplBase<Derived, Options>::reset_parameters() {
  initialise(*this, options.hidden_size());
}

template <class Derived, class Options>
std::vector<Tensor> RecurrentImplBase<Derived, Options>::run(const Tensor& input, std::vector<Tensor> state) {
  return in_name_of(Kind<Options>::kName, [&] {
    const bool swaps = options.batch_first() && input.dim() == 3;
    require((input.dim() == 2 || input.dim() == 3) && input.size(-1) == options.input_size() &&
                input.size(swaps ? 1 : 0) > 0,
            "the input has sizes {}; pass {} or [L, F] with F = {} and L at least 1", input.sizes(),
            options.batch_first() ? "[N, L, F]" : "[L, N, F]", options.input_size());
    Tensor sequence = swaps ? input.transpose(0, 1) : input;
    Dims leading = sequence.sizes().slice(0, sequence.sizes().size() - 1);
    leading[0] = std::ssize(cells_);
    for (size_t part = 0; part < state.size(); ++part)
      prepare(state[part], leading, part == 0 ? cells_[0][1].size(1) : options.hidden_size(), input);

    std::vector<std::vector<Tensor>> finals(state.size());
    std::vector<Tensor> directions;
    for (size_t cell = 0; cell < cells_.size(); ++cell) {
      State own;
      for (const Tensor& part : state) own.push_back(part[static_cast<int64_t>(cell)]);
      directions.push_back(sweep<Options>(cells_[cell], sequence, own, /*reverses=*/!directions.empty()));
      for (size_t part = 0; part < state.size(); ++part) finals[part].push_back(own[part]);
      if (options.bidirectional() && directions.size() == 1) continue;
      sequence = options.bidirectional() ? cat(directions, -1) : directions[0];
      directions.clear();
      if (cell + 1 < cells_.size()) sequence = dropout(sequence, options.dropout(), this->is_training());
    }

    std::vector<Tensor> results{swaps ? sequence.transpose(0, 1) : sequence};
    for (const std::vector<Tensor>& part : finals) results.push_back(stack(part));
    return results;
  });
}

template <class Derived, class Options>
void RecurrentImplBase<Derived, Options>::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::", Kind<Options>::kName, "(input_size=", options.input_size(),
             ", hidden_size=", options.hidden_size(), ", num_layers=", options.num_layers(), ", bias=", options.bias(),
             ", batch_first=", options.batch_first(), ", dropout=", options.dropout(),
             ", bidirectional=", options.bidirectional());
  if (const int64_t projection = Kind<Options>::projection(options); projection > 0)
    out << ", proj_size=" << projection;
  out << ')';
}

template class RecurrentImplBase<LSTMImpl, LSTMOptions>;
template class RecurrentImplBase<GRUImpl, GRUOptions>;

std::tuple<Tensor, std::tuple<Tensor, Tensor>> LSTMImpl::forward(const Tensor& input,
                                                                 optional<std::tuple<Tensor, Tensor>> hx) {
  const std::vector<Tensor> results = run(input, state_of(std::move(hx)));
  return {results[0], {results[1], results[2]}};
}

std::tuple<Tensor, Tensor> GRUImpl::forward(const Tensor& input, Tensor hx) {
  const std::vector<Tensor> results = run(input, {std::move(hx)});
  return {results[0], results[1]};
}

LSTMCellImpl::LSTMCellImpl(int64_t input_size, int64_t hidden_size)
    : LSTMCellImpl(LSTMCellOptions(input_size, hidden_size)) {}
LSTMCellImpl::LSTMCellImpl(const LSTMCellOptions& settings) : options(settings) { LSTMCellImpl::reset(); }

std::tuple<Tensor, Tensor> LSTMCellImpl::forward(const Tensor& input, optional<std::tuple<Tensor, Tensor>> hx) {
  State state = state_of(std::move(hx));
  return in_name_of("LSTMCell", [&] {
    require((input.dim() == 1 || input.dim() == 2) && input.size(-1) == options.input_size(),
            "the input has sizes {0}; pass [N, {1}] or [{1}]", input.sizes(), options.input_size());
    for (Tensor& part : state)
      prepare(part, input.sizes().slice(0, input.sizes().size() - 1), options.hidden_size(), input);
    const Cell cell{weight_ih, weight_hh, bias_ih, bias_hh};
    const State next = Kind<LSTMOptions>::step(cell, input_gates(cell, input), state);
    return std::tuple(next[0], next[1]);
  });
}

void LSTMCellImpl::reset() {
  check(options.input_size() >= 0 && options.hidden_size() > 0, "LSTMCell",
        "input_size is {} and hidden_size {}; make them positive", options.input_size(), options.hidden_size());
  std::tie(weight_ih, weight_hh, bias_ih, bias_hh, std::ignore) = std::tuple_cat(
      add_cell(*this, "", Kind<LSTMOptions>::kGates, options.input_size(), options.hidden_size(), 0, options.bias()));
  reset_parameters();
}

void LSTMCellImpl::reset_parameters() { initialise(*this, options.hidden_size()); }

void LSTMCellImpl::pretty_print(std::ostream& out) const {
  out << "torch::nn::LSTMCell(" << options.input_size() << ", " << options.hidden_size()
      << (options.bias() ? ")" : ", bias=false)");
}

}  // namespace wick::nn

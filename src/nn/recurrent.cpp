#include <wick/nn/recurrent.h>

#include <wick/nn/init.h>
#include <wick/ops.h>

#include "src/core/arithmetic.h"
#include "src/ops/requirements.h"

#include <cmath>

namespace wick::nn {
namespace {

/// weight_ih, weight_hh, bias_ih, bias_hh and weight_hr.
using Cell = std::array<Tensor, 5>;

/// What tells the kinds of network apart, by their options.
template <class Options>
struct Kind;

template <>
struct Kind<LSTMOptions> {
  static constexpr const char* kName = "LSTM";
  static constexpr int64_t kGates = 4;

  static int64_t projection(const LSTMOptions& options) { return options.proj_size(); }

  static std::vector<Tensor> run(const Tensor& input, TensorList state, const auto&... arguments) {
    const auto [outputs, hidden, memory] = lstm(input, state, arguments...);
    return {outputs, hidden, memory};
  }
};

template <>
struct Kind<GRUOptions> {
  static constexpr const char* kName = "GRU";
  static constexpr int64_t kGates = 3;

  static int64_t projection(const GRUOptions& /*options*/) { return 0; }

  static std::vector<Tensor> run(const Tensor& input, TensorList state, const auto&... arguments) {
    const auto [outputs, hidden] = gru(input, state[0], arguments...);
    return {outputs, hidden};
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

/// Checks a part of the state, or starts it as zeros. Its sizes are `leading`, followed by the features.
void prepare(Tensor& part, Dims leading, int64_t features, const Tensor& input) {
  leading.push_back(features);
  if (!part.defined()) part = input.new_zeros(leading);
  require_sizes("the state", part, leading);
}

std::vector<Tensor> state_of(optional<std::tuple<Tensor, Tensor>> given) {
  if (!given) return std::vector<Tensor>(2);
  return {std::move(std::get<0>(*given)), std::move(std::get<1>(*given))};
}

}  // namespace
}  // namespace wick::nn

namespace wick::detail {

template <class Derived, class Options>
RNNImplBase<Derived, Options>::RNNImplBase(int64_t input_size, int64_t hidden_size)
    : RNNImplBase(Options(input_size, hidden_size)) {}

template <class Derived, class Options>
RNNImplBase<Derived, Options>::RNNImplBase(const Options& settings) : options(settings) {
  RNNImplBase::reset();
}

template <class Derived, class Options>
void RNNImplBase<Derived, Options>::reset() {
  constexpr const char* kName = nn::Kind<Options>::kName;
  const int64_t hidden = options.hidden_size();
  const int64_t projection = nn::Kind<Options>::projection(options);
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
      cells_.push_back(nn::add_cell(*this, str("_l", layer, direction == 0 ? "" : "_reverse"),
                                    nn::Kind<Options>::kGates, inputs, hidden, projection, options.bias()));
    }
    inputs = directions * (projection > 0 ? projection : hidden);
  }
  reset_parameters();
}

template <class Derived, class Options>
void RNNImplBase<Derived, Options>::reset_parameters() {
  nn::initialise(*this, options.hidden_size());
}

template <class Derived, class Options>
std::vector<Tensor> RNNImplBase<Derived, Options>::run(const Tensor& input, std::vector<Tensor> state) {
  return in_name_of(nn::Kind<Options>::kName, [&] {
    const bool swaps = options.batch_first() && input.dim() == 3;
    require((input.dim() == 2 || input.dim() == 3) && input.size(-1) == options.input_size() &&
                input.size(swaps ? 1 : 0) > 0,
            "the input has sizes {}; pass {} or [L, F] with F = {} and L at least 1", input.sizes(),
            options.batch_first() ? "[N, L, F]" : "[L, N, F]", options.input_size());
    Dims leading{std::ssize(cells_)};
    if (input.dim() == 3) leading.push_back(input.size(swaps ? 0 : 1));
    for (size_t part = 0; part < state.size(); ++part)
      nn::prepare(state[part], leading, part == 0 ? cells_[0][1].size(1) : options.hidden_size(), input);

    std::vector<Tensor> weights;
    for (const nn::Cell& cell : cells_) std::ranges::copy_if(cell, std::back_inserter(weights), &Tensor::defined);
    return nn::Kind<Options>::run(input, state, weights, options.bias(), options.num_layers(), options.dropout(),
                                  this->is_training(), options.bidirectional(), options.batch_first());
  });
}

template <class Derived, class Options>
void RNNImplBase<Derived, Options>::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::", nn::Kind<Options>::kName, "(input_size=", options.input_size(),
             ", hidden_size=", options.hidden_size(), ", num_layers=", options.num_layers(), ", bias=", options.bias(),
             ", batch_first=", options.batch_first(), ", dropout=", options.dropout(),
             ", bidirectional=", options.bidirectional());
  if (const int64_t projection = nn::Kind<Options>::projection(options); projection > 0)
    out << ", proj_size=" << projection;
  out << ')';
}

template class RNNImplBase<nn::LSTMImpl, nn::LSTMOptions>;
template class RNNImplBase<nn::GRUImpl, nn::GRUOptions>;

}  // namespace wick::detail

namespace wick::nn {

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
  std::vector<Tensor> state = state_of(std::move(hx));
  return in_name_of("LSTMCell", [&] {
    require((input.dim() == 1 || input.dim() == 2) && input.size(-1) == options.input_size(),
            "the input has sizes {0}; pass [N, {1}] or [{1}]", input.sizes(), options.input_size());
    for (Tensor& part : state)
      prepare(part, input.sizes().slice(0, input.sizes().size() - 1), options.hidden_size(), input);
    return lstm_cell(input, state, weight_ih, weight_hh, bias_ih, bias_hh);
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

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

/// What tells the kinds of network and of cell apart.
struct Kind {
  const char* name;
  int64_t gates;
};

template <class Layer>
constexpr Kind kKindOf = std::is_same_v<Layer, LSTMImpl>       ? Kind{"LSTM", 4}
                         : std::is_same_v<Layer, GRUImpl>      ? Kind{"GRU", 3}
                         : std::is_same_v<Layer, RNNImpl>      ? Kind{"RNN", 1}
                         : std::is_same_v<Layer, LSTMCellImpl> ? Kind{"LSTMCell", 4}
                         : std::is_same_v<Layer, GRUCellImpl>  ? Kind{"GRUCell", 3}
                                                               : Kind{"RNNCell", 1};

int64_t projection_of(const LSTMOptions& options) { return options.proj_size(); }
int64_t projection_of(const auto& /*options*/) { return 0; }

std::vector<Tensor> as_list(const auto& tuple) {
  return std::apply([](const auto&... each) { return std::vector{each...}; }, tuple);
}

/// Calls the operator that the options belong to. `sequences` are the input, or the packed data and its batch sizes.
template <class Options, class... Sequences>
std::vector<Tensor> run_operator(const Options& options, bool trains, TensorList state, TensorList weights,
                                 const Sequences&... sequences) {
  const auto call = [&](const auto&... batch_first) {
    const auto with = [&](const auto& function, const auto& hx) {
      return as_list(function(sequences..., hx, weights, options.bias(), options.num_layers(), options.dropout(),
                              trains, options.bidirectional(), batch_first...));
    };
    if constexpr (std::is_same_v<Options, LSTMOptions>) {
      return with([](const auto&... all) { return lstm(all...); }, state);
    } else if constexpr (std::is_same_v<Options, GRUOptions>) {
      return with([](const auto&... all) { return gru(all...); }, state[0]);
    } else {
      return with(
          [&options](const auto&... all) {
            return options.nonlinearity().index() == 0 ? rnn_tanh(all...) : rnn_relu(all...);
          },
          state[0]);
    }
  };
  if constexpr (sizeof...(Sequences) == 1) {
    return call(options.batch_first());
  } else {
    return call();
  }
}

std::vector<Tensor> defined_in(const std::vector<Cell>& cells) {
  std::vector<Tensor> weights;
  for (const Cell& cell : cells) std::ranges::copy_if(cell, std::back_inserter(weights), &Tensor::defined);
  return weights;
}

utils::rnn::PackedSequence packed_like(const utils::rnn::PackedSequence& model, const Tensor& data) {
  return utils::rnn::PackedSequence(data, model.batch_sizes(), model.sorted_indices(), model.unsorted_indices());
}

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
  constexpr const char* kName = nn::kKindOf<Derived>.name;
  const int64_t hidden = options.hidden_size();
  const int64_t projection = nn::projection_of(options);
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
                                    nn::kKindOf<Derived>.gates, inputs, hidden, projection, options.bias()));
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
  return in_name_of(nn::kKindOf<Derived>.name, [&] {
    const bool swaps = options.batch_first() && input.dim() == 3;
    require((input.dim() == 2 || input.dim() == 3) && input.size(-1) == options.input_size() &&
                input.size(swaps ? 1 : 0) > 0,
            "the input has sizes {}; pass {} or [L, F] with F = {} and L at least 1", input.sizes(),
            options.batch_first() ? "[N, L, F]" : "[L, N, F]", options.input_size());
    Dims leading{std::ssize(cells_)};
    if (input.dim() == 3) leading.push_back(input.size(swaps ? 0 : 1));
    for (size_t part = 0; part < state.size(); ++part)
      nn::prepare(state[part], leading, part == 0 ? cells_[0][1].size(1) : options.hidden_size(), input);
    return nn::run_operator(options, this->is_training(), state, nn::defined_in(cells_), input);
  });
}

template <class Derived, class Options>
std::vector<Tensor> RNNImplBase<Derived, Options>::run(const nn::utils::rnn::PackedSequence& input,
                                                       std::vector<Tensor> state) {
  return in_name_of(nn::kKindOf<Derived>.name, [&] {
    const auto in_order = [](const Tensor& part, const Tensor& order) {
      return order.defined() ? part.index_select(1, order) : part;
    };
    for (size_t part = 0; part < state.size(); ++part) {
      nn::prepare(state[part], {std::ssize(cells_), input.batch_sizes()[0].template item<int64_t>()},
                  part == 0 ? cells_[0][1].size(1) : options.hidden_size(), input.data());
      state[part] = in_order(state[part], input.sorted_indices());
    }
    std::vector<Tensor> results = nn::run_operator(options, this->is_training(), state, nn::defined_in(cells_),
                                                   input.data(), input.batch_sizes());
    for (size_t part = 1; part < results.size(); ++part)
      results[part] = in_order(results[part], input.unsorted_indices());
    return results;
  });
}

template <class Derived, class Options>
void RNNImplBase<Derived, Options>::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::", nn::kKindOf<Derived>.name, "(input_size=", options.input_size(),
             ", hidden_size=", options.hidden_size(), ", num_layers=", options.num_layers(), ", bias=", options.bias(),
             ", batch_first=", options.batch_first(), ", dropout=", options.dropout(),
             ", bidirectional=", options.bidirectional());
  if (const int64_t projection = nn::projection_of(options); projection > 0) out << ", proj_size=" << projection;
  out << ')';
}

template <class Derived, class Options>
RNNCellImplBase<Derived, Options>::RNNCellImplBase(const Options& settings) : options(settings) {
  RNNCellImplBase::reset();
}

template <class Derived, class Options>
void RNNCellImplBase<Derived, Options>::reset() {
  check(options.input_size() >= 0 && options.hidden_size() > 0, nn::kKindOf<Derived>.name,
        "input_size is {} and hidden_size {}; make them positive", options.input_size(), options.hidden_size());
  std::tie(weight_ih, weight_hh, bias_ih, bias_hh, std::ignore) = std::tuple_cat(nn::add_cell(
      *this, "", nn::kKindOf<Derived>.gates, options.input_size(), options.hidden_size(), 0, options.bias()));
  reset_parameters();
}

template <class Derived, class Options>
void RNNCellImplBase<Derived, Options>::reset_parameters() {
  nn::initialise(*this, options.hidden_size());
}

template <class Derived, class Options>
std::vector<Tensor> RNNCellImplBase<Derived, Options>::prepared(const Tensor& input, std::vector<Tensor> state) const {
  in_name_of(nn::kKindOf<Derived>.name, [&] {
    require((input.dim() == 1 || input.dim() == 2) && input.size(-1) == options.input_size(),
            "the input has sizes {0}; pass [N, {1}] or [{1}]", input.sizes(), options.input_size());
    for (Tensor& part : state)
      nn::prepare(part, input.sizes().slice(0, input.sizes().size() - 1), options.hidden_size(), input);
  });
  return state;
}

template <class Derived, class Options>
void RNNCellImplBase<Derived, Options>::pretty_print(std::ostream& out) const {
  out << "torch::nn::" << nn::kKindOf<Derived>.name << '(' << options.input_size() << ", " << options.hidden_size()
      << (options.bias() ? ")" : ", bias=false)");
}

template class RNNCellImplBase<nn::RNNCellImpl, nn::RNNCellOptions>;
template class RNNCellImplBase<nn::LSTMCellImpl, nn::LSTMCellOptions>;
template class RNNCellImplBase<nn::GRUCellImpl, nn::GRUCellOptions>;
template class RNNImplBase<nn::RNNImpl, nn::RNNOptions>;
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

std::tuple<Tensor, Tensor> RNNImpl::forward(const Tensor& input, Tensor hx) {
  const std::vector<Tensor> results = run(input, {std::move(hx)});
  return {results[0], results[1]};
}

std::tuple<utils::rnn::PackedSequence, std::tuple<Tensor, Tensor>> LSTMImpl::forward_with_packed_input(
    const utils::rnn::PackedSequence& packed_input, optional<std::tuple<Tensor, Tensor>> hx) {
  const std::vector<Tensor> results = run(packed_input, state_of(std::move(hx)));
  return {packed_like(packed_input, results[0]), {results[1], results[2]}};
}

std::tuple<utils::rnn::PackedSequence, Tensor> GRUImpl::forward_with_packed_input(
    const utils::rnn::PackedSequence& packed_input, Tensor hx) {
  const std::vector<Tensor> results = run(packed_input, {std::move(hx)});
  return {packed_like(packed_input, results[0]), results[1]};
}

std::tuple<utils::rnn::PackedSequence, Tensor> RNNImpl::forward_with_packed_input(
    const utils::rnn::PackedSequence& packed_input, Tensor hx) {
  const std::vector<Tensor> results = run(packed_input, {std::move(hx)});
  return {packed_like(packed_input, results[0]), results[1]};
}

std::tuple<Tensor, Tensor> LSTMCellImpl::forward(const Tensor& input, optional<std::tuple<Tensor, Tensor>> hx) {
  return lstm_cell(input, prepared(input, state_of(std::move(hx))), weight_ih, weight_hh, bias_ih, bias_hh);
}

Tensor GRUCellImpl::forward(const Tensor& input, Tensor hx) {
  return gru_cell(input, prepared(input, {std::move(hx)})[0], weight_ih, weight_hh, bias_ih, bias_hh);
}

Tensor RNNCellImpl::forward(const Tensor& input, Tensor hx) {
  return (options.nonlinearity().index() == 0 ? rnn_tanh_cell : rnn_relu_cell)(
      input, prepared(input, {std::move(hx)})[0], weight_ih, weight_hh, bias_ih, bias_hh);
}

}  // namespace wick::nn

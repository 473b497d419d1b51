#pragma once

#include <wick/core/arg.h>
#include <wick/nn/enum.h>
#include <wick/nn/module.h>
#include <wick/nn/packing.h>

// Every input and state may lack its batch dimension N. A state that is not given starts as zeros.

namespace wick::detail {

/// The base of `RNN`, `LSTM` and `GRU`. Its parameters are "weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0"
/// and, if it projects, "weight_hr_l0", then the same with "_reverse" for the other direction, and so on for each
/// layer.
template <class Derived, class Options>
class WICK_API RNNImplBase : public nn::Cloneable<Derived> {
 public:
  RNNImplBase(int64_t input_size, int64_t hidden_size);
  explicit RNNImplBase(const Options& settings);

  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;
  std::vector<Tensor> all_weights() const { return this->parameters(); }
  /// It has no effect, since no kernel needs the weights in one block.
  void flatten_parameters() {}

  Options options;
  /// A copy, under the name of LibTorch's base class.
  Options options_base = options;

 protected:
  /// The outputs of the last layer, then each part of the final state, [layers * directions, N, features].
  std::vector<Tensor> run(const Tensor& input, std::vector<Tensor> state);
  std::vector<Tensor> run(const nn::utils::rnn::PackedSequence& input, std::vector<Tensor> state);

 private:
  /// For each layer and direction, the five parameters, of which some may be undefined.
  std::vector<std::array<Tensor, 5>> cells_;
};

/// The base of the cells, which take one step for input [N, input_size].
template <class Derived, class Options>
class WICK_API RNNCellImplBase : public nn::Cloneable<Derived> {
 public:
  RNNCellImplBase(int64_t input_size, int64_t hidden_size) : RNNCellImplBase(Options(input_size, hidden_size)) {}
  explicit RNNCellImplBase(const Options& settings);

  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  Options options;
  Options options_base = options;
  Tensor weight_ih;
  Tensor weight_hh;
  Tensor bias_ih;
  Tensor bias_hh;

 protected:
  /// Checks the input and each part of the state, or starts that as zeros.
  std::vector<Tensor> prepared(const Tensor& input, std::vector<Tensor> state) const;
};

}  // namespace wick::detail

namespace wick::nn {

struct WICK_API GRUOptions {
  GRUOptions(int64_t input_size, int64_t hidden_size) : input_size_(input_size), hidden_size_(hidden_size) {}

  WICK_ARG(int64_t, input_size);
  WICK_ARG(int64_t, hidden_size);
  WICK_ARG(int64_t, num_layers) = 1;
  WICK_ARG(bool, bias) = true;
  /// Whether sequences are [N, L, features], and not [L, N, features]. The state is the same either way.
  WICK_ARG(bool, batch_first) = false;
  /// The probability of dropout between two layers.
  WICK_ARG(double, dropout) = 0;
  WICK_ARG(bool, bidirectional) = false;
};

/// `GRUOptions` describes most of these.
struct WICK_API LSTMOptions {
  LSTMOptions(int64_t input_size, int64_t hidden_size) : input_size_(input_size), hidden_size_(hidden_size) {}

  WICK_ARG(int64_t, input_size);
  WICK_ARG(int64_t, hidden_size);
  WICK_ARG(int64_t, num_layers) = 1;
  WICK_ARG(bool, bias) = true;
  WICK_ARG(bool, batch_first) = false;
  WICK_ARG(double, dropout) = 0;
  WICK_ARG(bool, bidirectional) = false;
  /// If positive, the features to which each hidden state is projected.
  WICK_ARG(int64_t, proj_size) = 0;
};

/// Long short-term memory (Hochreiter and Schmidhuber, 1997).
class WICK_API LSTMImpl : public detail::RNNImplBase<LSTMImpl, LSTMOptions> {
 public:
  using RNNImplBase::RNNImplBase;

  /// The outputs and the final state. A state is a pair of the hidden state and the cell state.
  std::tuple<Tensor, std::tuple<Tensor, Tensor>> forward(const Tensor& input,
                                                         optional<std::tuple<Tensor, Tensor>> hx = {});
  std::tuple<utils::rnn::PackedSequence, std::tuple<Tensor, Tensor>> forward_with_packed_input(
      const utils::rnn::PackedSequence& packed_input, optional<std::tuple<Tensor, Tensor>> hx = {});
};
WICK_MODULE(LSTM);

/// Gated recurrent units (Cho and others, 2014).
class WICK_API GRUImpl : public detail::RNNImplBase<GRUImpl, GRUOptions> {
 public:
  using RNNImplBase::RNNImplBase;

  /// The outputs and the final state.
  std::tuple<Tensor, Tensor> forward(const Tensor& input, Tensor hx = {});
  std::tuple<utils::rnn::PackedSequence, Tensor> forward_with_packed_input(
      const utils::rnn::PackedSequence& packed_input, Tensor hx = {});
};
WICK_MODULE(GRU);

/// `GRUOptions` describes most of these.
struct WICK_API RNNOptions {
  using nonlinearity_t = std::variant<enumtype::kTanh, enumtype::kReLU>;

  RNNOptions(int64_t input_size, int64_t hidden_size) : input_size_(input_size), hidden_size_(hidden_size) {}

  WICK_ARG(int64_t, input_size);
  WICK_ARG(int64_t, hidden_size);
  WICK_ARG(int64_t, num_layers) = 1;
  WICK_ARG(nonlinearity_t, nonlinearity);
  WICK_ARG(bool, bias) = true;
  WICK_ARG(bool, batch_first) = false;
  WICK_ARG(double, dropout) = 0;
  WICK_ARG(bool, bidirectional) = false;
};

/// Elman's network.
class WICK_API RNNImpl : public detail::RNNImplBase<RNNImpl, RNNOptions> {
 public:
  using RNNImplBase::RNNImplBase;

  std::tuple<Tensor, Tensor> forward(const Tensor& input, Tensor hx = {});
  std::tuple<utils::rnn::PackedSequence, Tensor> forward_with_packed_input(
      const utils::rnn::PackedSequence& packed_input, Tensor hx = {});
};
WICK_MODULE(RNN);

struct WICK_API LSTMCellOptions {
  LSTMCellOptions(int64_t input_size, int64_t hidden_size) : input_size_(input_size), hidden_size_(hidden_size) {}

  WICK_ARG(int64_t, input_size);
  WICK_ARG(int64_t, hidden_size);
  WICK_ARG(bool, bias) = true;
};

using GRUCellOptions = LSTMCellOptions;

struct WICK_API RNNCellOptions {
  using nonlinearity_t = std::variant<enumtype::kTanh, enumtype::kReLU>;

  RNNCellOptions(int64_t input_size, int64_t hidden_size) : input_size_(input_size), hidden_size_(hidden_size) {}

  WICK_ARG(int64_t, input_size);
  WICK_ARG(int64_t, hidden_size);
  WICK_ARG(bool, bias) = true;
  WICK_ARG(nonlinearity_t, nonlinearity);
};

/// One step of an `LSTM`.
class WICK_API LSTMCellImpl : public detail::RNNCellImplBase<LSTMCellImpl, LSTMCellOptions> {
 public:
  using RNNCellImplBase::RNNCellImplBase;

  std::tuple<Tensor, Tensor> forward(const Tensor& input, optional<std::tuple<Tensor, Tensor>> hx = {});
};
WICK_MODULE(LSTMCell);

/// One step of a `GRU`.
class WICK_API GRUCellImpl : public detail::RNNCellImplBase<GRUCellImpl, GRUCellOptions> {
 public:
  using RNNCellImplBase::RNNCellImplBase;

  Tensor forward(const Tensor& input, Tensor hx = {});
};
WICK_MODULE(GRUCell);

/// One step of an `RNN`.
class WICK_API RNNCellImpl : public detail::RNNCellImplBase<RNNCellImpl, RNNCellOptions> {
 public:
  using RNNCellImplBase::RNNCellImplBase;

  Tensor forward(const Tensor& input, Tensor hx = {});
};
WICK_MODULE(RNNCell);

}  // namespace wick::nn

#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Recurrent networks",
            "A sequence is [L, N, features], or [N, L, features] if `batch_first`, and each part of its state `hx` is "
            "[layers * directions, N, features]. Any input and state may lack the batch dimension N. For each layer "
            "and direction in turn, `params` lists weight_ih and weight_hh, then bias_ih and bias_hh if `has_biases`.");

WICK_DOC(
    "Runs an LSTM over a sequence, and returns the last layer's outputs and the final hidden and cell states. If the "
    "hidden state is narrower than the cell state, each cell's parameters end with the projection weight_hr.");
WICK_FUNCTION(lstm, ".input",
              (const Tensor& input, TensorList hx, TensorList params, bool has_biases, int64_t num_layers,
               double dropout, bool train, bool bidirectional, bool batch_first) -> std::tuple<Tensor, Tensor, Tensor>);

WICK_DOC("Runs a GRU over a sequence, and returns the last layer's outputs and the final state.");
WICK_FUNCTION(gru, ".input",
              (const Tensor& input, const Tensor& hx, TensorList params, bool has_biases, int64_t num_layers,
               double dropout, bool train, bool bidirectional, bool batch_first) -> std::tuple<Tensor, Tensor>);

WICK_DOC("One step of an LSTM, for input [N, features]. It returns the next hidden and cell states.");
WICK_FUNCTION(lstm_cell, "",
              (const Tensor& input, TensorList hx, const Tensor& w_ih, const Tensor& w_hh,
               const optional<Tensor>& b_ih = nullopt, const optional<Tensor>& b_hh = nullopt)
                  -> std::tuple<Tensor, Tensor>);

WICK_DOC("One step of a GRU, for input [N, features].");
WICK_FUNCTION(gru_cell, "",
              (const Tensor& input, const Tensor& hx, const Tensor& w_ih, const Tensor& w_hh,
               const optional<Tensor>& b_ih = nullopt, const optional<Tensor>& b_hh = nullopt) -> Tensor);

WICK_DOC(
    "Elman's network, whose next state is the tanh of a linear map of the input and the state. Its arguments are those "
    "of `gru`.");
WICK_FUNCTION(rnn_tanh, ".input",
              (const Tensor& input, const Tensor& hx, TensorList params, bool has_biases, int64_t num_layers,
               double dropout, bool train, bool bidirectional, bool batch_first) -> std::tuple<Tensor, Tensor>);

WICK_DOC("`rnn_tanh` with `relu`.");
WICK_FUNCTION(rnn_relu, ".input",
              (const Tensor& input, const Tensor& hx, TensorList params, bool has_biases, int64_t num_layers,
               double dropout, bool train, bool bidirectional, bool batch_first) -> std::tuple<Tensor, Tensor>);

WICK_DOC("One step of `rnn_tanh`.");
WICK_FUNCTION(rnn_tanh_cell, "",
              (const Tensor& input, const Tensor& hx, const Tensor& w_ih, const Tensor& w_hh,
               const optional<Tensor>& b_ih = nullopt, const optional<Tensor>& b_hh = nullopt) -> Tensor);

WICK_DOC("One step of `rnn_relu`.");
WICK_FUNCTION(rnn_relu_cell, "",
              (const Tensor& input, const Tensor& hx, const Tensor& w_ih, const Tensor& w_hh,
               const optional<Tensor>& b_ih = nullopt, const optional<Tensor>& b_hh = nullopt) -> Tensor);

WICK_DOC(
    "The same for packed sequences: `data` has the steps one after another, and `batch_sizes` how many sequences reach "
    "each.");
WICK_FUNCTION(lstm, ".data",
              (const Tensor& data, const Tensor& batch_sizes, TensorList hx, TensorList params, bool has_biases,
               int64_t num_layers, double dropout, bool train, bool bidirectional)
                  -> std::tuple<Tensor, Tensor, Tensor>);

WICK_DOC("The same for packed sequences.");
WICK_FUNCTION(gru, ".data",
              (const Tensor& data, const Tensor& batch_sizes, const Tensor& hx, TensorList params, bool has_biases,
               int64_t num_layers, double dropout, bool train, bool bidirectional) -> std::tuple<Tensor, Tensor>);

WICK_DOC("The same for packed sequences.");
WICK_FUNCTION(rnn_tanh, ".data",
              (const Tensor& data, const Tensor& batch_sizes, const Tensor& hx, TensorList params, bool has_biases,
               int64_t num_layers, double dropout, bool train, bool bidirectional) -> std::tuple<Tensor, Tensor>);

WICK_DOC("The same for packed sequences.");
WICK_FUNCTION(rnn_relu, ".data",
              (const Tensor& data, const Tensor& batch_sizes, const Tensor& hx, TensorList params, bool has_biases,
               int64_t num_layers, double dropout, bool train, bool bidirectional) -> std::tuple<Tensor, Tensor>);

WICK_DOC("Packs padded sequences [L, N, ...] of falling `lengths`. It gives the data and the batch size of each step.");
WICK_FUNCTION(_pack_padded_sequence, "",
              (const Tensor& input, const Tensor& lengths, bool batch_first) -> std::tuple<Tensor, Tensor>);

WICK_DOC(
    "The reverse of `_pack_padded_sequence`: the padded sequences and their lengths. A `total_length` of 0 or less "
    "means that of the longest.");
WICK_FUNCTION(_pad_packed_sequence, "",
              (const Tensor& data, const Tensor& batch_sizes, bool batch_first, const Scalar& padding_value,
               int64_t total_length) -> std::tuple<Tensor, Tensor>);

}  // namespace wick

namespace wick::ops {

enum class CellKind : int8_t { Tanh, Relu, Gru, Lstm };

/// Takes a state [N, H] through a sequence. `gates` [L, N, G * H] is the part of the G gates that comes from the input,
/// and `weight` [G * H, H] and `bias` give the part that comes from the hidden state. Only an LSTM has a `memory`.
/// The results are the hidden states [L, N, H], the last memory, and if `records` what the backward pass needs of each
/// step. That is the hidden state which it began with, and then an Elman cell's new state; a GRU's three gates and the
/// state's part of the third; or an LSTM's four gates, the memory which it began with, and the tanh of the new one.
WICK_PRIMITIVE(recurrence,
               Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor& gates, const Tensor& hidden, const Tensor& memory,
                                                     const Tensor& weight, const Tensor& bias, CellKind kind,
                                                     bool reverses, bool records)>);

/// The gradients of `gates`, of the state's part of the gates where that differs, which is in a GRU, and of the first
/// hidden state and memory.
WICK_PRIMITIVE(recurrence_backward,
               Op<std::tuple<Tensor, Tensor, Tensor, Tensor>(const Tensor& grad_states, const Tensor& grad_last_memory,
                                                             const Tensor& record, const Tensor& weight, CellKind kind,
                                                             bool reverses)>);

}  // namespace wick::ops

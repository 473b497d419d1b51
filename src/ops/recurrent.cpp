#include <wick/ops/recurrent.h>

#include <wick/core/grad_mode.h>
#include <wick/ops/copy.h>
#include <wick/ops/create.h>
#include <wick/ops/index.h>
#include <wick/ops/matrix.h>
#include <wick/ops/operators.h>
#include <wick/ops/random.h>

#include "src/common/unrolled_recurrence.h"
#include "src/core/arithmetic.h"
#include "src/core/deferral.h"
#include "src/ops/composite.h"
#include "src/ops/define.h"
#include "src/ops/requirements.h"

#include <limits>

namespace wick {
namespace {

/// The hidden state, followed by an LSTM's cell state.
using RecurrentState = std::vector<Tensor>;

/// The parameters of one layer in one direction. The biases and the projection may be undefined.
struct Cell {
  Tensor weight_ih;
  Tensor weight_hh;
  Tensor bias_ih;
  Tensor bias_hh;
  Tensor weight_hr{};
};

using ops::CellKind;

/// Each part of the state must have the sizes `leading`, followed by its features.
void require_state(CellKind kind, TensorList state, IntArrayRef leading, const Tensor& input) {
  require_floating("the input", input.scalar_type());
  require(state.size() == (kind == CellKind::Lstm ? 2U : 1U),
          "hx has {} tensors; pass the hidden state and the cell state", state.size());
  for (const Tensor& part : state) {
    Dims sizes = leading;
    sizes.push_back(part.dim() > 0 ? part.size(-1) : 1);
    require_sizes("the state", part, sizes);
    if (!autocast::is_on()) require_dtype("the state", part, input.scalar_type());
  }
}

void require_weights(CellKind kind, const Cell& cell, const Tensor& input, TensorList state) {
  const int64_t hidden = state.back().size(-1);
  const int64_t rows = checked_mul(gate_count(kind), hidden);
  require_sizes("weight_ih", cell.weight_ih, {rows, input.size(-1)});
  require_sizes("weight_hh", cell.weight_hh, {rows, state[0].size(-1)});
  if (cell.bias_ih.defined()) require_sizes("bias_ih", cell.bias_ih, rows);
  if (cell.bias_hh.defined()) require_sizes("bias_hh", cell.bias_hh, rows);
  if (cell.weight_hr.defined()) {
    require_sizes("weight_hr", cell.weight_hr, {state[0].size(-1), hidden});
  } else {
    require_sizes("the hidden state", state[0], state.back().sizes());
  }
}

/// Takes `state` through the steps of `gates` with one call of the primitive, and returns each hidden state.
Tensor run_fused(CellKind kind, const Tensor& weight, const Tensor& bias, const Tensor& gates, RecurrentState& state,
                 bool reverses) {
  const Tensor memory = state.size() > 1 ? state[1] : Tensor();
  const auto requires_grad = [](const Tensor& operand) { return operand.defined() && operand.requires_grad(); };
  const bool records =
      GradMode::is_enabled() && std::ranges::any_of(TensorList{gates, state[0], memory, weight, bias}, requires_grad);
  const auto [states, last_memory, record] =
      ops::recurrence(gates, state[0], memory, weight, bias, kind, reverses, records);
  if (memory.defined()) state[1] = last_memory;
  return states;
}

/// The same for an LSTM with a projection. A step sees the one before it only through `weight_hh` times `weight_hr`, so
/// a plain LSTM runs with that product as its weight, and all its hidden states are projected at once.
Tensor run_folded(const Cell& cell, const Tensor& gates, RecurrentState& state, bool reverses) {
  // The first hidden state is already projected, so its part goes into the first gates.
  const Tensor primed = gates.clone();
  primed[reverses ? -1 : 0].add_(linear(state[0], cell.weight_hh));
  state[0] = zeros_like(state[1]);
  const Tensor weight = matmul(cell.weight_hh, cell.weight_hr);
  return linear(run_fused(CellKind::Lstm, weight, cell.bias_hh, primed, state, reverses), cell.weight_hr);
}

/// Whether the larger products of `run_folded` take a GPU less time than the launches of unrolled steps.
bool gains_by_folding(const Cell& cell, const Tensor& gates) {
  // About 50 microseconds in float32, which is what a dozen launches take.
  constexpr int64_t kMostMultiplyAdds = int64_t{1} << 30;
  // With fewer samples, a product takes the time of reading its weight.
  constexpr int64_t kLeastSamples = 16;
  const int64_t rows = std::max(gates.size(1), kLeastSamples) + (cell.weight_hr.size(0) / gates.size(0));
  return gates.size(2) * cell.weight_hr.size(1) <= kMostMultiplyAdds / rows;
}

/// Takes `state`, whose parts are [N, ...], through the steps of `gates`, and returns each hidden state.
Tensor run_steps(CellKind kind, const Cell& cell, const Tensor& gates, RecurrentState& state, bool reverses) {
  const bool projects = cell.weight_hr.defined();
  Tensor states;
  if (!projects && (gates.is_cuda() || !autocast::is_on())) {
    states = run_fused(kind, cell.weight_hh, cell.bias_hh, gates, state, reverses);
  } else if (gates.is_cuda() && gains_by_folding(cell, gates)) {
    states = run_folded(cell, gates, state, reverses);
  } else {
    const Recurrence unrolled{kind,           reverses,     state[0],      state.size() > 1 ? state[1] : Tensor(),
                              cell.weight_hh, cell.bias_hh, cell.weight_hr};
    std::tie(states, state.back(), std::ignore) = unrolled_recurrence(unrolled, gates, false);
  }
  state[0] = states[reverses ? 0 : -1];
  return states;
}

/// The same for packed sequences. The steps that have one batch size run together, and the sequences that are too short
/// for them keep their state.
Tensor run_packed_steps(CellKind kind, const Cell& cell, const Tensor& gates, IntArrayRef batch_sizes,
                        RecurrentState& state, bool reverses) {
  std::vector<int64_t> batches;
  std::vector<int64_t> lengths;
  std::vector<int64_t> rows;
  for (const int64_t batch : batch_sizes) {
    if (batches.empty() || batches.back() != batch) {
      batches.push_back(batch);
      lengths.push_back(0);
      rows.push_back(0);
    }
    ++lengths.back();
    rows.back() = checked_add(rows.back(), batch);
  }
  std::vector<Tensor> runs = gates.split_with_sizes(rows);
  for (size_t i = 0; i < runs.size(); ++i) {
    const size_t run = reverses ? runs.size() - 1 - i : i;
    const int64_t batch = batches[run];
    RecurrentState active;
    for (const Tensor& part : state) active.push_back(part.narrow(0, 0, batch));
    runs[run] = run_steps(kind, cell, runs[run].unflatten(0, {lengths[run], batch}), active, reverses).flatten(0, 1);
    for (size_t part = 0; part < state.size(); ++part)
      state[part] = batch == state[part].size(0) ? active[part] : cat({active[part], state[part].slice(0, batch)});
  }
  return cat(runs);
}

/// The same in one run, with the sequences padded. Each starts at the first step, so in reverse each is flipped within
/// its own length.
Tensor run_padded_steps(CellKind kind, const Cell& cell, const Tensor& gates, IntArrayRef batch_sizes,
                        RecurrentState& state, bool reverses) {
  const int64_t steps = std::ssize(batch_sizes);
  const int64_t samples = batch_sizes[0];
  std::vector<int64_t> last_steps(samples);
  for (int64_t step = 0; step < steps; ++step) std::fill_n(last_steps.begin(), batch_sizes[step], step);
  // The padded row of each packed one, and then that of each sequence's last step.
  std::vector<int64_t> rows;
  for (int64_t step = 0; step < steps; ++step) {
    for (int64_t sample = 0; sample < batch_sizes[step]; ++sample)
      rows.push_back(((reverses ? last_steps[sample] - step : step) * samples) + sample);
  }
  const int64_t packed_count = std::ssize(rows);
  for (int64_t sample = 0; sample < samples; ++sample) rows.push_back((last_steps[sample] * samples) + sample);
  const Tensor index = tensor(rows).to(gates.device(), /*non_blocking=*/true);

  // Saturated gates pass no gradient and keep the hidden state finite. With its forget gate open, an LSTM keeps its
  // memory through the padding.
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Tensor padded = gates.new_full({steps * samples, gates.size(1)}, -kInfinity);
  if (kind == CellKind::Lstm) padded.narrow(1, state[1].size(1), state[1].size(1)).fill_(kInfinity);
  padded.index_copy_(0, index.narrow(0, 0, packed_count), gates);
  const Tensor states = run_steps(kind, cell, padded.unflatten(0, {steps, samples}), state, /*reverses=*/false);
  const std::vector<Tensor> chosen =
      states.flatten(0, 1).index_select(0, index).split_with_sizes({packed_count, samples});
  state[0] = chosen[1];
  // A view from a split could not be changed in place.
  return chosen[0].clone();
}

/// Whether packed sequences are better padded. On a GPU each run of steps costs more launches than several steps do,
/// so they are unless the padding would take most of the memory.
bool gains_by_padding(const Tensor& gates, IntArrayRef batch_sizes) {
  constexpr int64_t kMostGrowth = 4;
  return gates.is_cuda() && batch_sizes.front() > batch_sizes.back() &&
         batch_sizes.front() <= kMostGrowth * gates.size(0) / std::ssize(batch_sizes);
}

/// Takes `state` through a sequence [L, ...], or through packed ones if there are `batch_sizes`, and returns each
/// hidden state.
Tensor run_direction(CellKind kind, const Cell& cell, const Tensor& sequence, IntArrayRef batch_sizes,
                     RecurrentState& state, bool reverses) {
  require_weights(kind, cell, sequence, state);
  // What does not depend on the state is one large product.
  const Tensor gates = linear(sequence, cell.weight_ih, cell.bias_ih);
  if (gates.is_cuda()) {
    // Autocast has chosen the dtype of the gates, and on a GPU the state follows it.
    for (Tensor& part : state) part = part.to(gates.scalar_type());
  }
  if (!batch_sizes.empty()) {
    const auto run = gains_by_padding(gates, batch_sizes) ? run_padded_steps : run_packed_steps;
    return run(kind, cell, gates, batch_sizes, state, reverses);
  }
  if (gates.dim() == 3) return run_steps(kind, cell, gates, state, reverses);
  for (Tensor& part : state) part = part.unsqueeze(0);
  const Tensor states = run_steps(kind, cell, gates.unsqueeze(1), state, reverses);
  for (Tensor& part : state) part = part.squeeze(0);
  return states.squeeze(1);
}

RecurrentState run_cell(CellKind kind, const Cell& cell, const Tensor& input, TensorList state) {
  require(input.dim() == 1 || input.dim() == 2, "the input has sizes {}; pass [N, features] or [features]",
          input.sizes());
  require_state(kind, state, input.sizes().slice(0, input.sizes().size() - 1), input);
  RecurrentState next = state.vec();
  run_direction(kind, cell, input.unsqueeze(0), {}, next, /*reverses=*/false);
  // The results are no views, so that `detach_` works on them.
  for (Tensor& part : next) part = part.clone();
  return next;
}

struct Network {
  TensorList params;
  bool has_biases;
  int64_t layers;
  double dropout;
  bool train;
  bool bidirectional;
  bool batch_first = false;

  int64_t cell_count() const { return checked_mul(layers, bidirectional ? 2 : 1); }

  std::vector<Cell> cells(bool projects) const {
    const int64_t each = 2 + (has_biases ? 2 : 0) + (projects ? 1 : 0);
    require(std::ssize(params) == checked_mul(cell_count(), each),
            "params has {} tensors; pass {} for each of the {} layers and directions", params.size(), each,
            cell_count());
    std::vector<Cell> all;
    for (const Tensor* next = params.begin(); next != params.end(); next += each) {
      all.push_back({next[0], next[1], has_biases ? next[2] : Tensor(), has_biases ? next[3] : Tensor(),
                     projects ? next[each - 1] : Tensor()});
    }
    return all;
  }
};

/// Returns the outputs of the last layer, followed by each part of the final state.
std::vector<Tensor> run_network(CellKind kind, const Network& network, const Tensor& input, TensorList state,
                                IntArrayRef batch_sizes = {}) {
  const bool swaps = network.batch_first && input.dim() == 3;
  require((input.dim() == 2 || input.dim() == 3) && input.size(swaps ? 1 : 0) > 0,
          "the input has sizes {}; pass {} or [L, F] with L at least 1", input.sizes(),
          network.batch_first ? "[N, L, F]" : "[L, N, F]");
  require(network.layers > 0, "num_layers is {}; use 1 or more", network.layers);
  Tensor sequence = swaps ? input.transpose(0, 1) : input;
  Dims leading = sequence.sizes().slice(0, sequence.sizes().size() - 1);
  leading[0] = network.cell_count();
  if (!batch_sizes.empty()) leading.push_back(batch_sizes[0]);
  require_state(kind, state, leading, input);
  const std::vector<Cell> cells = network.cells(/*projects=*/state[0].size(-1) != state.back().size(-1));

  std::vector<std::vector<Tensor>> finals(state.size());
  std::vector<Tensor> directions;
  for (int64_t cell = 0; cell < std::ssize(cells); ++cell) {
    RecurrentState own;
    for (const Tensor& part : state) own.push_back(part[cell]);
    directions.push_back(
        run_direction(kind, cells[cell], sequence, batch_sizes, own, /*reverses=*/!directions.empty()));
    for (size_t part = 0; part < state.size(); ++part) finals[part].push_back(own[part]);
    if (network.bidirectional && directions.size() == 1) continue;
    sequence = network.bidirectional ? cat(directions, -1) : directions[0];
    directions.clear();
    if (cell + 1 < std::ssize(cells)) sequence = dropout(sequence, network.dropout, network.train);
  }

  std::vector<Tensor> results{swaps ? sequence.transpose(0, 1) : sequence};
  for (const std::vector<Tensor>& part : finals) results.push_back(stack(part));
  return results;
}

std::vector<Tensor> run_packed(CellKind kind, const Network& network, const Tensor& data, const Tensor& batch_sizes,
                               TensorList state) {
  require_rank("the packed data", data, 2, 2);
  const deferral::ReaderName name("packed sequences");
  const Tensor dense = batch_sizes.to(kCPU, kLong).contiguous();
  const IntArrayRef counts(dense.const_data_ptr<int64_t>(), static_cast<size_t>(dense.numel()));
  require(!counts.empty() && std::ranges::is_sorted(counts, std::greater()),
          "batch_sizes {} must have some steps, and must not rise", counts);
  int64_t rows = 0;
  for (const int64_t count : counts) rows = checked_add(rows, count);
  require(counts.back() >= 0 && rows == data.size(0),
          "batch_sizes {} do not count the {} rows of the packed data; pass those that were packed with it", counts,
          data.size(0));
  return run_network(kind, network, data, state, counts);
}

std::tuple<Tensor, Tensor> first_two(const std::vector<Tensor>& results) { return {results[0], results[1]}; }

}  // namespace

WICK_COMPOSITE(lstm, (const Tensor& input, TensorList hx, TensorList params, bool has_biases, int64_t num_layers,
                      double dropout, bool train, bool bidirectional, bool batch_first)
                         -> std::tuple<Tensor, Tensor, Tensor>) {
  const std::vector<Tensor> results = run_network(
      CellKind::Lstm, {params, has_biases, num_layers, dropout, train, bidirectional, batch_first}, input, hx);
  return {results[0], results[1], results[2]};
}

WICK_COMPOSITE(gru, (const Tensor& input, const Tensor& hx, TensorList params, bool has_biases, int64_t num_layers,
                     double dropout, bool train, bool bidirectional, bool batch_first) -> std::tuple<Tensor, Tensor>) {
  return first_two(run_network(
      CellKind::Gru, {params, has_biases, num_layers, dropout, train, bidirectional, batch_first}, input, hx));
}

WICK_COMPOSITE(lstm_cell, (const Tensor& input, TensorList hx, const Tensor& w_ih, const Tensor& w_hh,
                           const optional<Tensor>& b_ih, const optional<Tensor>& b_hh) -> std::tuple<Tensor, Tensor>) {
  const RecurrentState next = run_cell(CellKind::Lstm, {w_ih, w_hh, or_undefined(b_ih), or_undefined(b_hh)}, input, hx);
  return {next[0], next[1]};
}

WICK_COMPOSITE(gru_cell, (const Tensor& input, const Tensor& hx, const Tensor& w_ih, const Tensor& w_hh,
                          const optional<Tensor>& b_ih, const optional<Tensor>& b_hh) -> Tensor) {
  return run_cell(CellKind::Gru, {w_ih, w_hh, or_undefined(b_ih), or_undefined(b_hh)}, input, hx)[0];
}

WICK_COMPOSITE(rnn_tanh,
               (const Tensor& input, const Tensor& hx, TensorList params, bool has_biases, int64_t num_layers,
                double dropout, bool train, bool bidirectional, bool batch_first) -> std::tuple<Tensor, Tensor>) {
  return first_two(run_network(
      CellKind::Tanh, {params, has_biases, num_layers, dropout, train, bidirectional, batch_first}, input, hx));
}

WICK_COMPOSITE(rnn_relu,
               (const Tensor& input, const Tensor& hx, TensorList params, bool has_biases, int64_t num_layers,
                double dropout, bool train, bool bidirectional, bool batch_first) -> std::tuple<Tensor, Tensor>) {
  return first_two(run_network(
      CellKind::Relu, {params, has_biases, num_layers, dropout, train, bidirectional, batch_first}, input, hx));
}

WICK_COMPOSITE(rnn_tanh_cell, (const Tensor& input, const Tensor& hx, const Tensor& w_ih, const Tensor& w_hh,
                               const optional<Tensor>& b_ih, const optional<Tensor>& b_hh) -> Tensor) {
  return run_cell(CellKind::Tanh, {w_ih, w_hh, or_undefined(b_ih), or_undefined(b_hh)}, input, hx)[0];
}

WICK_COMPOSITE(rnn_relu_cell, (const Tensor& input, const Tensor& hx, const Tensor& w_ih, const Tensor& w_hh,
                               const optional<Tensor>& b_ih, const optional<Tensor>& b_hh) -> Tensor) {
  return run_cell(CellKind::Relu, {w_ih, w_hh, or_undefined(b_ih), or_undefined(b_hh)}, input, hx)[0];
}

WICK_COMPOSITE(lstm, (const Tensor& data, const Tensor& batch_sizes, TensorList hx, TensorList params, bool has_biases,
                      int64_t num_layers, double dropout, bool train, bool bidirectional)
                         -> std::tuple<Tensor, Tensor, Tensor>) {
  const std::vector<Tensor> results = run_packed(
      CellKind::Lstm, {params, has_biases, num_layers, dropout, train, bidirectional}, data, batch_sizes, hx);
  return {results[0], results[1], results[2]};
}

WICK_COMPOSITE(gru,
               (const Tensor& data, const Tensor& batch_sizes, const Tensor& hx, TensorList params, bool has_biases,
                int64_t num_layers, double dropout, bool train, bool bidirectional) -> std::tuple<Tensor, Tensor>) {
  return first_two(run_packed(CellKind::Gru, {params, has_biases, num_layers, dropout, train, bidirectional}, data,
                              batch_sizes, hx));
}

WICK_COMPOSITE(rnn_tanh,
               (const Tensor& data, const Tensor& batch_sizes, const Tensor& hx, TensorList params, bool has_biases,
                int64_t num_layers, double dropout, bool train, bool bidirectional) -> std::tuple<Tensor, Tensor>) {
  return first_two(run_packed(CellKind::Tanh, {params, has_biases, num_layers, dropout, train, bidirectional}, data,
                              batch_sizes, hx));
}

WICK_COMPOSITE(rnn_relu,
               (const Tensor& data, const Tensor& batch_sizes, const Tensor& hx, TensorList params, bool has_biases,
                int64_t num_layers, double dropout, bool train, bool bidirectional) -> std::tuple<Tensor, Tensor>) {
  return first_two(run_packed(CellKind::Relu, {params, has_biases, num_layers, dropout, train, bidirectional}, data,
                              batch_sizes, hx));
}

}  // namespace wick

// cuDNN has no single operation for attention with masks, dropout or a backward pass. It recognises the formulas when
// they are spelled out in small operations, but only in the order and with the dtypes that they have here.

#include "kernels/cuda/cudnn/attention_problem.h"

#include <algorithm>
#include <map>
#include <utility>

namespace wick::gpu {
namespace {

using Id = AttentionProblem::Id;
using enum AttentionProblem::Id;

TensorSpec transposed_matrices(TensorSpec spec) {
  std::swap(spec.sizes[2], spec.sizes[3]);
  std::swap(spec.strides[2], spec.strides[3]);
  return spec;
}

class AttentionGraph {
 public:
  AttentionGraph(const AttentionProblem& problem, OperationGraph& graph) : problem_(problem), graph_(graph) {}

  void add_forward() {
    const Value scores = without_future(scores_of(as_given(kQuery), transposed(kKey)));
    const Value top = graph_.reduce(CUDNN_REDUCE_TENSOR_MAX, scores, per_query());
    const Value powers = apply(CUDNN_POINTWISE_EXP, {apply(CUDNN_POINTWISE_SUB, {scores, top})});
    const Value sum = graph_.reduce(CUDNN_REDUCE_TENSOR_ADD, powers, per_query());
    graph_.pointwise(CUDNN_POINTWISE_ADD, {top, apply(CUDNN_POINTWISE_LOG, {sum})}, as_given(kLogSumExp));

    // The last step before a product rounds to that product's dtype.
    Value weights = apply(CUDNN_POINTWISE_DIV, {powers, sum}, has_dropout() ? kFloat : problem_.dtype);
    if (has_dropout()) weights = dropped(weights, draw_kept(), problem_.dtype);
    graph_.matmul(weights, as_given(kValue), {.rows = queries(), .depth = keys()}, as_given(kResult));
  }

  void add_backward() {
    const Value kept = has_dropout() ? draw_kept() : Value();
    const Value grad = as_given(kGradResult);
    const Value query = as_given(kQuery);
    const Value key = transposed(kKey);

    // For each query, the sum of its weights times their gradients. It is the same as that over the result's row.
    const Value products =
        graph_.pointwise(CUDNN_POINTWISE_MUL, {grad, as_given(kResult)}, dense(grad.spec.sizes, kFloat));
    const Value row_sums = graph_.pointwise(
        CUDNN_POINTWISE_MUL, {graph_.reduce(CUDNN_REDUCE_TENSOR_ADD, products, per_query()), number(kKeepProbability)},
        as_given(kRowSums));

    const Value logarithms = apply(CUDNN_POINTWISE_SUB, {scores_of(query, key), as_given(kLogSumExp)});
    const Value weights = apply(CUDNN_POINTWISE_EXP, {without_future(logarithms)});
    sum_over_queries(has_dropout() ? dropped(weights, kept, kFloat) : weights, grad, kGradValue);

    Value of_scores = graph_.matmul(grad, transposed(kValue), {.rows = queries(), .columns = keys()}, per_weight());
    if (has_dropout()) of_scores = times(of_scores, kept);
    of_scores = times(apply(CUDNN_POINTWISE_SUB, {of_scores, row_sums}), weights);
    if (has_dropout()) of_scores = times(of_scores, number(kDropoutScale));
    of_scores = times(of_scores, number(kScale));
    sum_over_queries(of_scores, query, kGradKey);

    // Unless the order is fixed, blocks of keys add their shares to the query's gradient with atomics, which need
    // float32.
    const Id of_query = problem_.is_deterministic ? kGradQuery : kWideGradQuery;
    const Value key_rows = graph_.reshape(key, graph_.intermediate(problem_.spec(kKey)));
    const Value sums = graph_.matmul(of_scores, key_rows, {.rows = queries(), .depth = keys()}, as_given(of_query));
    if (of_query != kGradQuery) graph_.pointwise(CUDNN_POINTWISE_IDENTITY, {sums}, as_given(kGradQuery));
  }

  std::vector<Id> used() const {
    std::vector<Id> ids;
    ids.reserve(used_.size());
    for (const auto& [id, value] : used_) ids.push_back(id);
    return ids;
  }

 private:
  using Value = OperationGraph::Value;

  /// The scaled products with their bias, and -infinity in the padding.
  Value scores_of(const Value& query, const Value& transposed_key) {
    Value scores = graph_.matmul(query, transposed_key, {.rows = queries(), .columns = keys()}, per_weight());
    scores = times(scores, number(kScale));
    if (problem_.bias_dtype != ScalarType::Undefined) scores = apply(CUDNN_POINTWISE_ADD, {scores, as_given(kBias)});
    if (!problem_.has_lengths) return scores;
    const Value is_query = test(CUDNN_POINTWISE_CMP_LT, graph_.indices(scores, 2, per_weight(kInt), kInt), queries());
    const Value is_key = test(CUDNN_POINTWISE_CMP_LT, graph_.indices(scores, 3, per_weight(kInt), kInt), keys());
    return apply(CUDNN_POINTWISE_BINARY_SELECT,
                 {scores, number(kPaddingScore), test(CUDNN_POINTWISE_LOGICAL_AND, is_query, is_key)});
  }

  Value without_future(const Value& scores) {
    if (!problem_.causal) return scores;
    const Value row = graph_.indices(scores, 2, per_weight(kInt), kFloat);
    const Value column = graph_.indices(scores, 3, per_weight(kInt), kFloat);
    return apply(CUDNN_POINTWISE_BINARY_SELECT,
                 {scores, number(kFutureScore), test(CUDNN_POINTWISE_CMP_GE, row, column)});
  }

  bool has_dropout() const { return problem_.dropout > 0; }
  Value draw_kept() { return graph_.bernoulli(1 - problem_.dropout, as_given(kSeed), as_given(kOffset), per_weight()); }
  Value dropped(const Value& weights, const Value& kept, ScalarType dtype) {
    return apply(CUDNN_POINTWISE_MUL, {times(weights, kept), number(kDropoutScale)}, dtype);
  }

  /// Writes the product of the transposed `per_pair` [B, H, L, S] and `rows` [B, H, L, E], summed over each group of
  /// heads that share a key or a value.
  void sum_over_queries(const Value& per_pair, const Value& rows, Id gradient) {
    TensorSpec by_key = transposed_matrices(per_pair.spec);
    by_key.dtype = problem_.dtype;
    const Value factor = graph_.reshape(per_pair, graph_.intermediate(by_key));
    const Value result = as_given(gradient);
    Dims sizes = result.spec.sizes;
    sizes[1] = rows.spec.sizes[1];
    const bool is_grouped = sizes[1] != result.spec.sizes[1];
    const Value of_each_head = graph_.matmul(factor, rows, {.rows = keys(), .depth = queries()},
                                             is_grouped ? dense(sizes, problem_.dtype) : result);
    if (is_grouped) graph_.reduce(CUDNN_REDUCE_TENSOR_ADD, of_each_head, result);
  }

  /// The result has the first operand's sizes.
  Value apply(cudnnPointwiseMode_t mode, std::initializer_list<Value> operands, ScalarType dtype = kFloat) {
    return graph_.pointwise(mode, operands, dense(operands.begin()->spec.sizes, dtype));
  }
  Value times(const Value& a, const Value& b) { return apply(CUDNN_POINTWISE_MUL, {a, b}); }
  Value test(cudnnPointwiseMode_t mode, const Value& a, const Value& b) {
    return graph_.pointwise(mode, {a, b}, per_weight(kBool), kBool);
  }

  Value dense(IntArrayRef sizes, ScalarType dtype) { return graph_.intermediate(TensorSpec::dense(sizes, dtype)); }
  Value per_query() { return graph_.intermediate(problem_.spec(kLogSumExp)); }
  Value per_weight(ScalarType dtype = kFloat) {
    const auto [samples, heads, rows, features] = problem_.operands[kQuery].sizes;
    return dense({samples, heads, rows, problem_.operands[kKey].sizes[2]}, dtype);
  }

  Value as_given(Id id) {
    return once(id, [&] { return graph_.tensor(id, problem_.spec(id)); });
  }
  Value transposed(Id id) {
    return once(id, [&] { return graph_.tensor(id, transposed_matrices(problem_.spec(id))); });
  }
  Value number(Id id) {
    return once(id, [&] { return graph_.number(id); });
  }
  Value queries() { return problem_.has_lengths ? as_given(kQueryLengths) : Value(); }
  Value keys() { return problem_.has_lengths ? as_given(kKeyLengths) : Value(); }

  template <class Describe>
  Value once(Id id, const Describe& describe) {
    const auto [position, is_new] = used_.try_emplace(id);
    if (is_new) position->second = describe();
    return position->second;
  }

  const AttentionProblem& problem_;
  OperationGraph& graph_;
  std::map<Id, Value> used_;
};

TensorSpec spec_of(const AttentionProblem::Layout& layout, ScalarType dtype) {
  return {IntArrayRef(layout.sizes), IntArrayRef(layout.strides), dtype};
}

/// Dense rows of `features` elements, with the heads inside the rows if that is how `operand` has them.
TensorSpec in_order_of(const AttentionProblem::Layout& operand, int64_t features, ScalarType dtype) {
  std::array<int, 3> order{2, 1, 0};
  std::ranges::stable_sort(order, {}, [&operand](int dim) { return operand.strides[dim]; });
  TensorSpec spec = spec_of(operand, dtype);
  int64_t stride = spec.sizes[3] = features;
  for (const int dim : order) spec.strides[dim] = std::exchange(stride, stride * spec.sizes[dim]);
  return spec;
}

}  // namespace

TensorSpec AttentionProblem::spec(Id id) const {
  const auto [samples, heads, rows, features] = operands[kQuery].sizes;
  switch (id) {
    case kQuery:
    case kKey:
    case kValue:
      return spec_of(operands[id], dtype);
    case kResult:
    case kGradResult:
      return in_order_of(operands[kQuery], operands[kValue].sizes[3], dtype);
    case kGradQuery:
    case kGradKey:
    case kGradValue:
      return in_order_of(operands[id - kGradQuery], operands[id - kGradQuery].sizes[3], dtype);
    case kBias:
      return spec_of(bias, bias_dtype);
    case kLogSumExp:
    case kRowSums:
      return TensorSpec::dense({samples, heads, rows, 1}, kFloat);
    case kWideGradQuery:
      return TensorSpec::dense({samples, heads, rows, features}, kFloat);
    case kQueryLengths:
    case kKeyLengths:
      return TensorSpec::dense({samples, 1, 1, 1}, kInt);
    default:
      return TensorSpec::dense({1, 1, 1, 1}, kLong);
  }
}

std::vector<Id> AttentionProblem::describe(OperationGraph& graph) const {
  AttentionGraph builder(*this, graph);
  if (pass == Pass::Forward) {
    builder.add_forward();
  } else {
    builder.add_backward();
  }
  return builder.used();
}

AttentionProblem AttentionProblem::family() const {
  AttentionProblem general = *this;
  for (Layout& operand : general.operands) operand = {{0, operand.sizes[1], 0, operand.sizes[3]}, {}};
  // Along which dimensions the bias is broadcast may decide the kernel.
  general.bias = {{bias.sizes[0] > 1, bias.sizes[1] > 1, bias.strides[2] > 0, 0}, {}};
  return general;
}

}  // namespace wick::gpu

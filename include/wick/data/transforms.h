#pragma once

#include <wick/data/example.h>

#include <functional>
#include <tuple>

namespace wick::detail {

/// A mean and a standard deviation for each channel, shaped to broadcast over images [C, H, W].
struct WICK_API ChannelStatistics {
  ChannelStatistics(ArrayRef<double> means, ArrayRef<double> deviations);

  Tensor normalize(const Tensor& image) const;

  Tensor mean;
  Tensor stddev;
};

WICK_API data::Example<> stack_examples(const std::vector<data::Example<>>& examples);
WICK_API data::TensorExample stack_examples(const std::vector<data::TensorExample>& examples);

template <class T>
inline constexpr bool kIsTensorTuple = false;
template <std::same_as<Tensor>... Others>
inline constexpr bool kIsTensorTuple<std::tuple<Tensor, Others...>> = true;
template <>
inline constexpr bool kIsTensorTuple<std::pair<Tensor, Tensor>> = true;

/// The data of an example for a model of several inputs.
template <class T>
concept TensorTuple = kIsTensorTuple<T>;

template <size_t kPosition, class Data, class Target>
Tensor data_member(const data::Example<Data, Target>& example) {
  return std::get<kPosition>(example.data);
}

/// Stacks each member of the tuple, and the targets if there are any.
template <TensorTuple Data, class Target>
  requires(std::is_same_v<Target, Tensor> || std::is_void_v<Target>)
data::Example<Data, Target> stack_examples(const std::vector<data::Example<Data, Target>>& examples) {
  const auto stacked = [&examples](const auto& pick) {
    std::vector<data::TensorExample> picked;
    picked.reserve(examples.size());
    for (const auto& example : examples) picked.emplace_back(pick(example));
    return stack_examples(picked).data;
  };
  data::Example<Data, Target> batch;
  batch.data = [&]<size_t... kPositions>(std::index_sequence<kPositions...>) {
    return Data(stacked(data_member<kPositions, Data, Target>)...);
  }(std::make_index_sequence<std::tuple_size_v<Data>>());
  if constexpr (!std::is_void_v<Target>) batch.target = stacked([](const auto& example) { return example.target; });
  return batch;
}

}  // namespace wick::detail

namespace wick::data::transforms {

/// Turns one batch into another.
template <class InputBatch, class OutputBatch>
class BatchTransform {
 public:
  using InputBatchType = InputBatch;
  using OutputBatchType = OutputBatch;

  virtual ~BatchTransform() = default;

  virtual OutputBatch apply_batch(InputBatch batch) = 0;
};

/// Turns each example of a batch into another.
template <class Input, class Output>
class Transform : public BatchTransform<std::vector<Input>, std::vector<Output>> {
 public:
  using InputType = Input;
  using OutputType = Output;

  virtual Output apply(Input example) = 0;

  std::vector<Output> apply_batch(std::vector<Input> batch) override {
    std::vector<Output> results;
    results.reserve(batch.size());
    for (auto&& example : batch) results.push_back(apply(std::move(example)));
    return results;
  }
};

/// Changes each example's `data`, and leaves its `target`.
template <class Target = Tensor>
class TensorTransform : public Transform<Example<Tensor, Target>, Example<Tensor, Target>> {
 public:
  using E = Example<Tensor, Target>;

  virtual Tensor operator()(Tensor input) = 0;

  E apply(E example) override {
    example.data = (*this)(std::move(example.data));
    return example;
  }
};

/// A function as a `BatchTransform`.
template <class Input, class Output = Input>
class BatchLambda : public BatchTransform<Input, Output> {
 public:
  using FunctionType = std::function<Output(Input)>;

  explicit BatchLambda(FunctionType function) : function_(std::move(function)) {}

  Output apply_batch(Input batch) override { return function_(std::move(batch)); }

 private:
  FunctionType function_;
};

/// A function as a `Transform`.
template <class Input, class Output = Input>
class Lambda : public Transform<Input, Output> {
 public:
  using FunctionType = std::function<Output(Input)>;

  explicit Lambda(FunctionType function) : function_(std::move(function)) {}

  Output apply(Input example) override { return function_(std::move(example)); }

 private:
  FunctionType function_;
};

/// A function as a `TensorTransform`.
template <class Target = Tensor>
class TensorLambda : public TensorTransform<Target> {
 public:
  using FunctionType = std::function<Tensor(Tensor)>;

  explicit TensorLambda(FunctionType function) : function_(std::move(function)) {}

  Tensor operator()(Tensor input) override { return function_(std::move(input)); }

 private:
  FunctionType function_;
};

/// (image - mean) / stddev, with one value of each for all channels or one for every channel.
template <class Target = Tensor>
struct Normalize : TensorTransform<Target>, detail::ChannelStatistics {
  Normalize(ArrayRef<double> means, ArrayRef<double> deviations) : ChannelStatistics(means, deviations) {}

  Tensor operator()(Tensor input) override { return normalize(input); }
};

/// Merges the examples of a batch into one value: as a base class, and from a function.
template <class T, class Batch = std::vector<T>>
using Collation = BatchTransform<Batch, T>;
template <class T, class Batch = std::vector<T>>
using Collate = BatchLambda<Batch, T>;

/// Merges the examples of a batch into one whose tensors have a new first dimension.
template <class T = Example<>>
struct Stack : Collation<T> {
  T apply_batch(std::vector<T> examples) override { return detail::stack_examples(examples); }
};

}  // namespace wick::data::transforms

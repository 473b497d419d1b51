#pragma once

#include <wick/core/ivalue.h>
#include <wick/data/example.h>

namespace wick::data {
namespace datasets {

template <class Source, class Transform>
class MapDataset;

/// A source of whole batches. `Self` is the class that derives from it.
template <class Self, class Batch = std::vector<Example<>>, class BatchRequest = ArrayRef<size_t>>
class BatchDataset {
 public:
  using SelfType = Self;
  using BatchType = Batch;
  using BatchRequestType = BatchRequest;
  /// Whether it ends its own epochs, by giving no batch.
  static constexpr bool is_stateful =
      detail::kIsInstanceOf<Batch, std::optional>;  // NOLINT(readability-identifier-naming): LibTorch's name

  virtual ~BatchDataset() = default;

  virtual Batch get_batch(BatchRequest request) = 0;
  /// The number of examples, if it is known.
  virtual optional<size_t> size() const = 0;

  /// A dataset whose batches are those of this one after `transform`.
  template <class Transform>
  MapDataset<Self, Transform> map(Transform transform) const& {
    return {static_cast<const Self&>(*this), std::move(transform)};
  }
  template <class Transform>
  MapDataset<Self, Transform> map(Transform transform) && {
    return {static_cast<Self&&>(*this), std::move(transform)};
  }
};

/// A source of single examples, whose batches are vectors of them.
template <class Self, class SingleExample = Example<>>
class Dataset : public BatchDataset<Self, std::vector<SingleExample>> {
 public:
  using ExampleType = SingleExample;

  virtual ExampleType get(size_t index) = 0;

  std::vector<ExampleType> get_batch(ArrayRef<size_t> indices) override {
    std::vector<ExampleType> examples;
    examples.reserve(indices.size());
    for (const size_t index : indices) examples.push_back(get(index));
    return examples;
  }
};

template <class Source, class Transform>
using MappedBatch = std::conditional_t<Source::is_stateful, optional<typename Transform::OutputBatchType>,
                                       typename Transform::OutputBatchType>;

/// What `map` returns.
template <class Source, class Transform>
class MapDataset : public BatchDataset<MapDataset<Source, Transform>, MappedBatch<Source, Transform>,
                                       typename Source::BatchRequestType> {
 public:
  using DatasetType = Source;
  using TransformType = Transform;
  using OutputBatchType = MappedBatch<Source, Transform>;

  MapDataset(Source source, Transform transform) : source_(std::move(source)), transform_(std::move(transform)) {}

  OutputBatchType get_batch(typename Source::BatchRequestType request) override {
    auto batch = source_.get_batch(std::move(request));
    if constexpr (Source::is_stateful) {
      return batch ? OutputBatchType(transform_.apply_batch(std::move(*batch))) : nullopt;
    } else {
      return transform_.apply_batch(std::move(batch));
    }
  }
  void reset() { source_.reset(); }
  optional<size_t> size() const override { return source_.size(); }

  const Source& dataset() const noexcept { return source_; }
  const Transform& transform() const noexcept { return transform_; }

 private:
  Source source_;
  Transform transform_;
};

/// `source.map(transform)`.
template <class Source, class Transform>
MapDataset<Source, Transform> map(Source source, Transform transform) {
  return {std::move(source), std::move(transform)};
}

/// The slices of a tensor along its first dimension.
struct WICK_API TensorDataset : Dataset<TensorDataset, TensorExample> {
  explicit TensorDataset(Tensor examples);
  /// Stacks tensors of equal sizes.
  explicit TensorDataset(const std::vector<Tensor>& examples);

  TensorExample get(size_t index) override;
  optional<size_t> size() const override;

  Tensor tensor;
};

}  // namespace datasets

using datasets::BatchDataset;  // NOLINT(misc-unused-using-decls): part of the API
using datasets::Dataset;       // NOLINT(misc-unused-using-decls): part of the API

}  // namespace wick::data

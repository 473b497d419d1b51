#pragma once

#include <wick/data/transforms.h>

#include <functional>
#include <memory>
#include <typeinfo>

namespace wick::detail {

template <class T>
concept Iterable = requires(T& range) { range.begin() != range.end(); };

template <class T>
concept PointsToIterable = !Iterable<T> && Iterable<decltype(*std::declval<T&>())>;

/// What a model may take: a tensor, or a tuple of them.
template <class T>
concept ModelInputs = std::is_convertible_v<const T&, Tensor> || TensorTuple<T>;

template <ModelInputs T>
constexpr size_t input_count() {
  if constexpr (TensorTuple<T>) {
    return std::tuple_size_v<T>;
  } else {
    return 1;
  }
}

template <ModelInputs T>
std::vector<Tensor> list_of(const T& inputs) {
  if constexpr (TensorTuple<T>) {
    return std::apply([](const auto&... each) { return std::vector<Tensor>{each...}; }, inputs);
  } else {
    return std::vector<Tensor>(1, inputs);
  }
}

/// A batch of any of the accepted forms as an `Example`, whose target may be undefined. For any other it is `void`.
template <class T>
auto as_example(const T& batch) {
  const auto example = []<class Data, class Target>(const Data& inputs, const Target& target) {
    if constexpr (ModelInputs<Data> && std::is_convertible_v<const Target&, Tensor>) {
      return data::Example<Data>(inputs, target);
    }
  };
  if constexpr (std::is_convertible_v<const T&, Tensor>) {
    return data::Example<>(batch, Tensor());
  } else if constexpr (requires { stack_examples(batch); }) {
    return as_example(stack_examples(batch));
  } else if constexpr (requires { example(batch.data, batch.target); }) {
    return example(batch.data, batch.target);
  } else if constexpr (requires { typename T::TargetType; }) {
    return example(batch.data, Tensor());
  } else if constexpr (requires { requires std::tuple_size<T>::value == 2; }) {
    return std::apply(example, batch);
  }
}

/// The number of inputs in each batch of a range, or of a pointer to one. It is 0 if those are not batches.
template <class Source>
constexpr size_t inputs_per_batch() {
  if constexpr (PointsToIterable<Source>) {
    return inputs_per_batch<decltype(*std::declval<Source&>())>();
  } else if constexpr (requires(Source& range) { as_example(*range.begin()).data; }) {
    return input_count<decltype(as_example(*std::declval<Source&>().begin()).data)>();
  } else {
    return 0;
  }
}

/// The arguments of a model's `forward`, and the target, which may be undefined.
using Batch = data::Example<std::vector<Tensor>>;

/// A data loader, any other range of batches, or a pointer to one. It owns a temporary, and only refers to an lvalue.
class AnyBatches {
 public:
  /// Gives the next batch of an epoch, or nothing after the last.
  using Cursor = std::function<optional<Batch>()>;

  AnyBatches() = default;
  template <class Source>
    requires(!std::is_same_v<std::remove_cvref_t<Source>, AnyBatches>)
  AnyBatches(Source&& source) : input_count_(inputs_per_batch<Source>()) {
    constexpr bool kHasBatches = inputs_per_batch<Source>() > 0;
    static_assert(kHasBatches,
                  "pass a data loader or a range of batches. A batch is a data::Example or a pair of the data and a "
                  "target Tensor, or a Tensor alone. Its data is a Tensor, or a std::tuple of Tensors for a model of "
                  "several inputs");
    if constexpr (kHasBatches) hold(std::forward<Source>(source));
  }

  explicit operator bool() const { return static_cast<bool>(start_); }
  Cursor start() const { return start(nullopt); }
  /// An epoch of `fit`, whose batches come in the sampler's order.
  struct Epoch {
    /// It is passed to the sampler's `set_epoch`, if there is one.
    size_t number;
    /// Whether even a restored sampler starts at the beginning.
    bool from_start;
  };
  Cursor start(optional<Epoch> epoch) const {
    WICK_CHECK(static_cast<bool>(start_), "there are no batches; pass a data loader");
    return start_(epoch);
  }
  /// The numbers of batches and of examples in an epoch, if the source knows them.
  optional<size_t> count() const { return count_ ? optional(count_()) : nullopt; }
  optional<size_t> examples() const { return examples_ ? optional(examples_()) : nullopt; }
  /// The type of the loader's sampler, or `void` if there is none.
  const std::type_info& sampler_type() const { return *sampler_type_; }
  size_t input_count() const { return input_count_; }

 private:
  template <class Source>
  void hold(Source&& source) {
    using Plain = std::remove_reference_t<Source>;
    Plain* kept = &source;
    if constexpr (!std::is_lvalue_reference_v<Source>) {
      auto owner = std::make_shared<std::remove_const_t<Plain>>(std::forward<Source>(source));
      kept = owner.get();
      owner_ = std::move(owner);
    }
    if constexpr (Iterable<Source>) {
      refer_to(*kept);
    } else {
      WICK_CHECK(*kept != nullptr, "DataLoader: the pointer is null; pass what make_data_loader returned");
      refer_to(**kept);
    }
  }

  template <class Range>
  static auto begin_of(Range& range, [[maybe_unused]] optional<Epoch> epoch) {
    if constexpr (requires { range.sampler().set_epoch(epoch->number); }) {
      if (epoch) range.sampler().set_epoch(epoch->number);
    }
    if constexpr (requires { range.begin_in_order(true); }) {
      if (epoch) return range.begin_in_order(epoch->from_start);
    }
    return range.begin();
  }

  template <class Range>
  void refer_to(Range& range) {
    if constexpr (requires { range.size(); }) count_ = [&range] { return static_cast<size_t>(range.size()); };
    if constexpr (requires { range.sampler().size(); }) {
      examples_ = [&range] { return static_cast<size_t>(range.sampler().size()); };
    }
    if constexpr (requires { range.sampler(); }) sampler_type_ = &typeid(decltype(range.sampler()));
    start_ = [&range](optional<Epoch> epoch) -> Cursor {
      // The iterator advances only when the next batch is asked for, as in a `for` loop, so a dataset's random draws
      // keep their order.
      return [&range, at = begin_of(range, epoch), is_used = false]() mutable -> optional<Batch> {
        if (is_used) ++at;
        is_used = at != range.end();
        if (!is_used) return nullopt;
        const auto example = as_example(*at);
        return Batch(list_of(example.data), example.target);
      };
    };
  }

  std::shared_ptr<void> owner_;
  std::function<Cursor(optional<Epoch>)> start_;
  std::function<size_t()> count_;
  std::function<size_t()> examples_;
  const std::type_info* sampler_type_ = &typeid(void);
  size_t input_count_ = 0;
};

}  // namespace wick::detail

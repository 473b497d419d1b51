#pragma once

#include <wick/data/transforms.h>

#include <functional>
#include <memory>
#include <typeinfo>

namespace wick::detail {

/// Converts a batch to an `Example`. It may be a tensor, a pair of them, an example with or without a target, or a
/// vector of examples to stack.
template <class Batch>
data::Example<> as_example(const Batch& batch) {
  if constexpr (std::is_convertible_v<const Batch&, Tensor>) {
    return {batch, Tensor()};
  } else if constexpr (requires { batch.size(); }) {
    return as_example(stack_examples(batch));
  } else {
    const auto& [input, target] = batch;
    return {input, target};
  }
}

template <class T>
concept Iterable = requires(T& range) { range.begin() != range.end(); };

template <class T>
concept PointsToIterable = !Iterable<T> && Iterable<decltype(*std::declval<T&>())>;

/// A data loader, any other range of batches, or a pointer to one. It owns a temporary, and only refers to an lvalue.
class AnyBatches {
 public:
  /// Gives the next batch of an epoch, or nothing after the last.
  using Cursor = std::function<optional<data::Example<>>()>;

  AnyBatches() = default;
  template <class Source>
    requires(Iterable<Source> || PointsToIterable<Source>)
  AnyBatches(Source&& source) {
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

 private:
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
      return [&range, at = begin_of(range, epoch), is_used = false]() mutable -> optional<data::Example<>> {
        if (is_used) ++at;
        is_used = at != range.end();
        return is_used ? optional(as_example(*at)) : nullopt;
      };
    };
  }

  std::shared_ptr<void> owner_;
  std::function<Cursor(optional<Epoch>)> start_;
  std::function<size_t()> count_;
  std::function<size_t()> examples_;
  const std::type_info* sampler_type_ = &typeid(void);
};

}  // namespace wick::detail

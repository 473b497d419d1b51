#pragma once

#include <wick/data/transforms.h>

#include <functional>
#include <memory>

namespace wick::detail {

/// A tensor, a pair of them, an example with or without a target, or a vector of examples to stack.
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

/// A data loader, any other range of batches, or a pointer to one. It keeps a temporary, and refers to anything else.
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
  /// A sampler that has `set_epoch` is told the `epoch`, if there is one.
  Cursor start(optional<size_t> epoch = nullopt) const {
    WICK_CHECK(static_cast<bool>(start_), "there are no batches; pass a data loader");
    return start_(epoch);
  }
  /// The batches in an epoch, if the source can tell.
  optional<size_t> count() const { return count_ ? optional(count_()) : nullopt; }

 private:
  template <class Range>
  void refer_to(Range& range) {
    if constexpr (requires { range.size(); }) count_ = [&range] { return static_cast<size_t>(range.size()); };
    start_ = [&range]([[maybe_unused]] optional<size_t> epoch) -> Cursor {
      if constexpr (requires { range.sampler().set_epoch(*epoch); }) {
        if (epoch) range.sampler().set_epoch(*epoch);
      }
      // It advances no sooner than a `for` loop would, so a dataset's random draws keep their order.
      return [&range, at = range.begin(), is_used = false]() mutable -> optional<data::Example<>> {
        if (is_used) ++at;
        is_used = at != range.end();
        return is_used ? optional(as_example(*at)) : nullopt;
      };
    };
  }

  std::shared_ptr<void> owner_;
  std::function<Cursor(optional<size_t>)> start_;
  std::function<size_t()> count_;
};

}  // namespace wick::detail

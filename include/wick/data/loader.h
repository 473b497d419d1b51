#pragma once

#include <wick/core/arg.h>
#include <wick/core/error.h>
#include <wick/data/samplers.h>

#include <chrono>
#include <functional>
#include <memory>

namespace wick::data {

struct DataLoaderOptions {
  DataLoaderOptions() = default;
  DataLoaderOptions(size_t batch_size) : batch_size_(batch_size) {}

  WICK_ARG(size_t, batch_size) = 1;
  /// The threads that prepare batches, each from its own copy of the dataset. With 0, the calling thread prepares them.
  /// The random numbers that a batch draws from the default generator are the same either way.
  WICK_ARG(size_t, workers) = 0;
  /// How many batches the workers may prepare ahead. The default is two for each.
  WICK_ARG(optional<size_t>, max_jobs);
  /// How long to wait for the workers before throwing.
  WICK_ARG(optional<std::chrono::milliseconds>, timeout);
  /// Whether batches come in the sampler's order, rather than as they are finished.
  WICK_ARG(bool, enforce_ordering) = true;
  /// Whether to leave out a last batch that is smaller than the others.
  WICK_ARG(bool, drop_last) = false;
};

/// A loader's options, checked and with their defaults filled in.
struct WICK_API FullDataLoaderOptions {
  explicit FullDataLoaderOptions(const DataLoaderOptions& options);

  size_t batch_size;
  size_t workers;
  size_t max_jobs;
  optional<std::chrono::milliseconds> timeout;
  bool enforce_ordering;
  bool drop_last;
};

}  // namespace wick::data

namespace wick::detail {

class AnyBatches;

/// The part of a loader that does not depend on its types: the workers, and the batches that they prepare ahead.
class WICK_API Prefetcher {
 public:
  struct Job {
    /// The batch's number in the `EpochProgress`.
    size_t number = 0;
    /// Makes the batch from the given worker's dataset. A null one ends the epoch, after those that are under way.
    std::function<std::shared_ptr<void>(size_t worker)> make;
  };

  /// `next_job` is called by the thread that iterates, and returns an empty job once the epoch is over.
  Prefetcher(const data::FullDataLoaderOptions& options, EpochProgress& progress, std::function<Job()> next_job);
  ~Prefetcher();

  /// Abandons the current epoch and returns the number of a new one.
  size_t start_epoch(bool in_order);
  /// The next batch of that epoch, or null after its last. Throws what the batch's job threw.
  std::shared_ptr<void> next(size_t epoch);
  void join();

 private:
  class State;
  std::unique_ptr<State> state_;
};

[[noreturn]] WICK_API void throw_past_last_batch();

}  // namespace wick::detail

namespace wick::data {

/// An input iterator over the batches of one epoch. Its copies share their position. If the dataset throws, advancing
/// to that batch rethrows.
template <class Batch>
class Iterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using difference_type = std::ptrdiff_t;
  using value_type = Batch;
  using pointer = Batch*;
  using reference = Batch&;

  /// The end of any epoch.
  Iterator() = default;
  Iterator(detail::Prefetcher& source, size_t epoch)
      : position_(std::make_shared<Position>(Position{&source, epoch, source.next(epoch)})) {}

  Batch* operator->() const {
    if (batch() == nullptr) detail::throw_past_last_batch();
    return batch();
  }
  Batch& operator*() const { return *operator->(); }

  Iterator& operator++() {
    if (batch() == nullptr) detail::throw_past_last_batch();
    position_->batch = position_->source->next(position_->epoch);
    return *this;
  }
  void operator++(int) { ++*this; }

  bool operator==(const Iterator& other) const { return batch() == other.batch(); }

 private:
  struct Position {
    detail::Prefetcher* source;
    size_t epoch;
    std::shared_ptr<void> batch;
  };

  Batch* batch() const { return position_ == nullptr ? nullptr : static_cast<Batch*>(position_->batch.get()); }

  std::shared_ptr<Position> position_;
};

/// The batches of a dataset, as a sampler chooses them. Each loop over it is one epoch.
template <class Dataset, class Sampler>
class StatelessDataLoader {
 public:
  using BatchType = typename Dataset::BatchType;
  using BatchRequestType = typename Sampler::BatchRequestType;

  StatelessDataLoader(Dataset dataset, Sampler sampler, const DataLoaderOptions& options)
      : options_(options),
        sampler_(std::move(sampler)),
        prefetcher_(options_, progress(), [this] { return next_job(); }) {
    progress().attach();
    datasets_.reserve(options_.workers);
    while (datasets_.size() + 1 < options_.workers) datasets_.push_back(dataset);
    datasets_.push_back(std::move(dataset));
  }

  /// Starts an epoch, or resumes that of a restored sampler. Iterators from an earlier call can no longer advance.
  Iterator<BatchType> begin() { return start(options_.enforce_ordering); }
  Iterator<BatchType> end() const { return {}; }

  /// Stops the workers for good, as the destructor does.
  void join() { prefetcher_.join(); }

  const FullDataLoaderOptions& options() const noexcept { return options_; }
  /// The loader's own sampler, on which to call `set_epoch`, `save` or `load`.
  Sampler& sampler() noexcept { return sampler_; }
  /// The number of batches in an epoch.
  size_t size() const
    requires requires(const Sampler& any) { any.size(); }
  {
    const size_t examples = sampler_.size();
    return (examples / options_.batch_size) + (!options_.drop_last && examples % options_.batch_size != 0 ? 1 : 0);
  }

 private:
  friend class detail::AnyBatches;

  /// `begin` for `fit`, which needs the sampler's order whatever the options say. With `from_start`, it ignores a
  /// restored position.
  Iterator<BatchType> begin_in_order(bool from_start) {
    if (from_start) progress().discard_restored();
    return start(/*in_order=*/true);
  }

  detail::EpochProgress& progress() {
    if constexpr (std::derived_from<Sampler, detail::SamplerBase>) {
      return progress_of(sampler_);
    } else {
      return own_progress_;
    }
  }

  Iterator<BatchType> start(bool in_order) {
    // A sampler that was saved outside a loader does not say whether its epoch was over.
    const bool may_be_over = !progress().is_attached();
    if (progress().resume()) {
      Iterator<BatchType> rest(prefetcher_, prefetcher_.start_epoch(in_order));
      if (rest != end() || !may_be_over) return rest;
    }
    const size_t epoch = prefetcher_.start_epoch(in_order);
    sampler_.reset(nullopt);
    progress().start_epoch();
    return {prefetcher_, epoch};
  }

  detail::Prefetcher::Job next_job() {
    constexpr bool kIsIndices = std::is_same_v<BatchRequestType, std::vector<size_t>>;
    [[maybe_unused]] const detail::EpochProgress::Request* restored = progress().next_restored();
    if constexpr (kIsIndices) {
      if (restored != nullptr) return job_for(restored->number, *restored->indices);
    }
    optional<BatchRequestType> request = sampler_.next(options_.batch_size);
    if (!request) return {};
    if (options_.drop_last && request->size() < options_.batch_size) {
      progress().drop(request->size());
      return {};
    }
    optional<std::vector<size_t>> indices;
    if constexpr (kIsIndices) indices = request;
    return job_for(progress().add(std::move(indices)), std::move(*request));
  }

  detail::Prefetcher::Job job_for(size_t number, BatchRequestType request) {
    return {number, [this, request = std::move(request)](size_t worker) -> std::shared_ptr<void> {
              return std::make_shared<BatchType>(datasets_[worker].get_batch(request));
            }};
  }

  FullDataLoaderOptions options_;
  std::vector<Dataset> datasets_;
  Sampler sampler_;
  /// For a sampler that does not derive from `samplers::Sampler`.
  detail::EpochProgress own_progress_;
  // This is declared last, so that the workers stop before their datasets are destroyed.
  detail::Prefetcher prefetcher_;
};

/// A loader that draws with `sampler`.
template <class Dataset, class Sampler>
std::unique_ptr<StatelessDataLoader<Dataset, Sampler>> make_data_loader(Dataset dataset, Sampler sampler,
                                                                        const DataLoaderOptions& options) {
  return std::make_unique<StatelessDataLoader<Dataset, Sampler>>(std::move(dataset), std::move(sampler), options);
}

/// A loader that draws from the whole dataset with a new `Sampler`, which by default shuffles.
template <class Sampler = samplers::RandomSampler, class Dataset>
  requires(!Dataset::is_stateful)
std::unique_ptr<StatelessDataLoader<Dataset, Sampler>> make_data_loader(Dataset dataset,
                                                                        const DataLoaderOptions& options = {}) {
  const optional<size_t> size = dataset.size();
  WICK_CHECK(size.has_value(), "make_data_loader: the dataset does not know its size; pass a sampler too");
  return make_data_loader(std::move(dataset), Sampler(*size), options);
}

}  // namespace wick::data

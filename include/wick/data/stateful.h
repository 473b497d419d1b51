#pragma once

#include <wick/data/dataset.h>
#include <wick/data/loader.h>

#include <mutex>
#include <shared_mutex>

// Datasets that choose their own examples, and their loader.

namespace wick::data {
namespace datasets {

/// A source of batches that is only told their size, and has no end. Its loader needs a `samplers::StreamSampler`.
template <class Self, class Batch = std::vector<Example<>>>
using StreamDataset = BatchDataset<Self, Batch, size_t>;

/// A source that is told a batch's size, and gives nothing once its epoch is over. All of a loader's workers call the
/// same object, so `get_batch` must be safe for that.
template <class Self, class Batch = std::vector<Example<>>, class BatchRequest = size_t>
class StatefulDataset : public BatchDataset<Self, optional<Batch>, BatchRequest> {
 public:
  /// Starts an epoch.
  virtual void reset() = 0;
  virtual void save(serialize::OutputArchive& archive) const = 0;
  virtual void load(serialize::InputArchive& archive) = 0;
};

/// A handle to a dataset, whose copies share it.
template <class Underlying>
class SharedBatchDataset : public BatchDataset<SharedBatchDataset<Underlying>, typename Underlying::BatchType,
                                               typename Underlying::BatchRequestType> {
 public:
  using BatchType = typename Underlying::BatchType;
  using BatchRequestType = typename Underlying::BatchRequestType;

  SharedBatchDataset(std::shared_ptr<Underlying> shared) : dataset_(std::move(shared)) {}

  BatchType get_batch(BatchRequestType request) override { return dataset_->get_batch(std::move(request)); }
  optional<size_t> size() const override { return dataset_->size(); }
  void reset() { dataset_->reset(); }

  Underlying& operator*() const { return *dataset_; }
  Underlying* operator->() const { return dataset_.get(); }

 private:
  std::shared_ptr<Underlying> dataset_;
};

template <class Underlying, class... Arguments>
SharedBatchDataset<Underlying> make_shared_dataset(Arguments&&... arguments) {
  return std::make_shared<Underlying>(std::forward<Arguments>(arguments)...);
}

}  // namespace datasets

/// The batches of a stateful dataset. Each loop over it is one epoch.
template <class Dataset>
class StatefulDataLoader {
 public:
  using BatchType = typename Dataset::BatchType::value_type;

  StatefulDataLoader(Dataset dataset, const DataLoaderOptions& options)
      : options_(options),
        dataset_(std::move(dataset)),
        prefetcher_(options_, progress_, [this] { return next_job(); }) {
    progress_.attach();
  }

  Iterator<BatchType> begin() {
    {
      const std::unique_lock lock(mutex_);
      epoch_ = prefetcher_.start_epoch(options_.enforce_ordering);
      dataset_.reset();
    }
    progress_.start_epoch();
    return {prefetcher_, epoch_};
  }
  Iterator<BatchType> end() const { return {}; }

  void join() { prefetcher_.join(); }
  const FullDataLoaderOptions& options() const noexcept { return options_; }

 private:
  detail::Prefetcher::Job next_job() {
    return {progress_.add(nullopt), [this, epoch = epoch_](size_t /*worker*/) -> std::shared_ptr<void> {
              // A job of an abandoned epoch must not take a batch from the next one.
              const std::shared_lock lock(mutex_);
              auto batch = epoch == epoch_ ? dataset_.get_batch(options_.batch_size) : nullopt;
              return batch ? std::make_shared<BatchType>(std::move(*batch)) : nullptr;
            }};
  }

  FullDataLoaderOptions options_;
  Dataset dataset_;
  detail::EpochProgress progress_;
  std::shared_mutex mutex_;
  size_t epoch_ = 0;
  // This is declared last, so that the workers stop before the dataset is destroyed.
  detail::Prefetcher prefetcher_;
};

template <class Dataset>
  requires(Dataset::is_stateful)
std::unique_ptr<StatefulDataLoader<Dataset>> make_data_loader(Dataset dataset, const DataLoaderOptions& options = {}) {
  return std::make_unique<StatefulDataLoader<Dataset>>(std::move(dataset), options);
}

}  // namespace wick::data

#pragma once

#include <wick/data/epoch_progress.h>
#include <wick/serialize.h>

#include <utility>
#include <vector>

namespace wick::detail {

/// The part of a sampler that does not depend on the type of its requests.
class WICK_API SamplerBase {
 public:
  virtual ~SamplerBase();

  /// These save and load the order of this epoch, and the position in it. They throw unless overridden.
  virtual void save(serialize::OutputArchive& archive) const;
  virtual void load(serialize::InputArchive& archive);

  /// `wick::save` and `wick::load` keep the loader's progress for any sampler, whether or not its own methods do.
  template <Savable T>
    requires std::derived_from<T, SamplerBase>
  friend serialize::OutputArchive& operator<<(serialize::OutputArchive& archive, const T& sampler) {
    static_cast<const SamplerBase&>(sampler).save_with_progress(archive);
    return archive;
  }
  template <Savable T>
    requires std::derived_from<T, SamplerBase>
  friend serialize::InputArchive& operator>>(serialize::InputArchive& archive, T& sampler) {
    static_cast<SamplerBase&>(sampler).load_with_progress(archive);
    return archive;
  }

 private:
  friend class IndexSampler;
  friend EpochProgress& progress_of(SamplerBase& sampler) { return sampler.progress_; }

  void save_with_progress(serialize::OutputArchive& archive) const;
  void load_with_progress(serialize::InputArchive& archive);

  EpochProgress progress_;
};

}  // namespace wick::detail

namespace wick::data::samplers {

/// Chooses the examples of each batch. Once it is restored, its loader resumes from the saved position.
template <class BatchRequest = std::vector<size_t>>
class Sampler : public detail::SamplerBase {
 public:
  using BatchRequestType = BatchRequest;

  /// Starts an epoch, over `new_size` examples if given.
  virtual void reset(optional<size_t> new_size) = 0;
  /// Up to `batch_size` more indices, or nothing once the epoch is over.
  virtual optional<BatchRequest> next(size_t batch_size) = 0;
};

}  // namespace wick::data::samplers

namespace wick::detail {

/// The base of the built-in samplers, which step through a fixed order of indices.
class WICK_API IndexSampler : public data::samplers::Sampler<> {
 public:
  /// The number of indices that this epoch has given so far.
  size_t index() const noexcept { return position_; }
  /// The number of indices in a whole epoch.
  size_t size() const noexcept { return size_; }

 protected:
  void restart(size_t size);
  /// The next positions in the order.
  optional<std::vector<size_t>> advance(size_t batch_size);
  /// `kind` is the built-in class, and `examples` the size of its dataset.
  void save_position(serialize::OutputArchive& archive, const std::type_info& kind) const;
  void load_position(const serialize::InputArchive& archive, size_t examples);

 private:
  size_t size_ = 0;
  size_t position_ = 0;
};

}  // namespace wick::detail

namespace wick::data::samplers {

/// Each index once, in rising order.
class WICK_API SequentialSampler : public detail::IndexSampler {
 public:
  explicit SequentialSampler(size_t size) { restart(size); }

  void reset(optional<size_t> new_size = nullopt) override;
  optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;
};

/// Each index once, in an order that each epoch draws anew from the default generator.
class WICK_API RandomSampler : public detail::IndexSampler {
 public:
  /// `index_dtype` has no effect.
  explicit RandomSampler(int64_t size, Dtype index_dtype = kLong);

  void reset(optional<size_t> new_size = nullopt) override;
  optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  std::vector<size_t> order_;
};

/// A request that is not a list of indices.
struct CustomBatchRequest {
  virtual ~CustomBatchRequest() = default;
  virtual size_t size() const = 0;
};

/// A request for any examples, as many as it says.
struct BatchSize : CustomBatchRequest {
  explicit BatchSize(size_t size) : size_(size) {}

  size_t size() const noexcept override { return size_; }
  operator size_t() const noexcept { return size_; }

 private:
  size_t size_;
};

/// Asks a `StreamDataset` for `epoch_size` examples in each epoch.
class WICK_API StreamSampler : public Sampler<BatchSize> {
 public:
  explicit StreamSampler(size_t epoch_size) : epoch_size_(epoch_size) {}

  void reset(optional<size_t> new_size = nullopt) override;
  optional<BatchSize> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  size_t epoch_size_;
  size_t position_ = 0;
};

/// The base of samplers that give one process its share of the examples. The shares are equal. If the size does not
/// allow that, a few examples are repeated or else left out.
template <class BatchRequest = std::vector<size_t>>
class DistributedSampler : public std::conditional_t<std::is_same_v<BatchRequest, std::vector<size_t>>,
                                                     detail::IndexSampler, Sampler<BatchRequest>> {
 public:
  DistributedSampler(size_t size, size_t num_replicas = 1, size_t rank = 0, bool allow_duplicates = true)
      : size_(size), num_replicas_(num_replicas), rank_(rank), allow_duplicates_(allow_duplicates) {
    WICK_CHECK(rank < num_replicas, "DistributedSampler: rank ", rank, " is not among ", num_replicas,
               " replicas; count from 0");
    if constexpr (std::is_same_v<BatchRequest, std::vector<size_t>>) this->restart(local_sample_count());
  }

  /// Chooses the order that the next `reset` starts. Changing the epoch discards a restored position.
  void set_epoch(size_t epoch) {
    if (std::exchange(epoch_, epoch) != epoch) progress_of(*this).discard_restored();
  }
  size_t epoch() const { return epoch_; }

 protected:
  size_t local_sample_count() const {
    return (size_ / num_replicas_) + (allow_duplicates_ && size_ % num_replicas_ != 0 ? 1 : 0);
  }

  size_t size_;
  size_t num_replicas_;
  size_t rank_;
  size_t epoch_ = 0;
  bool allow_duplicates_;
};

/// One process's share of the indices, as one rising run.
class WICK_API DistributedSequentialSampler : public DistributedSampler<> {
 public:
  using DistributedSampler::DistributedSampler;

  void reset(optional<size_t> new_size = nullopt) override;
  optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;
};

/// One process's share of the indices, in an order that depends on the epoch alone, so that all processes agree on it.
class WICK_API DistributedRandomSampler : public DistributedSampler<> {
 public:
  DistributedRandomSampler(size_t size, size_t num_replicas = 1, size_t rank = 0, bool allow_duplicates = true);

  void reset(optional<size_t> new_size = nullopt) override;
  optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  /// The order of the whole dataset, and not only of this rank's share.
  std::vector<size_t> order_;
};

}  // namespace wick::data::samplers

#pragma once

#include <wick/io/archive.h>

#include <vector>

namespace wick::data::samplers {

/// Chooses the examples of each batch.
template <class BatchRequest = std::vector<size_t>>
class Sampler {
 public:
  using BatchRequestType = BatchRequest;

  virtual ~Sampler() = default;

  /// Starts an epoch, over `new_size` examples if given.
  virtual void reset(optional<size_t> new_size) = 0;
  /// Up to `batch_size` more indices, or nothing once the epoch is over.
  virtual optional<BatchRequest> next(size_t batch_size) = 0;

  /// The order of this epoch, and the place in it. These throw unless overridden.
  virtual void save(serialize::OutputArchive& /*archive*/) const {
    throw Error("save", "the sampler does not say what to save; override save");
  }
  virtual void load(serialize::InputArchive& /*archive*/) {
    throw Error("load", "the sampler does not say what to load; override load");
  }
};

/// Each index once, in rising order.
class WICK_API SequentialSampler : public Sampler<> {
 public:
  explicit SequentialSampler(size_t size) : size_(size) {}

  void reset(optional<size_t> new_size = nullopt) override;
  optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;
  /// The number of indices that this epoch has given so far.
  size_t index() const noexcept { return position_; }
  /// The number that it gives in all.
  size_t size() const noexcept { return size_; }

 private:
  size_t size_;
  size_t position_ = 0;
};

/// Each index once, in an order that each epoch draws anew from the default generator.
class WICK_API RandomSampler : public Sampler<> {
 public:
  /// `index_dtype` has no effect.
  explicit RandomSampler(int64_t size, Dtype index_dtype = kLong);

  void reset(optional<size_t> new_size = nullopt) override;
  optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;
  /// The number of indices that this epoch has given so far.
  size_t index() const noexcept { return positions_.index(); }
  /// The number that it gives in all.
  size_t size() const noexcept { return positions_.size(); }

 private:
  std::vector<size_t> order_;
  SequentialSampler positions_;
};

/// One process's share of the indices, in an order that depends on the epoch alone, so that all processes agree on it.
class WICK_API DistributedRandomSampler : public Sampler<> {
 public:
  /// The shares are equal. If the size does not allow that, a few indices are repeated or else left out.
  DistributedRandomSampler(size_t size, size_t num_replicas = 1, size_t rank = 0, bool allow_duplicates = true);

  /// Chooses the order that the next `reset` starts.
  void set_epoch(size_t epoch) { epoch_ = epoch; }
  size_t epoch() const { return epoch_; }

  void reset(optional<size_t> new_size = nullopt) override;
  optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;
  /// The number of indices that this epoch has given so far.
  size_t index() const noexcept { return positions_.index(); }
  /// The number that it gives in all.
  size_t size() const noexcept { return positions_.size(); }

 private:
  size_t replicas_;
  size_t rank_;
  bool allows_duplicates_;
  size_t epoch_ = 0;
  /// Of all indices.
  std::vector<size_t> order_;
  SequentialSampler positions_;
};

}  // namespace wick::data::samplers

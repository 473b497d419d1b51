#pragma once

#include <wick/io/archive.h>

#include <deque>

namespace wick::detail {

/// How far a loader has come in an epoch. Workers prefetch, so the sampler's own position does not tell which batches
/// the training loop has received. The sampler holds this object, so that the two are saved and restored together.
class WICK_API EpochProgress {
 public:
  /// A batch that the sampler has chosen and the loop has not received yet.
  struct Request {
    /// Its position in the epoch.
    size_t number;
    /// Absent if the sampler gives something other than a vector of indices.
    optional<std::vector<size_t>> indices;
  };

  /// Records that the sampler now belongs to a loader.
  void attach();
  bool is_attached() const { return phase_ != Phase::Detached; }

  /// Starts an epoch, and derives its seed from the state of the default generator.
  void start_epoch();
  /// Resumes a restored epoch. Returns false if there is none.
  bool resume();
  /// Makes the next epoch a new one, whatever has been restored.
  void discard_restored() { is_restored_ = false; }
  /// Records that the loop has received its last batch.
  void end_epoch() { phase_ = Phase::BetweenEpochs; }

  /// The next of the requests that were unfinished at the time of saving, or null.
  const Request* next_restored();
  /// Records a new request, and returns its number.
  size_t add(optional<std::vector<size_t>> indices);
  /// Records the number of indices that `drop_last` has left out.
  void drop(size_t count) { dropped_ += count; }
  /// Records that the loop has received a batch.
  void mark_delivered(size_t number);
  /// The seed of the random numbers that the dataset draws for a batch.
  uint64_t seed_of(size_t number) const;

  /// Removes the most recent requests that the loop has not received, and returns how many indices they had.
  size_t rewind();
  void save(serialize::OutputArchive& archive) const;
  /// Reads what `save` wrote under `key`, if anything. Indices must be less than `limit`.
  static EpochProgress restore(const serialize::InputArchive& archive, const std::string& key, size_t limit);

 private:
  enum class Phase : uint8_t { Detached, BetweenEpochs, InEpoch };

  Phase phase_ = Phase::Detached;
  bool is_restored_ = false;
  uint64_t seed_ = 0;
  size_t requested_ = 0;
  size_t dropped_ = 0;
  /// Both are in the order of their numbers. The loader has yet to ask for the restored ones.
  std::deque<Request> pending_;
  std::deque<Request> restored_;
};

}  // namespace wick::detail

#pragma once

#include <wick/io/archive.h>

#include <deque>

namespace wick::detail {

/// A loader's place in an epoch. Workers run ahead of the loop, so the sampler's own position does not tell which
/// batches the loop has had. The sampler holds the bookmark, so that the two are saved and restored together.
class WICK_API EpochProgress {
 public:
  /// A batch that the sampler has chosen and the loop has not had yet.
  struct Request {
    /// Its position in the epoch.
    size_t number;
    /// Absent if the sampler gives something other than a vector of indices.
    optional<std::vector<size_t>> indices;
  };

  /// Says that the sampler now belongs to a loader.
  void attach();
  bool is_attached() const { return phase_ != Phase::Detached; }

  /// Starts an epoch, whose random numbers follow from the state of the default generator.
  void start_epoch();
  /// Goes on with a restored epoch. Returns false if there is none.
  bool resume();
  /// Makes the next epoch a new one, whatever has been restored.
  void discard_restored() { is_restored_ = false; }
  /// Says that the loop has come to its end.
  void end_epoch() { phase_ = Phase::BetweenEpochs; }

  /// The next of the requests that were unfinished when the bookmark was saved, or null.
  const Request* next_restored();
  /// Notes a new request, and returns its number.
  size_t add(optional<std::vector<size_t>> indices);
  /// Notes indices that the loader has left out, at the end of the epoch.
  void drop(size_t count) { dropped_ += count; }
  /// Notes that the loop has had a batch.
  void mark_delivered(size_t number);
  /// The seed of the random numbers that the dataset draws for a batch.
  uint64_t seed_of(size_t number) const;

  /// Takes back the latest requests that the loop has not had, and returns their number of indices.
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

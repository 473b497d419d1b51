#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

// A language model streams the same weights in the same order for each token, and between its products memory would
// stand idle while one thread dispatches small operators. So each worker of the pool remembers what it has streamed.
// When the order repeats, it spends the time in which it would only wait on prefetching what came next.

namespace wick {

/// Predicts one thread's next streams from its earlier ones.
class ReadAhead {
 public:
  /// Some bytes of memory, which need not exist any more.
  struct Stream {
    uintptr_t address = 0;
    int64_t bytes = 0;
  };

  /// Records that the thread is about to read a stream. It may then get `longest_lead` bytes beyond its end.
  void note(Stream stream, int64_t longest_lead) {
    uint64_t& latest = latest_[(stream.address * kGoldenRatio) >> (64 - kCapacityBits)];
    if (repeated_ != 0 && at(repeated_ + 1).address == stream.address) {
      ++repeated_;
      lead_ -= std::min(lead_, at(repeated_).bytes);
    } else {
      repeated_ = count_ - latest < kCapacity - 1 && at(latest).address == stream.address ? latest : 0;
      lead_ = 0;
    }
    if (lead_ == 0) {
      next_ = repeated_ + 1;
      offset_ = 0;
    }
    latest = ++count_;
    at(latest) = stream;
    longest_lead_ = longest_lead;
  }

  /// The next bytes to prefetch, and at most that many. There are none if nothing is expected, or the lead is too long.
  Stream take(int64_t most_bytes) {
    if (repeated_ == 0 || next_ >= count_ || lead_ >= longest_lead_) return {};
    const Stream& stream = at(next_);
    const Stream part{stream.address + offset_, std::min(most_bytes, stream.bytes - offset_)};
    lead_ += part.bytes;
    offset_ += part.bytes;
    if (offset_ == stream.bytes) {
      ++next_;
      offset_ = 0;
    }
    return part;
  }

 private:
  /// Enough for all the products of a token of a model with a hundred layers.
  static constexpr int kCapacityBits = 11;
  static constexpr uint64_t kCapacity = 1 << kCapacityBits;
  static constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

  Stream& at(uint64_t number) { return streams_[number % kCapacity]; }

  /// Streams are numbered from 1. These are the most recent, and the number of the latest for each hash of an address.
  std::array<Stream, kCapacity> streams_{};
  std::array<uint64_t, kCapacity> latest_{};
  uint64_t count_ = 0;
  /// The earlier stream that the current one repeats, or 0.
  uint64_t repeated_ = 0;
  /// Where prefetching goes on, and the bytes that it has taken beyond the current stream.
  uint64_t next_ = 0;
  int64_t offset_ = 0;
  int64_t lead_ = 0;
  int64_t longest_lead_ = 0;
};

/// Tells that this thread is about to stream those bytes.
void note_stream(const void* data, int64_t bytes);

/// Makes this thread remember its streams, for as long as it lives.
void read_ahead_with(ReadAhead& predictor);

/// Prefetches the next few lines that this thread expects to stream, if there are any.
void read_ahead();

}  // namespace wick

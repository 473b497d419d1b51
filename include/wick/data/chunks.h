#pragma once

#include <wick/data/stateful.h>

#include <deque>
#include <future>

// A dataset that is too large for memory, and is read a chunk at a time.

namespace wick::data::datasets {

/// Several threads may call `read_chunk` at once.
template <class SingleExample, class Chunk = std::vector<SingleExample>>
class ChunkDataReader {
 public:
  using ExampleType = SingleExample;
  using ChunkType = Chunk;

  virtual ~ChunkDataReader() = default;
  virtual ChunkType read_chunk(size_t chunk_index) = 0;
  virtual size_t chunk_count() = 0;
  virtual void reset() = 0;
};

struct ChunkDatasetOptions {
  ChunkDatasetOptions(size_t preloader_count, size_t batch_size, size_t cache_size = 2048,
                      size_t cross_chunk_shuffle_count = 1)
      : preloader_count_(preloader_count),
        batch_size_(batch_size),
        cache_size_(cache_size),
        cross_chunk_shuffle_count_(cross_chunk_shuffle_count) {
    WICK_CHECK(preloader_count > 0 && batch_size > 0 && cache_size >= batch_size && cross_chunk_shuffle_count > 0,
               "ChunkDatasetOptions: the numbers are ", preloader_count, ", ", batch_size, ", ", cache_size, " and ",
               cross_chunk_shuffle_count, "; make them positive, and the cache no smaller than a batch");
  }

  /// How many reads run ahead, each on a thread.
  WICK_ARG(size_t, preloader_count);
  WICK_ARG(size_t, batch_size);
  /// No read starts while more examples than this are waiting.
  WICK_ARG(size_t, cache_size);
  /// How many chunks one read joins, so that their examples are shuffled together.
  WICK_ARG(size_t, cross_chunk_shuffle_count);
};

/// One sampler orders the chunks, and another the examples of each read. The order does not depend on the threads.
template <class ChunkReader, class ChunkSampler = samplers::RandomSampler,
          class ExampleSampler = samplers::RandomSampler>
class ChunkDataset final
    : public StatefulDataset<ChunkDataset<ChunkReader, ChunkSampler, ExampleSampler>, typename ChunkReader::ChunkType> {
 public:
  using UnwrappedBatchType = typename ChunkReader::ChunkType;
  using BatchType = optional<UnwrappedBatchType>;
  using ChunkSamplerType = ChunkSampler;
  using ExampleSamplerType = ExampleSampler;

  ChunkDataset(ChunkReader reader, ChunkSampler chunk_sampler, ExampleSampler example_sampler,
               ChunkDatasetOptions options, std::function<void(UnwrappedBatchType&)> preprocess = {})
      : reader_(std::move(reader)),
        chunk_sampler_(std::move(chunk_sampler)),
        example_sampler_(std::move(example_sampler)),
        options_(options),
        preprocess_(std::move(preprocess)) {}

  BatchType get_batch() { return get_batch(options_.batch_size()); }
  BatchType get_batch(size_t batch_size) override {
    const std::scoped_lock lock(mutex_);
    WICK_CHECK(has_begun_, "ChunkDataset: no epoch has begun; call reset() first");
    WICK_CHECK(batch_size == options_.batch_size(), "ChunkDataset: a batch of ", batch_size,
               " is asked for, but its options say ", options_.batch_size(), "; give the loader the same size");
    for (read_ahead(); waiting_.size() < batch_size && !reads_.empty(); read_ahead()) take_read();
    if (waiting_.empty()) return nullopt;
    UnwrappedBatchType batch;
    for (; batch.size() < batch_size && !waiting_.empty(); waiting_.pop_front())
      batch.push_back(std::move(waiting_.front()));
    return batch;
  }

  /// After `load`, the epoch goes on from the first chunk that had not been read.
  void reset() override {
    const std::scoped_lock lock(mutex_);
    reads_.clear();
    waiting_.clear();
    if (!std::exchange(is_restored_, false)) {
      reader_.reset();
      chunk_sampler_.reset(reader_.chunk_count());
    }
    has_begun_ = true;
  }

  optional<size_t> size() const override { return nullopt; }
  ChunkSampler& chunk_sampler() { return chunk_sampler_; }

  void save(serialize::OutputArchive& archive) const override {
    const std::scoped_lock lock(mutex_);
    chunk_sampler_.save(archive);
  }
  void load(serialize::InputArchive& archive) override {
    const std::scoped_lock lock(mutex_);
    chunk_sampler_.reset(reader_.chunk_count());
    chunk_sampler_.load(archive);
    is_restored_ = true;
  }

 private:
  void read_ahead() {
    while (reads_.size() < options_.preloader_count() && waiting_.size() <= options_.cache_size()) {
      auto chunks = chunk_sampler_.next(options_.cross_chunk_shuffle_count());
      if (!chunks) return;
      reads_.push_back(std::async(std::launch::async, [this, indices = std::move(*chunks)] {
        UnwrappedBatchType examples;
        for (const size_t index : indices) {
          for (auto&& example : reader_.read_chunk(index)) examples.push_back(std::move(example));
        }
        if (preprocess_) preprocess_(examples);
        return examples;
      }));
    }
  }

  void take_read() {
    std::future<UnwrappedBatchType> read = std::move(reads_.front());
    reads_.pop_front();
    UnwrappedBatchType examples = read.get();
    if (examples.empty()) return;
    example_sampler_.reset(examples.size());
    while (const auto order = example_sampler_.next(examples.size())) {
      for (const size_t index : *order) waiting_.push_back(std::move(examples[index]));
    }
  }

  ChunkReader reader_;
  ChunkSampler chunk_sampler_;
  ExampleSampler example_sampler_;
  ChunkDatasetOptions options_;
  std::function<void(UnwrappedBatchType&)> preprocess_;
  mutable std::mutex mutex_;
  bool has_begun_ = false;
  bool is_restored_ = false;
  std::deque<typename UnwrappedBatchType::value_type> waiting_;
  // This is declared last, so that the reads end before the reader is destroyed.
  std::deque<std::future<UnwrappedBatchType>> reads_;
};

}  // namespace wick::data::datasets

#include <wick/data.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"

#include <algorithm>
#include <numeric>

namespace wick::test {
namespace {

using namespace data;
using Numbers = std::vector<int>;

/// Chunk i has i numbers, which go on from those before.
struct Triangle : datasets::ChunkDataReader<int> {
  Numbers read_chunk(size_t index) override {
    WICK_CHECK(index != broken, "chunk ", index, " is broken");
    Numbers chunk(index);
    std::iota(chunk.begin(), chunk.end(), index * (index - 1) / 2);
    return chunk;
  }
  size_t chunk_count() override { return 6; }
  void reset() override {}

  size_t broken = 6;
};

template <class Sampler>
auto chunks_of(const Triangle& reader) {
  return datasets::make_shared_dataset<datasets::ChunkDataset<Triangle, Sampler, Sampler>>(
      reader, Sampler(0), Sampler(0), datasets::ChunkDatasetOptions(2, 4));
}

TEST(StatefulLoaderThreads, EachEpochHasEachExampleOnce) {
  Numbers all(15);
  std::iota(all.begin(), all.end(), 0);
  for (const size_t workers : {0, 3}) {
    const auto same = transforms::BatchLambda<Numbers>([](Numbers batch) { return batch; });
    const auto loader =
        make_data_loader(chunks_of<samplers::RandomSampler>({}).map(same), DataLoaderOptions(4).workers(workers));
    for (int epoch = 0; epoch < 3; ++epoch) {
      // An epoch that is abandoned takes nothing from the next.
      EXPECT_FALSE(loader->begin()->empty());
      Numbers seen;
      for (const Numbers& batch : *loader) seen.insert(seen.end(), batch.begin(), batch.end());
      std::ranges::sort(seen);
      EXPECT_EQ(seen, all);
    }
  }
}

TEST(StatefulLoaderThreads, AReadersErrorReachesTheLoopAndIteratorsShareTheirPosition) {
  Triangle reader;
  reader.broken = 5;
  const auto loader = make_data_loader(chunks_of<samplers::SequentialSampler>(reader), 4);
  auto position = loader->begin();
  const auto copy = position;
  ++position;
  EXPECT_EQ(*copy, (Numbers{4, 5, 6, 7}));
  EXPECT_TRUE(throws([&] { ++position; }, {"chunk 5 is broken"}));
}

TEST(StreamLoader, AsksForTheSizeOfEachBatch) {
  struct Sizes : datasets::StreamDataset<Sizes, size_t> {
    size_t get_batch(size_t count) override { return count; }
    optional<size_t> size() const override { return nullopt; }
  };
  const auto loader = make_data_loader(Sizes(), samplers::StreamSampler(7), 3);
  EXPECT_EQ(std::vector(loader->begin(), loader->end()), (std::vector<size_t>{3, 3, 1}));
}

TEST(DistributedSequentialSampler, GivesEachRankARun) {
  EXPECT_EQ(samplers::DistributedSequentialSampler(7, 2, 1).next(9), (std::vector<size_t>{4, 5, 6, 0}));
  EXPECT_EQ(samplers::DistributedSequentialSampler(7, 2, 1, /*allow_duplicates=*/false).next(9),
            (std::vector<size_t>{3, 4, 5}));
}

}  // namespace
}  // namespace wick::test

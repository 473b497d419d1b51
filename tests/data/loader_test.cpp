#include <wick/data.h>

#include "tests/support/assertions.h"

#include <algorithm>
#include <atomic>
#include <latch>
#include <map>
#include <stdexcept>

namespace wick::test {
namespace {

using namespace data;
using Batch = std::vector<size_t>;
using Batches = std::vector<Batch>;

/// Each example is its own index, which `on_get` sees first.
struct Indices : Dataset<Indices, size_t> {
  explicit Indices(optional<size_t> size, std::function<void(size_t)> hook = nullptr)
      : count(size), on_get(std::move(hook)) {}

  size_t get(size_t index) override {
    if (on_get) on_get(index);
    return index;
  }
  optional<size_t> size() const override { return count; }

  optional<size_t> count;
  std::function<void(size_t)> on_get;
};

auto in_order(Indices dataset, const DataLoaderOptions& options) {
  return make_data_loader<samplers::SequentialSampler>(std::move(dataset), options);
}

template <class Loader>
Batches epoch_of(const Loader& loader) {
  return {loader->begin(), loader->end()};
}

TEST(Loader, ShufflesAnewEachEpochAsTheSeedSays) {
  const auto two_epochs = [](size_t workers) {
    manual_seed(5);
    const auto loader = make_data_loader(Indices(50), DataLoaderOptions(50).workers(workers));
    return Batches{epoch_of(loader)[0], epoch_of(loader)[0]};
  };
  Batches epochs = two_epochs(0);
  EXPECT_EQ(epochs, two_epochs(2));
  EXPECT_NE(epochs[0], epochs[1]);
  std::sort(epochs[0].begin(), epochs[0].end());
  EXPECT_EQ(epochs[0], samplers::SequentialSampler(50).next(50));
}

TEST(Loader, EveryOrderIsEquallyLikely) {
  manual_seed(0);
  samplers::RandomSampler sampler(3);
  std::map<Batch, int> counts;
  for (int epoch = 0; epoch < 6000; ++epoch, sampler.reset()) ++counts[*sampler.next(3)];
  ASSERT_EQ(counts.size(), 6U);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 145);  // Five standard deviations.
}

TEST(Loader, ADatasetOfUnknownSizeNeedsASampler) {
  EXPECT_TRUE(throws([] { make_data_loader(Indices(nullopt)); }, {"make_data_loader", "sampler"}));
  EXPECT_EQ(epoch_of(make_data_loader(Indices(nullopt), samplers::SequentialSampler(3), 2)), (Batches{{0, 1}, {2}}));
}

TEST(Loader, RefusesImpossibleOptions) {
  EXPECT_TRUE(throws([] { in_order(Indices(3), 0); }, {"batch_size is 0"}));
  EXPECT_TRUE(throws([] { in_order(Indices(3), DataLoaderOptions().workers(-1)); }, {"workers is -1"}));
  EXPECT_TRUE(throws([] { in_order(Indices(3), DataLoaderOptions().workers(1).max_jobs(0)); }, {"max_jobs"}));
  EXPECT_TRUE(throws([] { samplers::RandomSampler(-2); }, {"RandomSampler", "-2"}));
}

/// The parameter is the number of workers.
class LoaderThreads : public testing::TestWithParam<size_t> {
 protected:
  static DataLoaderOptions batches_of(size_t size) { return DataLoaderOptions(size).workers(GetParam()); }
};
INSTANTIATE_TEST_SUITE_P(, LoaderThreads, testing::Values(0, 1, 3));

TEST_P(LoaderThreads, EachEpochHasEveryExampleOnce) {
  const auto loader = in_order(Indices(7), batches_of(3));
  for (int epoch = 0; epoch < 3; ++epoch) EXPECT_EQ(epoch_of(loader), (Batches{{0, 1, 2}, {3, 4, 5}, {6}}));
  EXPECT_EQ(epoch_of(in_order(Indices(0), batches_of(3))), Batches());
}

TEST_P(LoaderThreads, DropLastDropsOnlyAShortBatch) {
  EXPECT_EQ(epoch_of(in_order(Indices(5), batches_of(2).drop_last(true))), (Batches{{0, 1}, {2, 3}}));
  EXPECT_EQ(epoch_of(in_order(Indices(4), batches_of(2).drop_last(true))), (Batches{{0, 1}, {2, 3}}));
  EXPECT_EQ(epoch_of(in_order(Indices(1), batches_of(2).drop_last(true))), Batches());
}

TEST_P(LoaderThreads, AnExceptionReachesTheCallerAtItsBatch) {
  const auto fail_at_one = [](size_t index) {
    if (index == 1) throw std::domain_error("unreadable");
  };
  const auto loader = in_order(Indices(4, fail_at_one), batches_of(1));
  auto batch = loader->begin();
  EXPECT_EQ(*batch, Batch{0});
  EXPECT_THROW(++batch, std::domain_error);
  EXPECT_EQ(*++batch, Batch{2});
}

TEST_P(LoaderThreads, AnEpochMayBeAbandoned) {
  const auto loader = in_order(Indices(100), batches_of(1));
  auto stale = ++loader->begin();
  const Batches batches = epoch_of(loader);
  ASSERT_EQ(batches.size(), 100U);
  EXPECT_EQ(batches[0], Batch{0});
  EXPECT_TRUE(throws([&] { ++stale; }, {"later epoch"}));
  EXPECT_TRUE(throws([&] { *loader->end(); }, {"past the last batch"}));
  loader->begin();
  loader->join();
  EXPECT_TRUE(throws([&] { loader->begin(); }, {"joined"}));
}

TEST(WorkerThreads, KeepTheOrderWhenALaterBatchFinishesFirst) {
  // Batch 0 waits for batch 2 to start, which the other worker does only after it has finished batch 1.
  std::latch third_started(1);
  const auto hold_first = [&](size_t index) {
    if (index == 0) third_started.wait();
    if (index == 2) third_started.count_down();
  };
  EXPECT_EQ(epoch_of(in_order(Indices(3, hold_first), DataLoaderOptions().workers(2))), (Batches{{0}, {1}, {2}}));
}

TEST(WorkerThreads, WithoutOrderingASlowBatchHoldsNothingUp) {
  std::latch release(1);
  const auto hold_first = [&](size_t index) {
    if (index == 0) release.wait();
  };
  const auto loader = in_order(Indices(2, hold_first), DataLoaderOptions().workers(2).enforce_ordering(false));
  auto batch = loader->begin();
  EXPECT_EQ(*batch, Batch{1});
  release.count_down();
  EXPECT_EQ(*++batch, Batch{0});
}

TEST(WorkerThreads, AStuckBatchTimesOut) {
  std::latch release(1);
  const auto loader = in_order(Indices(1, [&](size_t /*index*/) { release.wait(); }),
                               DataLoaderOptions().workers(1).timeout(std::chrono::milliseconds(1)));
  EXPECT_TRUE(throws([&] { loader->begin(); }, {"DataLoader", "1 ms"}));
  release.count_down();
}

TEST(WorkerThreads, RunAheadByMaxJobsAndNoFurther) {
  std::atomic<int> started = 0;
  const auto count = [&](size_t /*index*/) {
    ++started;
    started.notify_one();
  };
  const auto loader = in_order(Indices(100, count), DataLoaderOptions().workers(2).max_jobs(3));
  loader->begin();
  for (int seen = started; seen < 4; seen = started) started.wait(seen);
  loader->join();
  EXPECT_EQ(started, 4);
}

}  // namespace
}  // namespace wick::test

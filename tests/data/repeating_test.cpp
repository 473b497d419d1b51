// A loader gives the same batches again: from a seed, from a restored sampler, and in a forked child.

#include <wick/data.h>
#include <wick/ops/random.h>

#include "tests/support/assertions.h"
#include "tests/support/fresh_process.h"

#include <unistd.h>

#include <latch>
#include <set>
#include <sstream>

namespace wick::test {
namespace {

using namespace data;
/// An index, and a number that the dataset has drawn for it.
using Draw = std::pair<size_t, int64_t>;
using DrawBatches = std::vector<std::vector<Draw>>;

constexpr size_t kSize = 14;

struct Draws : Dataset<Draws, Draw> {
  Draw get(size_t index) override {
    if (on_get) on_get(index);
    return {index, randint(int64_t{1} << 40, {1}, kLong).item<int64_t>()};
  }
  optional<size_t> size() const override { return kSize; }

  std::function<void(size_t)> on_get;
};

/// A sampler of a program's own, which counts down.
struct Backwards : samplers::Sampler<> {
  explicit Backwards(size_t size) : left(size) {}

  void reset(optional<size_t> /*new_size*/) override { left = kSize; }
  optional<std::vector<size_t>> next(size_t batch_size) override {
    std::vector<size_t> indices;
    while (left > 0 && indices.size() < batch_size) indices.push_back(--left);
    return indices.empty() ? nullopt : optional(indices);
  }
  void save(serialize::OutputArchive& archive) const override { archive.write("left", left); }
  void load(serialize::InputArchive& archive) override { archive.read({{"left", &left}}); }

  size_t left;
};

DrawBatches draws_of_epoch(const auto& loader) { return {loader->begin(), loader->end()}; }

std::string saved(const auto& value) {
  std::ostringstream file;
  save(value, file);
  return file.str();
}

void restore(auto& value, const std::string& bytes) { load(value, bytes.data(), bytes.size()); }

TEST(RepeatingThreads, ASeedDecidesWhatADatasetDraws) {
  const auto two_epochs = [](uint64_t seed, size_t workers) {
    manual_seed(seed);
    const auto loader = make_data_loader<samplers::SequentialSampler>(Draws(), DataLoaderOptions(2).workers(workers));
    return std::vector{draws_of_epoch(loader), draws_of_epoch(loader)};
  };
  const std::vector<DrawBatches> epochs = two_epochs(1, 0);
  EXPECT_EQ(two_epochs(1, 3), epochs);
  EXPECT_NE(two_epochs(2, 3), epochs);
  std::set<int64_t> numbers;
  for (const DrawBatches& epoch : epochs) {
    for (const auto& batch : epoch) numbers.insert({batch[0].second, batch[1].second});
  }
  EXPECT_EQ(numbers.size(), 2 * kSize);
}

/// Saves after each batch and after the loop, and goes on from there with a new loader.
template <class Sampler>
void expect_to_go_on(const DataLoaderOptions& options) {
  const auto loader = make_data_loader<Sampler>(Draws(), options);
  DrawBatches first;
  std::vector<std::pair<std::string, Tensor>> states;
  const auto note = [&] { states.emplace_back(saved(loader->sampler()), default_generator().get_state()); };
  for (const auto& batch : *loader) {
    first.push_back(batch);
    note();
  }
  note();
  const DrawBatches second = draws_of_epoch(loader);
  for (size_t i = 0; i < states.size(); ++i) {
    const auto resumed = make_data_loader<Sampler>(Draws(), DataLoaderOptions(options).workers(i % 3));
    restore(resumed->sampler(), states[i].first);
    default_generator().set_state(states[i].second);
    if (i < first.size()) {
      EXPECT_EQ(draws_of_epoch(resumed), DrawBatches(first.begin() + i + 1, first.end())) << i;
    }
    EXPECT_EQ(draws_of_epoch(resumed), second) << i;
  }
}

TEST(RepeatingThreads, ARestoredSamplerGoesOnFromItsPlace) {
  for (const size_t workers : {0, 2}) {
    const auto options = DataLoaderOptions(3).workers(workers);
    expect_to_go_on<samplers::SequentialSampler>(options);
    expect_to_go_on<samplers::RandomSampler>(DataLoaderOptions(options).drop_last(true));
    expect_to_go_on<samplers::DistributedRandomSampler>(options);
    expect_to_go_on<Backwards>(options);
  }
}

TEST(RepeatingThreads, ABatchThatWasOvertakenIsNotLost) {
  std::latch release(1);
  Draws slow;
  slow.on_get = [&release](size_t index) {
    if (index == 0) release.wait();
  };
  const auto loader =
      make_data_loader<samplers::SequentialSampler>(slow, DataLoaderOptions(2).workers(2).enforce_ordering(false));
  EXPECT_EQ(loader->begin()->front().first, 2);
  const auto resumed = make_data_loader<samplers::SequentialSampler>(Draws(), 2);
  restore(resumed->sampler(), saved(loader->sampler()));
  release.count_down();
  std::vector<size_t> starts;
  for (const auto& batch : *resumed) starts.push_back(batch[0].first);
  EXPECT_EQ(starts, (std::vector<size_t>{0, 4, 6, 8, 10, 12}));
}

TEST(Repeating, ASamplerThatWasSavedOutsideALoaderGoesOnUnlessItWasDone) {
  for (const size_t given : {size_t{4}, kSize}) {
    samplers::RandomSampler sampler(kSize);
    sampler.next(given);
    const auto loader = make_data_loader(Draws(), 1);
    restore(loader->sampler(), saved(sampler));
    EXPECT_EQ(draws_of_epoch(loader).size(), given == kSize ? kSize : kSize - given);
    samplers::SequentialSampler other(kSize);
    EXPECT_TRUE(throws([&] { restore(other, saved(sampler)); }, {"shuffled"}));
  }
}

TEST(Repeating, AForkedChildGoesOnWithItsParentsLoader) {
  const auto make_loader = [](const Draws& dataset) {
    manual_seed(1);
    return make_data_loader<samplers::SequentialSampler>(dataset, DataLoaderOptions(2).workers(2));
  };
  auto idle = make_loader(Draws());
  const DrawBatches expected = draws_of_epoch(idle);
  // At the fork, each of the other loader's workers is in the middle of a batch.
  std::latch busy(2);
  std::latch forked(1);
  Draws held;
  held.on_get = [&, parent = getpid()](size_t index) {
    if (getpid() != parent || (index != 2 && index != 4)) return;
    busy.count_down();
    forked.wait();
  };
  auto loader = make_loader(held);
  auto batch = loader->begin();
  busy.wait();
  expect_in_child([&] {
    const bool goes_on =
        DrawBatches(batch, loader->end()) == expected && draws_of_epoch(loader).size() == expected.size();
    loader.reset();
    idle.reset();
    return testing::AssertionResult(goes_on);
  });
  forked.count_down();
  EXPECT_EQ(DrawBatches(batch, loader->end()), expected);
}

}  // namespace
}  // namespace wick::test

// Every rank runs every test. Without `mpirun` they test the world of one.

#include <wick/distributed.h>

#include "tests/train/problem.h"

#include <sched.h>
#include <unistd.h>

#include <cmath>

namespace wick::test {
namespace {

using distributed::ReduceOp;

class InWorld : public testing::Test {
 protected:
  static Tensor here(const Reals& values, ScalarType dtype = kFloat) { return make(values, dtype).to(test_device()); }

  distributed::World world;
  double rank = world.rank();
  double size = world.size();
};

class InSeveralRanks : public InWorld {
  void SetUp() override {
    if (world.size() == 1) GTEST_SKIP() << "there is only one rank";
  }
};

TEST_F(InWorld, KnowsItsRankAndSize) {
  const auto setting = [](const char* name, int otherwise) {
    return std::getenv(name) ? std::atoi(std::getenv(name)) : otherwise;
  };
  EXPECT_EQ(world.rank(), setting("OMPI_COMM_WORLD_RANK", 0));
  EXPECT_EQ(world.size(), setting("OMPI_COMM_WORLD_SIZE", 1));
  EXPECT_EQ(world.local_rank(), world.rank());
  EXPECT_EQ(distributed::World().local_size(), world.size());
}

TEST_F(InWorld, ReducesEveryDtypeInPlace) {
  for (const ScalarType dtype : kEveryDtype) {
    const auto reduced = [&](ReduceOp op) { return world.all_reduce(here({rank, 1, rank + 1}, dtype), op); };
    EXPECT_TRUE(matches(reduced(ReduceOp::Sum), here({size * (size - 1) / 2, size, size * (size + 1) / 2}, dtype)));
    EXPECT_TRUE(matches(reduced(ReduceOp::Product), here({0, 1, std::round(std::tgamma(size + 1))}, dtype)));
    EXPECT_TRUE(matches(reduced(ReduceOp::Min), here({0, 1, 1}, dtype)));
    EXPECT_TRUE(matches(reduced(ReduceOp::Max), here({size - 1, 1, size}, dtype)));
  }
  EXPECT_TRUE(holds(world.all_reduce(here({rank, 60000}, kHalf), ReduceOp::Average), {(size - 1) / 2, 60000}));
  EXPECT_TRUE(holds(world.all_reduce(here({rank == 0 ? kNan : 1, rank == size - 1 ? kNan : 1, 2}), ReduceOp::Max),
                    {kNan, kNan, 2}));
  EXPECT_EQ(world.all_reduce(here({})).numel(), 0);
}

TEST_F(InWorld, NarrowIntegersWrapAsInOneProcess) {
  // Long enough for Open MPI's vector loops, and for the elements that they leave over.
  constexpr int64_t kCount = 203;
  for (const ScalarType dtype : {kByte, kChar, kShort}) {
    const auto of_rank = [dtype](int64_t owner) { return ((arange(kCount) * 7919) + (owner * 30011)).to(dtype); };
    Tensor sum = of_rank(0);
    Tensor product = of_rank(0);
    for (int owner = 1; owner < world.size(); ++owner) {
      sum = sum + of_rank(owner);
      product = product * of_rank(owner);
    }
    const auto reduced = [&](ReduceOp op) {
      return world.all_reduce(of_rank(world.rank()).to(test_device()), op).cpu();
    };
    EXPECT_TRUE(matches(reduced(ReduceOp::Sum), sum)) << dtype;
    EXPECT_TRUE(matches(reduced(ReduceOp::Product), product)) << dtype;
  }
}

TEST_F(InWorld, ReducesLongTensorsThatTheRanksCannotShareEqually) {
  // The second is sent in two pieces, of which the last is short.
  for (const int64_t count : {int64_t{20011}, (int64_t{world.size()} << 20) + 5}) {
    const Tensor steps = arange(count, TensorOptions(kInt).device(kCPU));
    const auto reduced = [&](ReduceOp op) { return world.all_reduce(steps * (world.rank() + 1), op); };
    EXPECT_TRUE(reduced(ReduceOp::Sum).equal(steps * (world.size() * (world.size() + 1) / 2))) << count;
    EXPECT_TRUE(reduced(ReduceOp::Max).equal(steps * world.size())) << count;
  }
}

TEST_F(InWorld, SumsAndAveragesComplexNumbers) {
  const auto reduced = [&](ReduceOp op) {
    return view_as_real(world.all_reduce(view_as_complex(here({rank, 2})), op));
  };
  EXPECT_TRUE(holds(reduced(ReduceOp::Sum), {size * (size - 1) / 2, 2 * size}));
  EXPECT_TRUE(holds(reduced(ReduceOp::Average), {(size - 1) / 2, 2}));
  EXPECT_TRUE(throws([&] { reduced(ReduceOp::Product); }, {"all_reduce", "complex64"}));
}

TEST_F(InWorld, WritesToViewsAndParameters) {
  const Tensor matrix = here({1, 2, 3, 4}).view({2, 2}).requires_grad_();
  const Tensor square = (matrix * matrix).sum();
  world.all_reduce(matrix.detach().select(1, 0));
  EXPECT_TRUE(holds(matrix, {size, 2, 3 * size, 4}));
  EXPECT_EQ(static_cast<bool>(throws([&] { square.backward(); }, {"changed in place"})), size > 1);
}

TEST_F(InWorld, BroadcastsFromAnyRoot) {
  EXPECT_TRUE(holds(world.broadcast(here({rank, 1, 2, 3}).view({2, 2}).t(), world.size() - 1), {size - 1, 2, 1, 3}));
  nn::Sequential model = make_noisy_model(world.rank());
  model->forward(noise({4, 6}, world.rank()).to(test_device()));
  world.broadcast(model->state_dict(), /*root=*/0);
  nn::Sequential expected = make_noisy_model(0);
  expected->forward(noise({4, 6}, 0).to(test_device()));
  EXPECT_TRUE(matches(weights_of(*model), weights_of(*expected)));
}

TEST_F(InWorld, GathersTensorsOfAnySizes) {
  const auto of_rank = [](int owner) { return noise({2, owner}, owner, kBFloat16).to(test_device()).t(); };
  const std::vector<Tensor> all = world.all_gather(of_rank(world.rank()));
  ASSERT_EQ(std::ssize(all), world.size());
  for (int owner = 0; owner < world.size(); ++owner) EXPECT_TRUE(matches(all[owner], of_rank(owner)));
  EXPECT_TRUE(matches(world.all_gather(here({rank}).squeeze()).back(), here({size - 1}).squeeze()));
}

TEST_F(InWorld, IsNotLeftOutOfACompiledFunction) {
  const auto fast = compile([this](const Tensor& x) { return world.all_reduce(x * 2); });
  for (const double value : {1, 2, 3, 4}) EXPECT_TRUE(holds(fast(here({value})), {2 * value * size}));
}

TEST_F(InWorld, RefusesBadInput) {
  EXPECT_TRUE(throws([&] { world.all_reduce(Tensor()); }, {"all_reduce", "undefined"}));
  EXPECT_TRUE(throws([&] { world.all_reduce(here({1}, kInt), ReduceOp::Average); }, {"all_reduce", "int32"}));
  EXPECT_TRUE(throws([&] { world.broadcast(here({1}), world.size()); }, {"broadcast", "the root is"}));
  EXPECT_TRUE(throws([&] { world.set_timeout({}); }, {"set_timeout", "0 ms"}));
}

TEST_F(InSeveralRanks, ABarrierHoldsAllUntilTheLastHasCome) {
  const ScratchFolder folder;
  const std::string own = folder / "mark";
  const Tensor path = world.all_gather(make(Reals(own.begin(), own.end()), kChar)).back();
  if (rank == size - 1) {
    usleep(100'000);
    folder.write("mark", "here");
  }
  world.barrier();
  EXPECT_EQ(bytes_in({static_cast<const char*>(path.data_ptr()), path.nbytes()}), "here");
  world.barrier();
}

TEST_F(InSeveralRanks, CallsThatDifferThrowOnAllAndSpoilNothing) {
  EXPECT_TRUE(throws([&] { world.all_reduce(ones({rank == 1 ? 3 : 2})); }, {"all_reduce", "float32[2]", "float32[3]"}));
  EXPECT_TRUE(
      throws([&] { rank == 0 ? world.barrier() : void(world.broadcast(ones({2}))); }, {"a barrier", "a broadcast"}));
  EXPECT_TRUE(holds(world.all_reduce(ones({1})), {size}));
}

TEST_F(InSeveralRanks, ModelsThatDifferAreNamedByTheirParameter) {
  const bool is_odd_one = rank == size - 1;
  const nn::Sequential wider({{"in", nn::Linear(2, 3)}, {"out", nn::Linear(3, is_odd_one ? 5 : 4)}});
  EXPECT_TRUE(
      throws([&] { world.broadcast(wider->state_dict()); }, {"'out.weight' is float32[4, 3]", "float32[5, 3]"}));
  const auto options = distributed::DistributedOptions().names(wider->named_parameters());
  EXPECT_TRUE(throws([&] { distributed::DistributedOptimizer(world, optim::SGD(wider->parameters(), 1), options); },
                     {"DistributedOptimizer: parameter 2 ('out.weight')", "float32[5, 3]"}));
  const nn::Linear biased(nn::LinearOptions(2, 3).bias(is_odd_one));
  EXPECT_TRUE(throws([&] { world.broadcast(biased->state_dict()); }, {"'bias' is missing at rank 0"}));
}

TEST_F(InSeveralRanks, ShareTheCoresAndTheGpus) {
  cpu_set_t machine;
  ASSERT_EQ(sched_getaffinity(getppid(), sizeof(machine), &machine), 0);
  if (std::getenv("WICK_NUM_THREADS") == nullptr && std::getenv("OMP_NUM_THREADS") == nullptr) {
    EXPECT_LE(get_num_threads(), std::max(CPU_COUNT(&machine) / world.size(), 1));
  }
  if (!is_testing_cuda()) return;
  EXPECT_EQ(cuda::current_device(), world.rank() % cuda::device_count());
  world.all_reduce(here({1}));
  const char* expected = std::getenv("WICK_TEST_TRANSPORT");
  EXPECT_TRUE(expected == nullptr || world.gpu_transport() == expected) << world.gpu_transport();
}

}  // namespace
}  // namespace wick::test

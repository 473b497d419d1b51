// Compiled calls among other threads and processes.

#include "tests/compile/models.h"

#include <sys/wait.h>
#include <unistd.h>
#include <wick/compile/backend.h>

#include <future>
#include <latch>
#include <thread>

namespace wick::test {
namespace {

TEST(CompiledThreads, ShareOneGraphInInferenceAndInTraining) {
  for (const bool trains : {false, true}) {
    nn::Sequential model = make_mlp();
    const auto fast = compile(model, CompileOptions().mode("reduce-overhead"));
    const auto work = [&](int seed) {
      const AutoGradMode mode(trains);
      for (int i = 0; i < 20; ++i) {
        const Tensor x = noise({2, 6}, (seed * 100) + i);
        const Tensor actual = fast(x);
        const Tensor expected = model->forward(x);
        EXPECT_TRUE(matches(actual, expected, 1e-6));
        const auto gradient = [&](const Tensor& y) { return autograd::grad({y.sum()}, {model->parameters()[0]})[0]; };
        if (trains) {
          EXPECT_TRUE(matches(gradient(actual), gradient(expected), 1e-6));
        }
      }
    };
    {
      const std::array threads{std::jthread(work, 0), std::jthread(work, 1), std::jthread(work, 2)};
    }
    EXPECT_EQ(fast.stats().compilations, 1);
    EXPECT_EQ(fast.stats().replays, 59);
  }
}

TEST(CompiledThreads, SeeWhatTheFunctionHasCalledSoFar) {
  const auto function = [](const Tensor& x) {
    const Tensor doubled = x * 2;
    const Tensor squared = std::async(std::launch::async, [&] { return doubled.square(); }).get();
    const Tensor before = x + squared;
    std::jthread([&] { x.add_(100); }).join();
    const Tensor rows = before.repeat({4, 1});
    parallel_for(0, 4, 1, [&](int64_t first, int64_t end) { rows.slice(0, first, end).add_(x); });
    return rows.sum(0);
  };
  const ThreadCount threads(2);
  const auto fast = compile(function);
  for (int call = 0; call < 3; ++call) EXPECT_TRUE(holds(fast(make({1, 2})), {4 * 106, 4 * 120}));
}

TEST(CompiledThreads, LoseNoUpdateThatALockGuards) {
  constexpr int kCalls = 200;
  std::mutex mutex;
  const Tensor total = zeros({64});
  const Tensor weight = ones({64}).requires_grad_();
  const auto fast = compile([&](const Tensor& x) {
    {
      const std::scoped_lock lock(mutex);
      total.add_(x);
    }
    return (x * weight).sum();
  });
  const auto work = [&] {
    for (int call = 0; call < kCalls; ++call) fast(ones({64})).backward();
  };
  {
    const std::array threads{std::jthread(work), std::jthread(work), std::jthread(work)};
  }
  EXPECT_TRUE(holds(total, Reals(64, 3 * kCalls)));
  EXPECT_TRUE(holds(weight.grad(), Reals(64, 3 * kCalls)));
}

/// Stops one thread at some point, while another forks.
class ForkingThreads : public testing::Test {
 protected:
  void pause() {
    if (has_paused_.exchange(true)) return;
    paused_.count_down();
    forked_.wait();
  }

  /// Runs `work` on a thread, and `check` in a child that is forked when that pauses. Returns what `check` did.
  bool in_child_during(const std::function<void()>& work, const std::function<bool()>& check) {
    const std::jthread thread(work);
    paused_.wait();
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(check() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    forked_.count_down();
    return status == 0;
  }

 private:
  std::atomic<bool> has_paused_ = false;
  std::latch paused_{1};
  std::latch forked_{1};
};

TEST_F(ForkingThreads, LeaveAChildTheFunctionAndTheKernelsThatWereDeferred) {
  Tensor kept;
  const auto fast = compile([&](const Tensor& x) {
    kept = x + 1;
    pause();
    return kept * 2;
  });
  EXPECT_TRUE(in_child_during([&] { fast(make({1})); },
                              [&] { return holds(kept, {2}) && holds(replayed(fast, make({2})), {6}); }));
}

TEST_F(ForkingThreads, LeaveAChildAFunctionThatWasBeingCompiled) {
  register_compile_backend("pausing", [this](CapturedGraph& /*graph*/) { pause(); });
  const auto fast = compile([](const Tensor& x) { return x + 1; }, CompileOptions().backend("pausing"));
  EXPECT_TRUE(in_child_during([&] { fast(make({1})); }, [&] { return holds(replayed(fast, make({2})), {3}); }));
}

}  // namespace
}  // namespace wick::test

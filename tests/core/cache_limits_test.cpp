// The host allocator's cache must leave memory for the rest of the program.

#include "src/core/cgroup.h"
#include "tests/support/assertions.h"
#include "tests/support/fresh_process.h"
#include "tests/support/scratch_folder.h"

#include <wick/cpu.h>
#include <wick/ops.h>

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>

namespace wick::test {
namespace {

constexpr size_t kMegabyte = 1 << 20;

/// Allocates and frees that many blocks of a megabyte, so that the cache holds them.
void free_blocks(size_t count) {
  std::vector<Tensor> blocks(count);
  for (Tensor& block : blocks) block = empty({kMegabyte}, kByte);
}

size_t address_space() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

void limit_address_space(size_t bytes) {
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_AS, &limit);
}

class MemoryLimitDeathTest : public testing::Test {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer has an allocator of its own, and reserves terabytes of addresses";
#endif
    // A child that starts afresh has no free memory in its heap.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  /// Leaves 60 MB in the cache, and hardly any other memory.
  static void cache_what_is_left() {
    free_blocks(60);
    limit_address_space(address_space() + kMegabyte);
  }

  static std::vector<Tensor> small_tensors(size_t megabytes) {
    std::vector<Tensor> tensors(megabytes * 64);
    for (Tensor& tensor : tensors) tensor = empty({kMegabyte / 64}, kByte);
    return tensors;
  }
};

TEST_F(MemoryLimitDeathTest, TheCacheMakesWayForSmallTensorsWhateverTheNewHandler) {
  expect_in_child([] {
    cache_what_is_left();
    std::set_new_handler(nullptr);
    const std::vector<Tensor> tensors = small_tensors(40);
    return testing::AssertionResult(cpu::memory_cached() == 0);
  });
}

TEST_F(MemoryLimitDeathTest, TheCacheMakesWayForOperatorNew) {
  expect_in_child([] {
    cache_what_is_left();
    const std::vector<char> scratch(40 * kMegabyte);
    return testing::AssertionResult(cpu::memory_cached() == 0);
  });
}

TEST_F(MemoryLimitDeathTest, ASmallTensorThatDoesNotFitThrows) {
  expect_in_child([] {
    cache_what_is_left();
    return throws([] { small_tensors(100); }, {"cannot allocate"});
  });
}

TEST_F(MemoryLimitDeathTest, TheCacheTakesAQuarterOfTheLimitAtMost) {
  expect_in_child([] {
    free_blocks(1);
    const size_t limit = address_space() + (1000 * kMegabyte);
    limit_address_space(limit);
    free_blocks(900);
    return testing::AssertionResult(cpu::memory_cached() > 0 && cpu::memory_cached() <= limit / 4)
           << cpu::memory_cached();
  });
}

TEST(IdleBlocks, GoWithoutAnotherCall) {
  free_blocks(100);
  ASSERT_GE(cpu::memory_cached(), 100 * kMegabyte);
  for (int tick = 0; tick < 600 && cpu::memory_cached() > 64 * kMegabyte; ++tick)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_LE(cpu::memory_cached(), 64 * kMegabyte);
}

TEST(Cgroups, GiveTheLowestLimitOnTheWayToTheRoot) {
  const ScratchFolder folder;
  const auto write = [&folder](const std::string& name, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(folder / name).parent_path());
    std::ofstream(folder / name) << text << '\n';
  };
  const auto limit_for = [&](const char* membership) {
    write("membership", membership);
    return cgroup_memory_limit(folder / "membership", folder / "fs");
  };
  write("fs/jobs/memory.max", "3000");
  write("fs/jobs/one/memory.max", "max");
  write("fs/jobs/two/memory.high", "2000");
  write("fs/memory/memory.limit_in_bytes", "5000");
  EXPECT_EQ(limit_for("0::/jobs/one"), 3000U);
  EXPECT_EQ(limit_for("0::/jobs/two"), 2000U);
  EXPECT_EQ(limit_for("0::/"), SIZE_MAX);
  EXPECT_EQ(limit_for("5:cpu,cpuacct:/jobs\n4:memory:/as/the/host/sees/it\n0::/"), 5000U);
}

}  // namespace
}  // namespace wick::test

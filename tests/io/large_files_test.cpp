// Files that are too large to be read whole when they are opened, and mappings.

#include "tests/io/files.h"
#include "tests/support/fresh_process.h"

#include <filesystem>
#include <fstream>

namespace wick::test {
namespace {

constexpr int64_t kCount = 1'500'000;
constexpr size_t kBytes = kCount * sizeof(float);

class LargeFiles : public testing::Test {
 protected:
  LargeFiles() { io::save({{"x", x}, {"small.x", ramp()}}, path); }

  /// Overwrites the file in place, as `cp` does, with other contents of the same size.
  void overwrite() const {
    std::ofstream file(path, std::ios::binary);
    save(StateDict{{"x", -x}, {"small.x", ramp()}}, file);
  }

  ScratchFolder folder;
  std::string path = folder / "weights";
  Tensor x = arange(kCount, kFloat);
};

/// An upper bound on the peak tensor memory of `work`. It counts the cache, which still holds what `work` freed.
size_t memory_taken(FunctionRef<void()> work) {
  cpu::empty_cache();
  const size_t before = cpu::memory_allocated();
  work();
  return cpu::memory_allocated() + cpu::memory_cached() - before;
}

TEST_F(LargeFiles, LoadedTensorsOutliveTheirFile) {
  const StateDict loaded = io::load(path);
  EXPECT_FALSE(has_loaded(path));
  overwrite();
  EXPECT_TRUE(equal(loaded["x"], x));
  std::ofstream file(path, std::ios::binary);
  save(loaded, file);
  EXPECT_TRUE(equal(io::load(path)["x"], x));
}

TEST_F(LargeFiles, AnArchiveCanBeStreamedBackToItsOwnFile) {
  const serialize::InputArchive archive = open_archive(path);
  std::ofstream file(path, std::ios::binary);
  save(archive.tensors(), file);
  EXPECT_TRUE(equal(io::load(path)["x"], x));
}

TEST_F(LargeFiles, ALoadInProgressOutlivesASaveAndNoticesAnOverwrite) {
  const auto open_lazily = [this] {
    serialize::InputArchive archive;
    detail::ArchiveReader::with([&archive](serialize::InputArchive& opened) { archive = opened; }, path);
    return archive;
  };
  const serialize::InputArchive replaced = open_lazily();
  io::save({{"x", x + 1}, {"small.x", ramp()}}, path);
  EXPECT_TRUE(equal(read<Tensor>(replaced, "x"), x));

  serialize::InputArchive overwritten = open_lazily();
  overwrite();
  EXPECT_TRUE(throws([&] { read<Tensor>(overwritten, "x"); }, {path, "overwritten"}));
  std::filesystem::resize_file(path, 0);
  nn::Module module;
  const Tensor buffer = module.register_buffer("x", ones({kCount}));
  EXPECT_TRUE(throws([&] { module.load(overwritten); }, {path, "overwritten"}));
  EXPECT_TRUE(equal(buffer, ones({kCount})));
}

TEST_F(LargeFiles, LoadingTakesTheMemoryOfWhatIsAskedFor) {
  EXPECT_LT(memory_taken([&] { io::load(path); }), kBytes * 5 / 4);
  EXPECT_LT(memory_taken([&] { io::load(path, "small"); }), kBytes / 100);
  EXPECT_LT(memory_taken([&] { io::map(path); }), kBytes / 100);
  StateDict weights;
  EXPECT_LT(memory_taken([&] { load(weights, path); }), kBytes * 5 / 4);
  EXPECT_TRUE(equal(weights["x"], x));

  nn::Module module;
  const Tensor buffer = module.register_buffer("x", zeros({kCount}, kDouble));
  module.register_module("small", std::make_shared<nn::Module>())->register_buffer("x", zeros({2, 3}));
  std::ifstream stream(path, std::ios::binary);
  EXPECT_LT(memory_taken([&] { load(module, stream); }), kBytes * 3 / 4);
  EXPECT_TRUE(equal(buffer, x.to(kDouble)));
}

TEST_F(LargeFiles, AnArchiveOutlivesItsStream) {
  serialize::InputArchive archive;
  {
    std::ifstream stream(path, std::ios::binary);
    archive.load_from(stream);
  }
  overwrite();
  EXPECT_TRUE(equal(read<Tensor>(archive, "x"), x));
}

TEST_F(LargeFiles, WritesToAMappedTensorStayOutOfTheFile) {
  const Tensor mapped = io::map(path)["x"];
  EXPECT_TRUE(has_loaded(path));
  EXPECT_TRUE(equal(mapped, x));
  mapped.zero_();
  EXPECT_TRUE(equal(io::load(path)["x"], x));
}

TEST_F(LargeFiles, AModuleCanTakeMappedTensorsAsTheyAre) {
  nn::Module module;
  const Tensor parameter = module.register_parameter("x", zeros({kCount}, kHalf));
  const Tensor tied = module.register_buffer("tied", parameter.detach());
  const StateDict mapped = io::map(path);
  module.load_state_dict(mapped, /*strict=*/false, /*assign=*/true);
  EXPECT_EQ(parameter.const_data_ptr(), mapped["x"].const_data_ptr());
  EXPECT_EQ(tied.const_data_ptr(), mapped["x"].const_data_ptr());
  EXPECT_TRUE(parameter.requires_grad() && equal(parameter, x));
  EXPECT_TRUE(throws([&] { module.load_state_dict({{"x", x.to(kLong)}}, false, true); }, {"x (int64"}));
}

TEST(Mapping, GivesWhatLoadingDoesForEveryFormat) {
  for (const char* name : {"dtypes.safetensors", "dtypes.zip.pt", "dtypes.stream.pt", "sharded", "views.zip.pt",
                           "dtypes.npz", "big_endian_fortran.npz", "big_endian.pt", "float32.npy"}) {
    EXPECT_TRUE(same_weights(io::map(sample_file(name)), io::load(sample_file(name)))) << name;
  }
  EXPECT_TRUE(io::map(sample_file("dtypes.zip.pt"))["float32"].storage().impl().is_borrowed());
}

}  // namespace
}  // namespace wick::test

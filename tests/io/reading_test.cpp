// Files that Python's libraries, LibTorch and released versions of Wick wrote.

#include "tests/io/files.h"
#include "tests/io/samples/model.h"

#include <filesystem>
#include <sstream>

namespace wick::test {
namespace {

StateDict load_sample(const std::string& name, const std::string& prefix = {}) {
  return io::load(sample_file(name), prefix);
}

TEST(Reading, EveryDtypeLoadsFromEveryFormat) {
  for (const char* name : {"dtypes.safetensors", "dtypes.zip.pt", "dtypes.stream.pt", "sharded", "sharded_bin",
                           "sharded/model.safetensors.index.json", "sharded_bin/pytorch_model.bin.index.json"}) {
    EXPECT_TRUE(same_weights(load_sample(name), every_dtype())) << name;
  }
  StateDict numpy_has = every_dtype();
  numpy_has.erase("bfloat16");
  for (const char* name : {"dtypes.npz", "big_endian_fortran.npz", "zip64.npz"}) {
    EXPECT_TRUE(same_weights(load_sample(name), numpy_has)) << name;
  }
}

TEST(Reading, ContentDecidesTheFormat) {
  const ScratchFolder folder;
  const std::string pickle = folder.write("a.safetensors", bytes_in(sample_file("dtypes.zip.pt")));
  const std::string safetensors = folder.write("a.npz", bytes_in(sample_file("dtypes.safetensors")));
  for (const std::string& path : {pickle, safetensors}) EXPECT_TRUE(same_weights(io::load(path), every_dtype()));
}

TEST(Reading, HeaderLengthThatLooksLikeAnotherFormat) {
  const ScratchFolder folder;
  // These header lengths look like the start of a zip, a pickle, a gzip file, HTML and JSON.
  for (const size_t length : {0x4b50, 0x0280, 0x8b1f, 0x3c, 0x7b}) {
    std::string header = R"({"x":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}})";
    header.resize(length, ' ');
    EXPECT_TRUE(holds(io::load(folder.write("x", with_header(header, "\7")))["x"], {7})) << length;
  }
}

TEST(Reading, MisalignedElements) {
  const ScratchFolder folder;
  const std::string header = R"({"x":{"dtype":"I32","shape":[1],"data_offsets":[0,4]}} )";
  const Tensor x = io::map(folder.write("x", with_header(header, {1, 1, 0, 0})))["x"];
  EXPECT_EQ(reinterpret_cast<uintptr_t>(x.const_data_ptr()) % 4, 0);
  EXPECT_TRUE(holds(x, {257}));
}

TEST(Reading, ViewsKeepTheirStorageOffsetsAndStrides) {
  for (const char* name : {"views.zip.pt", "views.stream.pt"}) {
    const StateDict views = load_sample(name);
    EXPECT_TRUE(matches(views["transposed"], arange(12, kFloat).view({3, 4}).t()));
    EXPECT_EQ(views["transposed"].strides(), Ints({1, 4}));
    EXPECT_TRUE(holds(views["sliced"], {3, 5, 7, 9}));
    EXPECT_TRUE(holds(views["noted"], {1, 1}));
    EXPECT_EQ(views["empty_long"].scalar_type(), kLong);
    views["base"].neg_();
    EXPECT_TRUE(holds(views["expanded"], {-5, -5, -5, -5}));
    EXPECT_TRUE(holds(views["parameter"], {-8, -9, -10, -11}));
  }
}

TEST(Reading, AnArchiveGivesEachViewMemoryOfItsOwn) {
  StateDict views;
  load(views, sample_file("views.zip.pt"));
  for (const char* key : {"base", "sliced"}) views[key].zero_();
  EXPECT_TRUE(matches(views["transposed"], arange(12, kFloat).view({3, 4}).t()));
  EXPECT_TRUE(holds(views["parameter"], {8, 9, 10, 11}));
  EXPECT_TRUE(holds(views["expanded"], {5, 5, 5, 5}));
}

TEST(Reading, TensorsFromAGpuOrABigEndianMachine) {
  for (const char* name : {"gpu.zip.pt", "gpu.stream.pt", "big_endian.pt"}) {
    Tensor tensor;
    load(tensor, sample_file(name));
    EXPECT_TRUE(tensor.is_cpu());
    EXPECT_TRUE(matches(tensor, ramp())) << name;
  }
}

TEST(Reading, PythonsTrainingGoesOnInWick) {
  for (const char* format : {"zip", "stream"}) {
    for (const int protocol : {2, 3, 4, 5}) {
      const std::string name = str("training.", format, '.', protocol, ".pt");
      SCOPED_TRACE(name);
      const StateDict all = load_sample(name);
      EXPECT_TRUE(holds(all["mean"], {200, 201, 202, 203, 204, 205}));
      EXPECT_TRUE(holds(all["pair.0"], {0}));
      EXPECT_TRUE(same_weights(io::under(all, "model.module"), load_sample(name, "model.module.")));

      nn::Sequential model = sample::make_model();
      model->load_state_dict(io::under(all, "model.module."));
      EXPECT_TRUE(matches(sample::evaluate(model), all["output"], 1e-6));

      const serialize::InputArchive archive = open_archive(sample_file(name));
      optim::Adam optimizer(model->parameters());
      auto saved = read<serialize::InputArchive>(archive, "optimizer");
      optimizer.load(saved);
      sample::take_step(model, optimizer);
      EXPECT_TRUE(matches(sample::evaluate(model), all["next_output"], 1e-5));

      EXPECT_EQ(read(archive, "epoch").toInt(), 3);
      EXPECT_EQ(read(archive, "tokens").toInt(), -(int64_t{1} << 40));
      EXPECT_EQ(read(archive, "best").toDouble(), 0.25);
      EXPECT_EQ(read(archive, "history.1.loss").toDouble(), 0.5);
      EXPECT_EQ(read(archive, "arguments.name").toStringRef(), "déjà vu");
    }
  }
}

TEST(Reading, APrefixMustMatchWholeNames) {
  EXPECT_TRUE(throws([] { load_sample("training.zip.2.pt", "mod"); }, {"io::load", "'mod'", "training.zip.2.pt"}));
  EXPECT_TRUE(throws([] { io::under(every_dtype(), "float"); }, {"io::under", "'float'", "'scalar'"}));
}

TEST(Reading, ADtypeThatWickLacksMattersOnlyWhenAskedFor) {
  EXPECT_TRUE(holds(load_sample("rare_dtypes.pt", "model")["weight"], {1}));
  EXPECT_TRUE(holds(load_sample("extras.pt", "model")["weight"], {1}));
}

TEST(Reading, ComplexNumbers) {
  const Tensor z = load_sample("rare_dtypes.pt", "complex")["x"];
  EXPECT_EQ(z.scalar_type(), kComplexFloat);
  EXPECT_TRUE(holds(view_as_real(z), {1, 0}));
  for (const ScalarType dtype : {kFloat, kDouble}) {
    const Tensor saved = view_as_complex(noise({3, 2}, 1, dtype));
    std::stringstream file;
    save(saved, file);
    Tensor loaded;
    load(loaded, file);
    EXPECT_TRUE(loaded.scalar_type() == saved.scalar_type() && loaded.equal(saved));
  }
}

TEST(Reading, NothingIsDroppedInSilence) {
  std::vector<Tensor> list;
  EXPECT_TRUE(throws([&] { load(list, sample_file("list_with_none.pt")); }, {"no plain list"}));
  optim::Adam coupled({ones({1}, requires_grad())});
  EXPECT_TRUE(throws([&] { load(coupled, sample_file("adamw.pt")); }, {"AdamW"}));
}

TEST(Reading, Npy) {
  for (const char* name : {"float32.npy", "version2.npy", "version3.npy"}) {
    EXPECT_TRUE(matches(io::load_npy(sample_file(name)), ramp())) << name;
  }
  EXPECT_TRUE(matches(io::load_npy(sample_file("scalar.npy")), every_dtype()["scalar"]));
  EXPECT_TRUE(matches(io::load_npy(sample_file("empty.npy")), every_dtype()["empty"]));
  EXPECT_TRUE(matches(io::load_npy(sample_file("vector.npy")), make({1, 0}, kBool)));
}

/// The parameter is the prefix and the suffix of the name of each file that samples/write.cpp writes.
class ReadingCheckpoints : public testing::TestWithParam<std::pair<std::string, std::string>> {
 protected:
  static std::string path(const std::string& name) { return sample_file(GetParam().first + name + GetParam().second); }
};

INSTANTIATE_TEST_SUITE_P(, ReadingCheckpoints,
                         testing::Values(std::pair("libtorch.", ".pt"), std::pair("wick-1.", ".safetensors")));

TEST_P(ReadingCheckpoints, TrainingGoesOn) {
  nn::Sequential model = sample::make_model();
  optim::Adam optimizer(model->parameters());
  load(model, path("module"));
  load(optimizer, path("optimizer"));
  EXPECT_TRUE(matches(sample::evaluate(model), io::load(path("archive"))["output"], 1e-6));
  sample::take_step(model, optimizer);
  EXPECT_TRUE(matches(sample::evaluate(model), io::load(path("next_output"))["0"], 1e-5));
}

TEST_P(ReadingCheckpoints, TensorsAndLists) {
  Tensor tensor;
  load(tensor, path("tensor"));
  EXPECT_TRUE(matches(tensor, make({0, 3, 1, 4, 2, 5}, {3, 2})));
  EXPECT_TRUE(tensor.requires_grad());
  std::vector<Tensor> list;
  load(list, path("list"));
  ASSERT_EQ(list.size(), 2);
  EXPECT_TRUE(matches(list[0], arange(3)));
  EXPECT_TRUE(matches(list[1], ones({2}, kBool)));
}

TEST_P(ReadingCheckpoints, PlainValues) {
  const serialize::InputArchive archive = open_archive(path("archive"));
  EXPECT_TRUE(same_weights(read<serialize::InputArchive>(archive, "model").tensors(), io::load(path("module"))));
  EXPECT_EQ(read(archive, "epoch").toInt(), 3);
  EXPECT_EQ(read(archive, "loss").toDouble(), 0.1);
  EXPECT_TRUE(read(archive, "done").toBool());
  EXPECT_EQ(read(archive, "note").toStringRef(), "déjà vu");
  EXPECT_EQ(read(archive, "sizes").toIntVector(), Ints({4, -5}));
  EXPECT_EQ(read(archive, "rates").toDoubleVector(), Reals({0.5, 1e-30}));
  EXPECT_TRUE(holds(cat(read(archive, "parts").toTensorVector()), {0, 1, 1}));
}

TEST(Reading, WicksSchedulersSamplersAndGenerators) {
  optim::SGD optimizer({zeros({1}, requires_grad())}, 1.0);
  optim::StepLR scheduler(optimizer, 1000);
  load(scheduler, sample_file("wick-1.scheduler.safetensors"));
  for (int step = 0; step < 2; ++step) scheduler.step();
  EXPECT_EQ(optimizer.param_groups()[0].options().get_lr(), 0.125);

  data::samplers::SequentialSampler sampler(5);
  load(sampler, sample_file("wick-1.sampler.safetensors"));
  EXPECT_EQ(sampler.next(9), std::vector<size_t>({2, 3, 4}));

  const Generator loaded(0);
  load(loaded, sample_file("wick-1.generator.safetensors"));
  EXPECT_TRUE(matches(rand({4}, loaded), rand({4}, Generator(42))));
}

}  // namespace
}  // namespace wick::test

#include "src/core/dtype_info.h"
#include "tests/io/files.h"
#include "tests/support/mirror_device.h"

#include <cmath>

namespace wick::test {
namespace {

class Writing : public testing::Test {
 protected:
  ScratchFolder folder;
  std::string path = folder / "weights";
};

TEST_F(Writing, EveryDtypeAndLayoutComesBack) {
  StateDict weights = every_dtype();
  weights.insert("transposed", noise({3, 5}).t());
  weights.insert("expanded", noise({3, 1}).expand({3, 2}));
  weights.insert("channels last", noise({2, 3, 2, 2}).contiguous(MemoryFormat::ChannelsLast));
  weights.insert("\"odd\\\n 키", make({kNan, -kInf}));
  weights.insert("on a device", ramp().to(mirror_device()));
  io::save(weights, path);
  EXPECT_TRUE(same_weights(io::load(path), weights));
  EXPECT_EQ(io::load(path).keys(), weights.keys());
  EXPECT_TRUE(mentions(bytes_in(path), {R"("wick.format_version":"1")", R"("format":"pt")"}));
}

TEST_F(Writing, EachRowOfTheDtypeTableComesBackOrIsRefused) {
  // Bytes of 0 and 1 are valid elements of any dtype, and viewing them needs no kernel for it.
  const Tensor bytes = (noise({48}) > 0).to(kByte);
  for (const DtypeInfo& info : kDtypeInfos) {
    const Tensor tensor = bytes.view(info.dtype);
    const auto expect_round_trip = [&](std::string_view code, const auto& save, const auto& load) {
      if (code.empty()) {
        EXPECT_TRUE(throws(save, {info.name}));
        return;
      }
      save();
      const Tensor loaded = load();
      EXPECT_EQ(loaded.scalar_type(), info.dtype);
      EXPECT_TRUE(matches(loaded.view(kByte), bytes)) << info.name;
    };
    expect_round_trip(
        info.safetensors, [&] { io::save({{"odd", bytes.narrow(0, 0, 3)}, {"x", tensor}}, path); },
        [&] { return io::map(path)["x"]; });
    expect_round_trip(info.numpy, [&] { io::save_npy(tensor, path); }, [&] { return io::load_npy(path); });
  }
}

TEST_F(Writing, NpyHasNumPysOwnBytes) {
  for (const char* name : {"float32.npy", "scalar.npy", "empty.npy", "vector.npy"}) {
    io::save_npy(io::load_npy(sample_file(name)), path);
    EXPECT_EQ(bytes_in(path), bytes_in(sample_file(name))) << name;
  }
  for (const ScalarType dtype : kEveryDtype) {
    if (dtype == kBFloat16) continue;
    io::save_npy(ramp(dtype).t(), path);
    EXPECT_TRUE(matches(io::load_npy(path), ramp(dtype).t()));
  }
  EXPECT_TRUE(throws([&] { io::save_npy(ramp(kBFloat16), path); }, {"io::save_npy", "bfloat16"}));
}

TEST_F(Writing, BadArgumentsLeaveTheOldFileWhole) {
  io::save(every_dtype(), path);
  EXPECT_TRUE(throws([&] { io::save({{"x", Tensor()}}, path); }, {"io::save", "'x' is undefined"}));
  EXPECT_TRUE(throws([&] { io::save({{"\xff", ramp()}}, path); }, {"io::save", "UTF-8"}));
  EXPECT_TRUE(throws([&] { io::save(StateDict(), folder / "absent/x"); }, {"absent/x", "No such file"}));
  EXPECT_TRUE(throws([&] { io::save(StateDict(), folder.path()); }, {folder.path(), "directory"}));
  EXPECT_TRUE(same_weights(io::load(path), every_dtype()));
}

TEST(Archives, StreamsAndBuffers) {
  std::stringstream stream;
  save(ramp(), stream);
  Tensor from_stream;
  load(from_stream, stream);
  EXPECT_TRUE(matches(from_stream, ramp()));

  const std::string bytes = stream.str();
  Tensor from_buffer;
  load(from_buffer, bytes.data(), bytes.size(), mirror_device());
  EXPECT_EQ(from_buffer.device(), mirror_device());
  EXPECT_TRUE(matches(from_buffer, ramp()));

  std::stringstream pair;
  save({ramp(), ramp(kLong)}, pair);
  pair.seekg(0, std::ios::end);
  std::vector<Tensor> list;
  load(list, pair);
  EXPECT_TRUE(matches(list.at(1), ramp(kLong)));

  stream.setstate(std::ios::badbit);
  EXPECT_TRUE(throws([&] { save(ramp(), stream); }, {"save", "the stream"}));
  EXPECT_TRUE(throws([&] { load(from_stream, stream); }, {"load", "the stream"}));
}

TEST_F(Writing, PlainValuesComeBackExactly) {
  const Reals reals{0.1, -0.0, 5e-324, 1.7976931348623157e308, kInf, -kInf, 3};
  serialize::OutputArchive saved;
  saved.write("reals", reals);
  saved.write("nan", kNan);
  saved.write("least", std::numeric_limits<int64_t>::min());
  saved.write("nothing", serialize::OutputArchive());
  saved.write("empty", std::vector<Tensor>());
  EXPECT_TRUE(throws([&] { saved.write("nan", 1); }, {"'nan'", "already"}));
  saved.save_to(path);

  const serialize::InputArchive archive = open_archive(path);
  EXPECT_EQ(archive.keys(), Keys({"reals", "nan", "least", "nothing", "empty"}));
  EXPECT_TRUE(read(archive, "empty").toTensorVector().empty());
  EXPECT_EQ(read(archive, "reals").toDoubleVector(), reals);
  EXPECT_TRUE(std::isnan(read(archive, "nan").toDouble()));
  EXPECT_EQ(read(archive, "least").toInt(), std::numeric_limits<int64_t>::min());
  EXPECT_TRUE(read<serialize::InputArchive>(archive, "nothing").keys().empty());
  EXPECT_TRUE(throws([&] { read<Tensor>(archive, "real"); }, {path, "'real'", "'reals'"}));
}

}  // namespace
}  // namespace wick::test

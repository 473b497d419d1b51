#include "tests/io/files.h"

#include <sys/stat.h>

namespace wick::test {
namespace {

using namespace std::string_literals;

class BadFiles : public testing::Test {
 protected:
  testing::AssertionResult refuses(const std::string& bytes, std::string_view cause) const {
    return refuses_path(folder_.write("weights", bytes), cause);
  }

  static testing::AssertionResult refuses_path(const std::string& path, std::string_view cause) {
    return throws([&] { io::load(path); }, {"io::load", path, cause});
  }

  /// A safetensors file of one tensor, with these members and eight bytes.
  static std::string tensor_with(const std::string& members) {
    return with_header(R"({"x":{)" + members + "}}", std::string(8, '\0'));
  }

  const ScratchFolder& folder() const { return folder_; }

 private:
  ScratchFolder folder_;
};

TEST_F(BadFiles, WhatIsTakenForWeightsIsNamed) {
  EXPECT_TRUE(refuses("", "is empty"));
  EXPECT_TRUE(refuses("version https://git-lfs.github.com/spec/v1\noid sha256:80c4\nsize 46807446\n", "Git LFS"));
  EXPECT_TRUE(refuses("\n<!DOCTYPE html><html><body>404</body></html>", "HTML"));
  EXPECT_TRUE(refuses(R"({"error":"Repository not found"})", "Repository not found"));
  EXPECT_TRUE(refuses("Entry not found", "Entry not found"));
  EXPECT_TRUE(refuses(std::string(64, '\0'), "interrupted"));
  EXPECT_TRUE(refuses_path(sample_file("plain.pickle"), "torch.save"));
}

TEST_F(BadFiles, WhatIsNoFileIsNamed) {
  EXPECT_TRUE(refuses_path(folder() / "absent", "No such file"));
  EXPECT_TRUE(refuses_path(folder().path(), "model.safetensors"));
  ASSERT_EQ(mkfifo((folder() / "pipe").c_str(), 0600), 0);
  EXPECT_TRUE(refuses_path(folder() / "pipe", "not a regular file"));
}

TEST_F(BadFiles, EveryTruncationIsAnError) {
  for (const char* name : {"tied.safetensors", "gpu.zip.pt", "gpu.stream.pt", "float32.npy", "libtorch.tensor.pt"}) {
    const std::string bytes = bytes_in(sample_file(name));
    for (size_t length = 1; length < bytes.size(); ++length) {
      ASSERT_TRUE(refuses(bytes.substr(0, length), "truncated")) << name << " at " << length;
    }
  }
}

TEST_F(BadFiles, AChangedByteInAZipIsFound) {
  std::string bytes = bytes_in(sample_file("gpu.zip.pt"));
  const size_t hundred = bytes.find("\0\0\xc8\x42"s);
  ASSERT_NE(hundred, std::string::npos);
  bytes[hundred] = 1;
  EXPECT_TRUE(refuses(bytes, "checksum"));
}

TEST_F(BadFiles, ADamagedTensorLeavesAModuleUnchanged) {
  std::string bytes = bytes_in(sample_file("dtypes.zip.pt"));
  bytes.at(bytes.find("\0\0\xc8\x42\0\0\xfe\x42"s)) = 1;
  nn::Module module;
  const Tensor first = module.register_buffer("int8", zeros({2, 3}));
  module.register_buffer("float32", zeros({2, 3}));
  EXPECT_TRUE(throws([&] { load(module, bytes.data(), bytes.size()); }, {"checksum"}));
  EXPECT_TRUE(matches(first, zeros({2, 3})));
}

TEST_F(BadFiles, WhatWickCannotHoldIsNamed) {
  const std::string zip = bytes_in(sample_file("gpu.zip.pt"));
  EXPECT_TRUE(refuses(zip + zip, "several zips"));
  EXPECT_TRUE(refuses_path(sample_file("sparse.pt"), "to_dense"));
  EXPECT_TRUE(refuses_path(sample_file("records.npy"), "dtype"));
}

TEST_F(BadFiles, UnsoundSafetensorsHeaders) {
  EXPECT_TRUE(refuses(tensor_with(R"("dtype":"F32","shape":[3],"data_offsets":[0,8])"), "8 bytes for"));
  EXPECT_TRUE(refuses(tensor_with(R"("dtype":"F32","shape":[-2],"data_offsets":[0,8])"), "wrong kind"));
  EXPECT_TRUE(refuses(tensor_with(R"("dtype":"F32","shape":[1],"data_offsets":[4,8])"), "gap"));
  EXPECT_TRUE(refuses(tensor_with(R"("dtype":"F32","shape":[1],"data_offsets":[0,4])"), "follow its last"));
  EXPECT_TRUE(refuses(tensor_with(R"("dtype":"F32","shape":[2])"), "offsets"));
  EXPECT_TRUE(refuses(tensor_with(R"("dtype":"F8_E5M2","shape":[8],"data_offsets":[0,8])"), "F8_E5M2"));
  EXPECT_TRUE(refuses(tensor_with(R"("dtype":"U8","shape":[4611686018427387906,4],"data_offsets":[0,8])"), "damaged"));
  EXPECT_TRUE(refuses(with_header(R"({"__metadata__":{"wick.format_version":"2"}})"), "upgrade Wick"));
}

TEST_F(BadFiles, LimitsComeBeforeMemory) {
  EXPECT_TRUE(refuses("\0\0\0\0\0\1\0\0{}"s, "limit is 100000000"));
  EXPECT_TRUE(refuses(tensor_with(R"("more":)" + std::string(5000, '[')), "nesting"));

  EXPECT_TRUE(refuses(with_header(R"({"__metadata__":{"wick.value.)" + std::string(2'000'000, '.') + R"(":"int:1"}})"),
                      "no tensors"));

  std::string ones = "1";
  for (int i = 0; i < 64; ++i) ones += ",1";
  EXPECT_TRUE(refuses(tensor_with(R"("shape":[)" + ones + "]"), "limit is 64"));

  // In a zip's directory, the first extra field of 64 bits is a member's unpacked size.
  std::string zip = bytes_in(sample_file("zip64.npz"));
  const size_t size = zip.find("bool.npy", zip.find("PK\1\2")) + "bool.npy"s.size() + 4;
  zip[size + 6] = 1;
  EXPECT_TRUE(refuses(zip, "claims to unpack"));
}

TEST_F(BadFiles, AnIndexNeedsItsShardsBesideIt) {
  folder().write("shard", bytes_in(sample_file("dtypes.safetensors")));
  EXPECT_TRUE(refuses(R"({"weight_map":{"int8":"absent"}})", "absent"));
  EXPECT_TRUE(refuses(R"({"weight_map":{"int9":"shard"}})", "lacks the tensor 'int9'"));
  EXPECT_TRUE(refuses(R"({"weight_map":{"int8":"../shard"}})", "outside its folder"));
  EXPECT_TRUE(refuses(R"({"weight_map":{"int8":"weights"}})", "holds no weights"));

  io::save({{"a.x", ramp()}}, folder() / "first");
  EXPECT_TRUE(
      matches(io::load(folder().write("index", R"({"weight_map":{"a.x":"first","b.x":"absent"}})"), "a")["x"], ramp()));
}

}  // namespace
}  // namespace wick::test

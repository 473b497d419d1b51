#include <wick/data/mnist.h>

#include "tests/support/assertions.h"
#include "tests/support/scratch_folder.h"

#include <zlib.h>

#include <filesystem>

namespace wick::test {
namespace {

using data::datasets::MNIST;

constexpr const char* kImages = "train-images-idx3-ubyte";
constexpr const char* kLabels = "train-labels-idx1-ubyte";

std::string idx(const Ints& sizes, const Ints& elements) {
  std::string bytes{0, 0, 8, static_cast<char>(sizes.size())};
  for (const int64_t size : sizes) {
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(size >> shift);
  }
  for (const int64_t element : elements) bytes += static_cast<char>(element);
  return bytes;
}

std::string two_images() { return idx({2, 1, 3}, {0, 51, 255, 102, 153, 204}); }

class Mnist : public testing::Test {
 protected:
  void SetUp() override { write(kLabels, idx({2}, {7, 200})); }

  void write(const std::string& name, const std::string& bytes) const { folder_.write(name, bytes); }

  std::string gzipped(const std::string& bytes) const {
    const std::string path = root_ + "/scratch.gz";
    gzFile file = gzopen(path.c_str(), "wb");
    gzwrite(file, bytes.data(), bytes.size());
    gzclose(file);
    return bytes_in(path);
  }

  testing::AssertionResult refuses_images(const std::string& bytes, std::string_view reason) const {
    write(kImages, bytes);
    return throws([this] { MNIST{root_}; }, {"MNIST", kImages, reason});
  }

  ScratchFolder folder_;
  std::string root_ = folder_.path();
};

TEST_F(Mnist, ScalesPixelsAndWidensLabels) {
  write(kImages, two_images());
  MNIST dataset(root_);
  EXPECT_TRUE(dataset.is_train());
  EXPECT_EQ(dataset.size(), 2U);
  EXPECT_TRUE(matches(dataset.images(), make({0, 0.2, 1, 0.4, 0.6, 0.8}, {2, 1, 1, 3}), 1e-7));
  EXPECT_TRUE(matches(dataset.targets(), make({7, 200}, kLong)));
  EXPECT_TRUE(matches(dataset.get(1).data, make({0.4, 0.6, 0.8}, {1, 1, 3}), 1e-7));
  EXPECT_TRUE(holds(dataset.get(1).target, {200}));
  EXPECT_TRUE(throws([&] { dataset.get(2); }, {"MNIST", "no example 2"}));
  EXPECT_TRUE(throws([&] { dataset.get(SIZE_MAX); }, {"no example"}));
}

TEST_F(Mnist, ReadsGzippedFilesAndDottedNames) {
  // More than one chunk of reading, with sizes of more than one byte.
  Ints pixels(1100 * 1000);
  pixels.back() = 255;
  write("t10k-images-idx3-ubyte.gz", gzipped(idx({1, 1100, 1000}, pixels)));
  write("t10k-labels.idx1-ubyte", idx({1}, {3}));
  const MNIST dataset(root_ + '/', MNIST::Mode::kTest);
  EXPECT_FALSE(dataset.is_train());
  EXPECT_TRUE(holds(dataset.images()[0][0][1099].slice(0, 998), {0, 1}));
  EXPECT_TRUE(holds(dataset.targets(), {3}));
}

TEST_F(Mnist, MayBeEmpty) {
  write(kImages, idx({0, 28, 28}, {}));
  write(kLabels, idx({0}, {}));
  EXPECT_EQ(MNIST(root_).size(), 0U);
}

TEST_F(Mnist, NamesTheFileThatIsMissing) {
  std::filesystem::create_directory(root_ + '/' + kImages);
  EXPECT_TRUE(throws([&] { MNIST{root_}; }, {"MNIST", "cannot find", root_ + '/' + kImages, ".gz"}));
}

TEST_F(Mnist, SaysWhatIsWrongWithAFile) {
  EXPECT_TRUE(refuses_images("", "not an IDX file"));
  EXPECT_TRUE(refuses_images("<html>404 Not Found</html>", "not an IDX file"));
  EXPECT_TRUE(refuses_images(idx({2}, {7, 200}), "1 dimensions instead of 3"));
  EXPECT_TRUE(refuses_images(two_images().substr(0, 10), "cut short in its header"));
  EXPECT_TRUE(refuses_images(two_images().substr(0, 20), "need 6 bytes, and it has 4"));
  EXPECT_TRUE(refuses_images(two_images() + 'x', "holds more"));
  EXPECT_TRUE(refuses_images(idx({3, 1, 1}, {1, 2, 3}), "has 3 images but"));
}

TEST_F(Mnist, DoesNotTrustHugeSizes) {
  EXPECT_TRUE(refuses_images(idx({0xffffffff, 0xffff, 0xfff}, {1}), "cut short"));
  EXPECT_TRUE(refuses_images(idx({0xffffffff, 0xffffffff, 0xffffffff}, {1}), "impossible sizes"));
}

TEST_F(Mnist, NoticesDamageToAGzippedFile) {
  std::string bytes = gzipped(two_images());
  for (size_t length = 2; length < bytes.size(); ++length) {
    EXPECT_TRUE(refuses_images(bytes.substr(0, length), "cut short")) << length;
  }
  constexpr size_t kChecksumFromEnd = 8;
  bytes[bytes.size() - kChecksumFromEnd] ^= 1;
  EXPECT_TRUE(refuses_images(bytes, "damaged"));
}

}  // namespace
}  // namespace wick::test

#include <wick/data/mnist.h>

#include "src/data/example_at.h"
#include "src/data/idx.h"

#include <sys/stat.h>

namespace wick::data::datasets {
namespace {

/// The path of a file such as "train-images-idx3-ubyte". Some copies of MNIST have a dot before "idx".
std::string find_file(const std::string& root, const std::string& name, int rank) {
  const std::string stem = root.empty() || root.ends_with('/') ? root + name : root + '/' + name;
  for (const char separator : {'-', '.'}) {
    for (const char* extension : {"", ".gz"}) {
      std::string path = str(stem, separator, "idx", rank, "-ubyte", extension);
      struct stat status = {};
      if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) return path;
    }
  }
  reject("cannot find {}-idx{}-ubyte, with or without .gz; pass the directory that holds the dataset's files", stem,
         rank);
}

}  // namespace

MNIST::MNIST(const std::string& root, Mode mode) : mode_(mode) {
  in_name_of("MNIST", [&] {
    const std::string part = is_train() ? "train" : "t10k";
    const std::string image_path = find_file(root, part + "-images", 3);
    const std::string label_path = find_file(root, part + "-labels", 1);
    const Tensor pixels = read_idx(image_path, 3);
    const Tensor labels = read_idx(label_path, 1);
    require(pixels.size(0) == labels.size(0), "{} has {} images but {} has {} labels; take both from one dataset",
            image_path, pixels.size(0), label_path, labels.size(0));
    images_ = pixels.unsqueeze(1).to(kFloat).div_(255);
    targets_ = labels.to(kLong);
  });
}

Example<> MNIST::get(size_t index) {
  return {example_at("MNIST", images_, index), example_at("MNIST", targets_, index)};
}

optional<size_t> MNIST::size() const { return images_.size(0); }

}  // namespace wick::data::datasets

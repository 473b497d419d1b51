#pragma once

#include <wick/data/dataset.h>

namespace wick::data::datasets {

/// Grey images and their classes in MNIST's file format, which Fashion-MNIST and KMNIST share.
class WICK_API MNIST : public Dataset<MNIST> {
 public:
  enum class Mode : int8_t { kTrain, kTest };

  /// Reads train-images-idx3-ubyte and train-labels-idx1-ubyte, or the two t10k files, from the directory `root`.
  /// They may be gzipped, and then end in ".gz". Throws if one is missing or damaged.
  explicit MNIST(const std::string& root, Mode mode = Mode::kTrain);

  Example<> get(size_t index) override;
  optional<size_t> size() const override;
  bool is_train() const noexcept { return mode_ == Mode::kTrain; }

  /// float32 [N, 1, height, width], from 0 to 1.
  const Tensor& images() const { return images_; }
  /// int64 [N].
  const Tensor& targets() const { return targets_; }

 private:
  Mode mode_;
  Tensor images_;
  Tensor targets_;
};

}  // namespace wick::data::datasets

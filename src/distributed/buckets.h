#pragma once

#include <wick/tensor.h>

namespace wick::distributed {

/// The gradients of some parameters, flattened into one vector. Its dtype has at least 32 bits, so sums do not
/// overflow.
class Bucket {
 public:
  /// `members` are positions in `parameters`, and have one device and one dtype.
  Bucket(TensorList parameters, std::vector<size_t> members);

  const std::vector<size_t>& members() const { return members_; }
  const Tensor& data() const { return data_; }

  /// Fills it with the gradients times `weight`, and with zeros for those that are missing.
  void pack(double weight) const;
  /// Sets a member's gradient to its part of the vector, divided by `divisor`.
  void unpack(size_t member, const Tensor& divisor) const;

 private:
  std::vector<size_t> members_;
  std::vector<Tensor> parameters_;
  Tensor data_;
  std::vector<Tensor> parts_;
};

/// Buckets that are filled with the parameters in the given order, each until it has `bytes`.
std::vector<Bucket> make_buckets(TensorList parameters, const std::vector<size_t>& order, size_t bytes);

}  // namespace wick::distributed

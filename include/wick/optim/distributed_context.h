#pragma once

#include <wick/io/archive.h>

namespace wick::detail {

/// The other processes that train with an optimizer, for `fit` and `GradScaler`, which know nothing of MPI. Every
/// process makes the same calls. This base is a process that is alone.
class WICK_API DistributedContext {
 public:
  virtual ~DistributedContext();

  virtual int rank() const { return 0; }
  virtual int world_size() const { return 1; }

  /// Makes each number its sum over the ranks.
  virtual void all_reduce_sum(std::vector<double>& /*numbers*/) const {}
  /// Each rank's tensor.
  virtual std::vector<Tensor> all_gather(const Tensor& own) const { return {own}; }
  /// Gives every rank what rank 0 has.
  virtual void broadcast_from_rank_0(const StateDict& /*tensors*/) const {}
  virtual void broadcast_from_rank_0(std::string& /*bytes*/) const {}

  virtual void set_batch_size(int64_t /*examples*/) {}
  /// Forgets the batch size and the loss scale.
  virtual void reset_weights() noexcept {}
  virtual void synchronize() {}
  /// Has a later step throw unless all ranks have noted the same.
  virtual void note_loss_scale(double /*scale*/) {}
};

}  // namespace wick::detail

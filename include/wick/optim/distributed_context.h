#pragma once

#include <wick/io/archive.h>

namespace wick::detail {

/// The interface through which `fit` and `GradScaler` reach the other ranks, so that they need no MPI.
/// `DistributedOptimizer` implements it, and the defaults here are those of a single process. Every rank must make the
/// same calls.
class WICK_API DistributedContext {
 public:
  virtual ~DistributedContext();

  virtual int rank() const { return 0; }
  virtual int world_size() const { return 1; }

  /// Replaces each number with its sum over the ranks.
  virtual void all_reduce_sum(std::vector<double>& /*numbers*/) const {}
  /// Returns the tensor of each rank.
  virtual std::vector<Tensor> all_gather(const Tensor& own) const { return {own}; }
  /// Overwrites the argument with the value that rank 0 has.
  virtual void broadcast_from_rank_0(const StateDict& /*tensors*/) const {}
  virtual void broadcast_from_rank_0(std::string& /*bytes*/) const {}

  /// Sets the weight that this rank's gradients have in the next average, including those accumulated so far.
  virtual void set_weight(double /*weight*/) {}
  /// Runs a backward pass whose gradients stay on this rank for now.
  virtual void accumulate_locally(FunctionRef<void()> backward) const { backward(); }
  /// Forgets the weight and the loss scale.
  virtual void reset_weights() noexcept {}
  virtual void synchronize() {}
  /// Records this rank's loss scale. A later step throws if the ranks' scales differ.
  virtual void note_loss_scale(double /*scale*/) {}
};

}  // namespace wick::detail

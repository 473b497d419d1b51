#pragma once

#include <wick/core/arg.h>
#include <wick/distributed/world.h>
#include <wick/optim/distributed_context.h>
#include <wick/optim/optimizer.h>
#include <wick/serialize.h>

namespace wick::distributed {

class Reducer;

struct DistributedOptions {
  /// Gradients are reduced in buckets of about this size. The first is an eighth of it, so that communication starts
  /// early.
  WICK_ARG(size_t, bucket_bytes) = size_t{8} << 20;
  /// Names for error messages, such as `model->named_parameters()`. Without them, errors give a parameter's position.
  WICK_ARG(StateDict, names);
};

/// Totals since the optimizer was made.
struct DistributedStats {
  /// How often the gradients were averaged.
  int64_t averages = 0;
  /// The buckets that have been reduced, and their bytes.
  int64_t buckets = 0;
  int64_t bytes = 0;
  /// The time spent reducing, and the time that `backward` spent waiting for that after its own work was done.
  double seconds_reducing = 0;
  double seconds_waiting = 0;
};

/// Any optimizer, with its gradients averaged over the ranks by the time `backward` returns. Schedulers, `save` and
/// `load` take it as they would the optimizer itself.
class WICK_API DistributedOptimizer : public optim::Optimizer, public detail::DistributedContext {
 public:
  /// Takes ownership of the optimizer, and broadcasts the parameters of rank 0. Throws if the ranks' parameters differ.
  template <std::derived_from<optim::Optimizer> Inner>
  DistributedOptimizer(const World& world, Inner optimizer, const DistributedOptions& options = {})
      : DistributedOptimizer(world, std::unique_ptr<Optimizer>(std::make_unique<Inner>(std::move(optimizer))),
                             options) {}
  DistributedOptimizer(const World& world, std::unique_ptr<Optimizer> optimizer,
                       const DistributedOptions& options = {});
  DistributedOptimizer(DistributedOptimizer&& other) noexcept;
  ~DistributedOptimizer() override;

  /// The loss of a closure is averaged too. Throws on all ranks if their options or their weights have drifted apart.
  Tensor step(LossClosure closure = nullptr) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

  /// The weight of this rank's gradients from now on, for batches of unequal sizes. Call it before `backward`, and
  /// under `no_sync` once for all the passes.
  void set_batch_size(int64_t examples);
  /// Averages the gradients, unless the last `backward` did. `step` calls it.
  void synchronize() override;
  /// For epochs of unequal lengths: every rank calls it after its last batch. It takes part in the other ranks'
  /// reductions until they are done too. It then copies the parameters, the optimizer's state and the state of
  /// `companions` from the rank that trained longest. Pass whatever else changes with each step, such as a `GradScaler`
  /// or a scheduler.
  template <class... Savable>
  void join(Savable&... companions) {
    const optional<int> root = wait_for_last_rank();
    if (!root) return;
    const auto copy_from_root = [&](auto& each) {
      std::stringstream saved;
      if (world_.rank() == *root) wick::save(each, saved);
      const std::string bytes = broadcast_bytes(*root, std::move(saved).str());
      if (world_.rank() != *root) wick::load(each, bytes.data(), bytes.size());
    };
    copy_from_root(*this);
    (copy_from_root(companions), ...);
  }

  /// While it lives, `backward` accumulates gradients locally, and does not average them.
  class WICK_API NoSync {
   public:
    explicit NoSync(const DistributedOptimizer& optimizer);
    NoSync(const NoSync&) = delete;
    NoSync& operator=(const NoSync&) = delete;
    ~NoSync();

   private:
    std::shared_ptr<Reducer> reducer_;
  };
  [[nodiscard]] NoSync no_sync() const { return NoSync(*this); }

  DistributedStats stats() const;

 private:
  class StateSwap;

  int rank() const override;
  int world_size() const override;
  void all_reduce_sum(std::vector<double>& numbers) const override;
  std::vector<Tensor> all_gather(const Tensor& own) const override;
  void broadcast_from_rank_0(const StateDict& tensors) const override;
  void broadcast_from_rank_0(std::string& bytes) const override;
  void set_weight(double weight) override;
  void accumulate_locally(FunctionRef<void()> backward) const override;
  void reset_weights() noexcept override;
  void note_loss_scale(double scale) override;

  /// Waits for the rank that trains longest, copies its parameters and returns its number. If all ranks ended together,
  /// it returns nothing.
  optional<int> wait_for_last_rank();
  std::string broadcast_bytes(int root, std::string own) const;

  World world_;
  std::unique_ptr<Optimizer> inner_;
  /// Null in a world of one.
  std::shared_ptr<Reducer> reducer_;
};

}  // namespace wick::distributed

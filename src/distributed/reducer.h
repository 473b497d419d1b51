#pragma once

#include <wick/distributed/optimizer.h>

#include "src/autograd/gradient_listener.h"
#include "src/distributed/buckets.h"
#include "src/distributed/consistency_check.h"
#include "src/distributed/process_group.h"

namespace wick::distributed {

/// Averages an optimizer's gradients over the ranks, in rounds.
///
/// Note [Rounds]: a rank sends the buckets in their order, each as soon as it has the gradients that this `backward`
/// will give it. The ranks may use different parameters, so a `RoundSummary` comes last. A bucket is stale, and goes
/// again, if a nested `backward` added to it after it had left.
class Reducer final : public autograd::GradientListener {
 public:
  /// Gives every rank the parameters of rank 0, as the first round after a parameter is added does for that one.
  Reducer(ProcessGroup& group, const optim::Optimizer& optimizer, DistributedOptions options);

  void set_optimizer(const optim::Optimizer& optimizer) { optimizer_ = &optimizer; }
  /// All of the optimizer's parameters, once each, under the names that errors give them.
  StateDict named_parameters() const;

  void set_weight(double weight);
  void reset_weights() noexcept {
    weight_ = 1;
    loss_scale_ = 0;
  }
  /// While more calls have paused it than resumed it, `backward` starts no round.
  void pause() { ++pauses_; }
  void resume() { --pauses_; }
  /// Takes a round, unless the gradients are as the last one left them.
  void synchronize();
  /// Says that the next gradients will be new ones.
  void invalidate() { reduced_gradients_.reset(); }
  /// Takes a round with nothing to give. Returns whether any rank had.
  bool shadow_round();
  /// Throws on all ranks if their options or weights differ. Every rank calls it after a round, before its step.
  void check_consistency();
  /// Of one number, by the ranks' weights.
  Tensor mean_of(const Tensor& number) const;
  void note_loss_scale(double scale) { loss_scale_ = scale; }
  DistributedStats stats() const;

  void begin(ArrayRef<Leaf> leaves) override;
  void receive(Leaf leaf) override;
  void end() override;
  void abandon() noexcept override;

 private:
  struct Member {
    /// Whether the parameter is still what its bucket was made for.
    bool is(const Tensor& tensor) const;

    Tensor parameter;
    size_t bucket = 0;
    TensorSpec spec = parameter.spec();
    Device device = parameter.device();
  };

  struct Round {
    double weight;
    std::vector<bool> is_pending;
    /// For each bucket.
    std::vector<size_t> pending_count;
    std::vector<bool> is_stale;
    size_t next_bucket = 0;
  };

  /// What all ranks know at the end of a round. The numbers are sums over them.
  struct RoundSummary {
    double weight;
    double active_ranks;
    double loss_scales;
    /// For each member, and each bucket, whether it is so on any rank.
    std::vector<bool> has_gradient;
    std::vector<bool> is_stale;
  };

  /// What the courier's tasks share with this object, which they may outlive.
  struct SharedState {
    std::mutex mutex;
    DistributedStats stats;
    /// After one error, the rest of the round is not sent.
    std::exception_ptr error;
  };

  std::vector<Tensor> trained_parameters() const;
  bool has_unsent_gradients() const;
  void broadcast_new_parameters();
  void rebuild_buckets(const std::vector<Tensor>& parameters, const std::vector<size_t>& expected);
  /// `expected` are the parameters that will get a gradient, in that order. If there are none, any may.
  void start_round(const std::vector<size_t>& expected, double weight);
  void send(size_t bucket);
  void wait_for_buckets();
  RoundSummary exchange_summary(bool is_active) const;
  bool finish_round(bool is_active);

  ProcessGroup& group_;
  const optim::Optimizer* optimizer_;
  DistributedOptions options_;
  /// Tells the optimizers of a program apart.
  std::string name_;
  double weight_ = 1;
  int pauses_ = 0;
  /// Whether a pass has ended during a pause, and no round since.
  bool has_accumulated_ = false;
  /// Each member's, as the last round left it.
  optional<std::vector<Tensor>> reduced_gradients_;
  /// 0 if there is none.
  double loss_scale_ = 0;
  /// The parameters that the ranks have been given from rank 0.
  std::unordered_map<const void*, Tensor> broadcast_parameters_;
  bool may_have_new_parameters_ = false;
  /// Whether no rank stood by in the last round.
  bool were_all_active_ = false;
  ConsistencyCheck consistency_check_;

  std::vector<Member> members_;
  std::vector<Bucket> buckets_;
  /// The member for each leaf of the present pass.
  std::unordered_map<Leaf, size_t> positions_;
  optional<Round> round_;
  Work last_sent_;
  std::shared_ptr<SharedState> shared_ = std::make_shared<SharedState>();
};

}  // namespace wick::distributed

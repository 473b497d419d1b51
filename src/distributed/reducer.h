#pragma once

#include <wick/distributed/optimizer.h>

#include "src/autograd/gradient_listener.h"
#include "src/distributed/buckets.h"
#include "src/distributed/consistency_check.h"
#include "src/distributed/process_group.h"

namespace wick::distributed {

/// Averages an optimizer's gradients over the ranks, in rounds.
/// Note [Rounds]: a round is one reduction of all the gradients, usually during one `backward`. A rank sends the
/// buckets in a fixed order, each as soon as this `backward` has computed all of its gradients. The ranks may use
/// different parameters, so at the end they exchange a `RoundSummary`. If a nested `backward` adds to a bucket that has
/// been sent, that bucket is stale and is sent again.
class Reducer final : public autograd::GradientListener {
 public:
  /// Broadcasts the parameters of rank 0. A parameter that is added later is broadcast after its first round.
  Reducer(ProcessGroup& group, const optim::Optimizer& optimizer, DistributedOptions options);

  void set_optimizer(const optim::Optimizer& optimizer) { optimizer_ = &optimizer; }
  /// All of the optimizer's parameters, once each, under the names that error messages use.
  StateDict named_parameters() const;

  void set_weight(double weight);
  /// Like `set_weight`, but throws if that would change the weight of gradients that are waiting under `no_sync`.
  void set_batch_size(double examples);
  void reset_weights() noexcept {
    weight_ = 1;
    loss_scale_ = 0;
  }
  /// While the reducer is paused, `backward` starts no round. Pauses nest.
  void pause() { ++pauses_; }
  void resume() { --pauses_; }
  /// Runs a round, unless the gradients have not changed since the last one.
  void synchronize();
  /// Records that the gradients need to be reduced again.
  void invalidate() { reduced_gradients_.reset(); }
  /// For `join`: takes part in a round with a weight of 0. Returns whether any other rank is still training.
  bool shadow_round();
  /// Throws on all ranks if their options or weights differ. Every rank calls it after a round, before its step.
  void check_consistency();
  /// The weighted mean of one number over the ranks.
  Tensor mean_of(const Tensor& number) const;
  void note_loss_scale(double scale) { loss_scale_ = scale; }
  DistributedStats stats() const;

  void begin(ArrayRef<Leaf> leaves) override;
  void receive(Leaf leaf) override;
  void end() override;
  void abandon() noexcept override;

 private:
  struct Member {
    /// Whether `tensor` is this parameter, and still has the device, dtype and sizes that its bucket was made for.
    bool is(const Tensor& tensor) const;

    Tensor parameter;
    size_t bucket = 0;
    TensorSpec spec = parameter.spec();
    Device device = parameter.device();
  };

  struct Round {
    double weight;
    /// For each member, whether its gradient has yet to come.
    std::vector<bool> is_pending;
    /// These two have an entry for each bucket.
    std::vector<size_t> pending_count;
    std::vector<bool> is_stale;
    size_t next_bucket = 0;
  };

  /// What all ranks know at the end of a round. The numbers are sums over them.
  struct RoundSummary {
    double weight;
    double active_ranks;
    double loss_scales;
    /// For each member, whether any rank has a gradient for it. For each bucket, whether it is stale on any rank.
    std::vector<bool> has_gradient;
    std::vector<bool> is_stale;
  };

  /// The state that queued tasks share with the reducer, which they may outlive.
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
  /// `expected` lists the parameters that will get a gradient, in order. If it is empty, any parameter may get one.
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
  /// The gradient of each member, as the last round left it.
  optional<std::vector<Tensor>> reduced_gradients_;
  /// 0 if there is none.
  double loss_scale_ = 0;
  /// The parameters that have been broadcast from rank 0.
  std::unordered_map<const void*, Tensor> broadcast_parameters_;
  bool may_have_new_parameters_ = false;
  /// Whether every rank was still training in the last round, and none was waiting in `join`.
  bool were_all_active_ = false;
  ConsistencyCheck consistency_check_;

  std::vector<Member> members_;
  std::vector<Bucket> buckets_;
  /// Maps each leaf of the current backward pass to its position in `members_`.
  std::unordered_map<Leaf, size_t> positions_;
  optional<Round> round_;
  Work last_sent_;
  std::shared_ptr<SharedState> shared_ = std::make_shared<SharedState>();
};

}  // namespace wick::distributed

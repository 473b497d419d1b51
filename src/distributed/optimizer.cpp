#include <wick/distributed/optimizer.h>

#include "src/core/check.h"
#include "src/distributed/collectives.h"
#include "src/distributed/reducer.h"

#include <algorithm>

namespace wick::distributed {
namespace {

const optim::Optimizer& required(const std::unique_ptr<optim::Optimizer>& optimizer) {
  check(optimizer != nullptr, "DistributedOptimizer", "the optimizer is null; pass one");
  check(dynamic_cast<const DistributedOptimizer*>(optimizer.get()) == nullptr, "DistributedOptimizer",
        "the optimizer is distributed already; use it as it is");
  return *optimizer;
}

}  // namespace

/// Users and schedulers see the outer optimizer's groups and state. This swaps them with the inner one's for a scope.
class DistributedOptimizer::StateSwap {
 public:
  explicit StateSwap(const DistributedOptimizer& outer) : outer_(const_cast<DistributedOptimizer&>(outer)) { swap(); }
  StateSwap(const StateSwap&) = delete;
  StateSwap& operator=(const StateSwap&) = delete;
  ~StateSwap() { swap(); }

 private:
  void swap() noexcept {
    std::swap(outer_.param_groups(), outer_.inner_->param_groups());
    std::swap(outer_.state(), outer_.inner_->state());
  }

  DistributedOptimizer& outer_;
};

DistributedOptimizer::DistributedOptimizer(const World& world, std::unique_ptr<Optimizer> optimizer,
                                           const DistributedOptions& options)
    : Optimizer(required(optimizer).param_groups(), required(optimizer).defaults().clone()),
      world_(world),
      inner_(std::move(optimizer)) {
  std::swap(state_, inner_->state());
  // A scheduler that was made for it then throws, instead of changing a copy.
  inner_->param_groups().clear();
  if (world_.group_ == nullptr) return;
  reducer_ = std::make_shared<Reducer>(*world_.group_, *this, options);
  Reducer::add(reducer_);
}

DistributedOptimizer::DistributedOptimizer(DistributedOptimizer&& other) noexcept
    : Optimizer(static_cast<Optimizer&&>(other)),
      world_(other.world_),
      inner_(std::move(other.inner_)),
      reducer_(std::move(other.reducer_)) {
  if (reducer_) reducer_->set_optimizer(*this);
}

DistributedOptimizer::~DistributedOptimizer() = default;

Tensor DistributedOptimizer::step(LossClosure closure) {
  LossClosure averaged;
  if (closure) {
    averaged = [&]() -> Tensor {
      const StateSwap to_outer(*this);
      const Tensor loss = closure();
      synchronize();
      if (reducer_) reducer_->check_consistency();
      // The loss is averaged too, since an optimizer such as L-BFGS makes decisions from it.
      return reducer_ && loss.defined() && loss.numel() == 1 ? reducer_->mean_of(loss) : loss;
    };
  } else {
    synchronize();
    if (reducer_) reducer_->check_consistency();
  }
  const StateSwap to_inner(*this);
  Tensor loss = inner_->step(averaged);
  if (reducer_) {
    reducer_->invalidate();
    // Training may have moved to another thread.
    Reducer::add(reducer_);
  }
  return loss;
}

void DistributedOptimizer::save(serialize::OutputArchive& archive) const {
  const StateSwap to_inner(*this);
  inner_->save(archive);
}

void DistributedOptimizer::load(serialize::InputArchive& archive) {
  const StateSwap to_inner(*this);
  inner_->load(archive);
}

void DistributedOptimizer::set_batch_size(int64_t examples) {
  check(examples >= 0, "set_batch_size", "{} is no number of examples; pass 0 or more", examples);
  if (reducer_) reducer_->set_batch_size(static_cast<double>(examples));
}

void DistributedOptimizer::set_weight(double weight) {
  if (reducer_) reducer_->set_weight(weight);
}

void DistributedOptimizer::accumulate_locally(FunctionRef<void()> backward) const {
  const NoSync paused(*this);
  backward();
}

void DistributedOptimizer::synchronize() {
  if (reducer_) reducer_->synchronize();
}

void DistributedOptimizer::reset_weights() noexcept {
  if (reducer_) reducer_->reset_weights();
}

void DistributedOptimizer::note_loss_scale(double scale) {
  if (reducer_) reducer_->note_loss_scale(scale);
}

optional<int> DistributedOptimizer::wait_for_last_rank() {
  if (!reducer_) return nullopt;
  return in_name_of("join", [this]() -> optional<int> {
    std::vector<double> idle_rounds(world_.size());
    while (reducer_->shadow_round()) ++idle_rounds[world_.rank()];
    reducer_->invalidate();
    distributed::all_reduce_sum(*world_.group_, "join", idle_rounds);
    if (std::ranges::max(idle_rounds) == 0) return nullopt;
    const int root = std::ranges::min_element(idle_rounds) - idle_rounds.begin();
    for (const auto& parameter : reducer_->named_parameters()) broadcast_into(*world_.group_, "join", *parameter, root);
    return root;
  });
}

std::string DistributedOptimizer::broadcast_bytes(int root, std::string own) const {
  in_name_of("join", [&] { broadcast_text(*world_.group_, "join", own, root); });
  return own;
}

DistributedOptimizer::NoSync::NoSync(const DistributedOptimizer& optimizer) : reducer_(optimizer.reducer_) {
  if (reducer_) reducer_->pause();
}

DistributedOptimizer::NoSync::~NoSync() {
  if (reducer_) reducer_->resume();
}

DistributedStats DistributedOptimizer::stats() const { return reducer_ ? reducer_->stats() : DistributedStats(); }

int DistributedOptimizer::rank() const { return world_.rank(); }
int DistributedOptimizer::world_size() const { return world_.size(); }
std::vector<Tensor> DistributedOptimizer::all_gather(const Tensor& own) const { return world_.all_gather(own); }
void DistributedOptimizer::broadcast_from_rank_0(const StateDict& tensors) const { world_.broadcast(tensors); }

void DistributedOptimizer::all_reduce_sum(std::vector<double>& numbers) const {
  if (reducer_) in_name_of("fit", [&] { distributed::all_reduce_sum(*world_.group_, "a step of fit", numbers); });
}

void DistributedOptimizer::broadcast_from_rank_0(std::string& bytes) const {
  if (reducer_) in_name_of("fit", [&] { broadcast_text(*world_.group_, "the resuming of fit", bytes, 0); });
}

}  // namespace wick::distributed

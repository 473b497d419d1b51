#include <wick/distributed/optimizer.h>

#include "src/core/check.h"
#include "src/distributed/averager.h"
#include "src/distributed/messages.h"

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

/// Users and schedulers see the outer optimizer's groups and state. The inner one has them while this lives.
class DistributedOptimizer::Loan {
 public:
  explicit Loan(const DistributedOptimizer& outer) : outer_(const_cast<DistributedOptimizer&>(outer)) { swap(); }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { swap(); }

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
  if (world_.job_ == nullptr) return;
  averager_ = std::make_shared<Averager>(*world_.job_, *this, options);
  Averager::add(averager_);
}

DistributedOptimizer::DistributedOptimizer(DistributedOptimizer&& other) noexcept
    : Optimizer(static_cast<Optimizer&&>(other)),
      world_(other.world_),
      inner_(std::move(other.inner_)),
      averager_(std::move(other.averager_)) {
  if (averager_) averager_->follow(*this);
}

DistributedOptimizer::~DistributedOptimizer() = default;

Tensor DistributedOptimizer::step(LossClosure closure) {
  LossClosure averaged;
  if (closure) {
    averaged = [&]() -> Tensor {
      const Loan handed_back(*this);
      const Tensor loss = closure();
      synchronize();
      if (averager_) averager_->require_no_drift();
      // The optimizer may decide by it.
      return averager_ && loss.defined() && loss.numel() == 1 ? averager_->mean_of(loss) : loss;
    };
  } else {
    synchronize();
    if (averager_) averager_->require_no_drift();
  }
  const Loan loan(*this);
  Tensor loss = inner_->step(averaged);
  if (averager_) {
    averager_->unsettle();
    // Training may have moved to another thread.
    Averager::add(averager_);
  }
  return loss;
}

void DistributedOptimizer::save(serialize::OutputArchive& archive) const {
  const Loan loan(*this);
  inner_->save(archive);
}

void DistributedOptimizer::load(serialize::InputArchive& archive) {
  const Loan loan(*this);
  inner_->load(archive);
}

void DistributedOptimizer::set_batch_size(int64_t examples) {
  check(examples >= 0, "set_batch_size", "{} is no number of examples; pass 0 or more", examples);
  if (averager_) averager_->set_weight(static_cast<double>(examples));
}

void DistributedOptimizer::synchronize() {
  if (averager_) averager_->settle();
}

void DistributedOptimizer::reset_weights() noexcept {
  if (averager_) averager_->reset_weights();
}

void DistributedOptimizer::note_loss_scale(double scale) {
  if (averager_) averager_->note_loss_scale(scale);
}

optional<int> DistributedOptimizer::wait_for_last_rank() {
  if (!averager_) return nullopt;
  return in_name_of("join", [this]() -> optional<int> {
    std::vector<double> idle_rounds(world_.size());
    while (averager_->stand_by()) ++idle_rounds[world_.rank()];
    averager_->unsettle();
    distributed::add_up(*world_.job_, "join", idle_rounds);
    if (std::ranges::max(idle_rounds) == 0) return nullopt;
    const int root = std::ranges::min_element(idle_rounds) - idle_rounds.begin();
    for (const auto& parameter : averager_->named_parameters()) broadcast_into(*world_.job_, "join", *parameter, root);
    return root;
  });
}

std::string DistributedOptimizer::text_of_rank(int root, std::string own) const {
  in_name_of("join", [&] { broadcast_text(*world_.job_, "join", own, root); });
  return own;
}

DistributedOptimizer::NoSync::NoSync(const DistributedOptimizer& optimizer) : averager_(optimizer.averager_) {
  if (averager_) averager_->pause();
}

DistributedOptimizer::NoSync::~NoSync() {
  if (averager_) averager_->resume();
}

DistributedStats DistributedOptimizer::stats() const { return averager_ ? averager_->stats() : DistributedStats(); }

int DistributedOptimizer::own_rank() const { return world_.rank(); }
int DistributedOptimizer::rank_count() const { return world_.size(); }
std::vector<Tensor> DistributedOptimizer::gather(const Tensor& own) const { return world_.all_gather(own); }
void DistributedOptimizer::adopt(const StateDict& tensors) const { world_.broadcast(tensors); }

void DistributedOptimizer::add_up(std::vector<double>& numbers) const {
  if (averager_) in_name_of("fit", [&] { distributed::add_up(*world_.job_, "a step of fit", numbers); });
}

void DistributedOptimizer::adopt(std::string& bytes) const {
  if (averager_) in_name_of("fit", [&] { broadcast_text(*world_.job_, "the resuming of fit", bytes, 0); });
}

}  // namespace wick::distributed

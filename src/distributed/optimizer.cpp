#include <wick/distributed/optimizer.h>

#include <wick/serialize.h>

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
  if (world_.job_ == nullptr) return;
  averager_ = std::make_shared<Averager>(*world_.job_, *this, options);
  in_name_of("DistributedOptimizer", [this] {
    const std::string call = "the making of a DistributedOptimizer";
    const StateDict parameters = averager_->named_parameters();
    require_alike(*world_.job_, call, parameters);
    for (const auto& parameter : parameters) broadcast_into(*world_.job_, call, *parameter, 0);
  });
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
    averaged = [&] {
      const Loan handed_back(*this);
      Tensor loss = closure();
      synchronize();
      return loss;
    };
  } else {
    synchronize();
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

void DistributedOptimizer::join() {
  if (!averager_) return;
  in_name_of("join", [this] {
    std::vector<double> idle_rounds(world_.size());
    while (averager_->stand_by()) ++idle_rounds[world_.rank()];
    averager_->unsettle();
    distributed::add_up(*world_.job_, "join", idle_rounds);
    if (std::ranges::max(idle_rounds) > 0) take_over_from(std::ranges::min_element(idle_rounds) - idle_rounds.begin());
  });
}

void DistributedOptimizer::take_over_from(int root) {
  for (const auto& parameter : averager_->named_parameters()) broadcast_into(*world_.job_, "join", *parameter, root);
  std::ostringstream saved;
  if (world_.rank() == root) wick::save(*this, saved);
  std::string bytes = std::move(saved).str();
  broadcast_text(*world_.job_, "join", bytes, root);
  if (world_.rank() != root) wick::load(*this, bytes.data(), bytes.size());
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

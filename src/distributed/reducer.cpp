#include "src/distributed/reducer.h"

#include <wick/ops/create.h>
#include <wick/profiler.h>

#include "src/core/check.h"
#include "src/distributed/collectives.h"
#include "src/optim/parameters.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wick::distributed {
namespace {

constexpr const char* kName = "DistributedOptimizer";

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

constinit std::atomic<int> optimizers_made = 0;

}  // namespace

Reducer::Reducer(ProcessGroup& group, const optim::Optimizer& optimizer, DistributedOptions options)
    : group_(group), optimizer_(&optimizer), options_(std::move(options)), name_(str("optimizer ", optimizers_made++)) {
  in_name_of(kName, [this] {
    require_same_tensors(group_, "the making of a DistributedOptimizer", named_parameters());
    broadcast_new_parameters();
  });
}

void Reducer::broadcast_new_parameters() {
  for (const Tensor& parameter : distinct_parameters(*optimizer_)) {
    if (broadcast_parameters_.emplace(parameter.unsafeGetTensorImpl(), parameter).second)
      broadcast_into(group_, "a new parameter of " + name_, parameter, 0);
  }
}

bool Reducer::Member::is(const Tensor& tensor) const {
  return tensor.is_same(parameter) && tensor.device() == device && tensor.scalar_type() == spec.dtype &&
         tensor.sizes() == spec.sizes;
}

StateDict Reducer::named_parameters() const {
  std::unordered_map<const void*, std::string> names;
  for (const auto& item : options_.names()) {
    // A state dict has other handles to the same memory.
    if (item->defined()) names.emplace(item->impl().data(), fmt::format(" ('{}')", item.key()));
  }
  StateDict named;
  for (const Tensor& parameter : distinct_parameters(*optimizer_)) {
    named.insert(fmt::format("parameter {}{}", named.size(), names[parameter.impl().data()]), parameter);
  }
  return named;
}

std::vector<Tensor> Reducer::trained_parameters() const {
  std::vector<Tensor> trained;
  std::ranges::copy_if(distinct_parameters(*optimizer_), std::back_inserter(trained), &Tensor::requires_grad);
  return trained;
}

bool Reducer::has_unsent_gradients() const {
  return has_accumulated_ &&
         std::ranges::any_of(trained_parameters(), [](const Tensor& each) { return each.grad().defined(); });
}

void Reducer::set_batch_size(double examples) {
  check(examples == weight_ || !has_unsent_gradients(), "set_batch_size",
        "gradients of weight {} are waiting under no_sync; set the size of all the passes before the first", weight_);
  set_weight(examples);
}

void Reducer::set_weight(double weight) {
  weight_ = weight;
  invalidate();
}

DistributedStats Reducer::stats() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->stats;
}

/// Fills the buckets in the order in which the gradients are expected, averaged over the ranks. Unused parameters go
/// last.
void Reducer::rebuild_buckets(const std::vector<Tensor>& parameters, const std::vector<size_t>& expected) {
  const std::string call = "the first average for the parameters of " + name_;
  require_same_tensors(group_, call, named_parameters());
  std::vector<double> earliness(parameters.size());
  for (size_t i = 0; i < expected.size(); ++i) earliness[expected[i]] = static_cast<double>(expected.size() - i);
  all_reduce_sum(group_, call, earliness);
  std::vector<size_t> order(parameters.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, std::greater(), [&earliness](size_t position) { return earliness[position]; });

  buckets_ = make_buckets(parameters, order, options_.bucket_bytes());
  may_have_new_parameters_ = true;
  members_.clear();
  for (const Tensor& parameter : parameters) members_.push_back({parameter});
  for (size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    for (const size_t member : buckets_[bucket].members()) members_[member].bucket = bucket;
  }
}

void Reducer::start_round(const std::vector<size_t>& expected, double weight) {
  invalidate();
  // Buckets of a round that was abandoned may still be on their way.
  last_sent_.wait();
  shared_->error = nullptr;
  const std::vector<Tensor> parameters = trained_parameters();
  if (!std::ranges::equal(members_, parameters, &Member::is)) rebuild_buckets(parameters, expected);

  Round round{weight, std::vector<bool>(members_.size(), expected.empty()), std::vector<size_t>(buckets_.size()),
              std::vector<bool>(buckets_.size())};
  for (const size_t member : expected) round.is_pending[member] = true;
  for (size_t i = 0; i < members_.size(); ++i) round.pending_count[members_[i].bucket] += round.is_pending[i] ? 1 : 0;
  round_ = std::move(round);
}

void Reducer::send(size_t bucket) {
  buckets_[bucket].pack(round_->weight);
  const Tensor& data = buckets_[bucket].data();
  const std::string call = fmt::format("the gradients of {}, bucket {}, {}", name_, bucket, kind_of(data));
  last_sent_ = group_.submit(data, [data, call, shared = shared_](MpiCommunicator& communicator, Transport& transport) {
    if (shared->error) return;
    try {
      communicator.check_same_call(call);
      const auto start = Clock::now();
      transport.all_reduce(data, ReduceKind::Sum);
      const std::scoped_lock lock(shared->mutex);
      shared->stats.seconds_reducing += seconds_since(start);
      shared->stats.bytes += static_cast<int64_t>(data.nbytes());
      ++shared->stats.buckets;
    } catch (...) {
      shared->error = std::current_exception();
    }
  });
}

void Reducer::wait_for_buckets() {
  last_sent_.wait();
  if (shared_->error) std::rethrow_exception(std::exchange(shared_->error, nullptr));
}

Reducer::RoundSummary Reducer::exchange_summary(bool is_active) const {
  std::vector<double> sums{round_->weight, is_active ? 1.0 : 0.0, loss_scale_};
  for (const Member& member : members_) sums.push_back(round_->weight > 0 && member.parameter.grad().defined() ? 1 : 0);
  sums.insert(sums.end(), round_->is_stale.begin(), round_->is_stale.end());
  all_reduce_sum(group_, "the end of the gradients of " + name_, sums);
  const auto members = sums.begin() + 3;
  const auto buckets = members + std::ssize(members_);
  return {.weight = sums[0],
          .active_ranks = sums[1],
          .loss_scales = sums[2],
          .has_gradient = std::vector<bool>(members, buckets),
          .is_stale = std::vector<bool>(buckets, sums.end())};
}

bool Reducer::finish_round(bool is_active) {
  const profiler::Label label("averaging gradients");
  while (round_->next_bucket < buckets_.size()) send(round_->next_bucket++);
  const auto start = Clock::now();
  wait_for_buckets();

  const RoundSummary summary = exchange_summary(is_active);
  require(loss_scale_ == 0 ||
              std::abs(summary.loss_scales - (loss_scale_ * summary.active_ranks)) <= summary.loss_scales * 1e-9,
          "the ranks' GradScalers have different scales; pass the scaler to join()");
  for (size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    if (summary.is_stale[bucket]) send(bucket);
  }
  wait_for_buckets();
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->stats.seconds_waiting += seconds_since(start);
    ++shared_->stats.averages;
  }

  const Tensor total_weight = full({}, summary.weight, TensorOptions(kDouble).device(kCPU));
  for (const Bucket& bucket : buckets_) {
    for (size_t i = 0; i < bucket.members().size(); ++i) {
      const size_t member = bucket.members()[i];
      summary.has_gradient[member] ? bucket.unpack(i, total_weight) : members_[member].parameter.mutable_grad().reset();
    }
  }
  round_.reset();
  has_accumulated_ = false;
  reduced_gradients_.emplace();
  for (const Member& member : members_) reduced_gradients_->push_back(member.parameter.grad());
  // New parameters are broadcast only now, when backward no longer needs their old values.
  if (std::exchange(may_have_new_parameters_, false)) broadcast_new_parameters();
  were_all_active_ = summary.active_ranks == group_.communicator().size();
  return summary.active_ranks > 0;
}

void Reducer::check_consistency() {
  // Ranks that wait in `join` take no steps, and will get the others' state at its end.
  if (!were_all_active_) return;
  in_name_of(kName, [this] {
    consistency_check_.run(group_, "a step of " + name_, *optimizer_,
                           [this](size_t position) { return named_parameters()[position].key(); });
  });
}

Tensor Reducer::mean_of(const Tensor& number) const {
  std::vector<double> sums{weight_ > 0 ? weight_ * number.item<double>() : 0, weight_};
  in_name_of(kName, [&] { all_reduce_sum(group_, "the loss of a closure of " + name_, sums); });
  return full_like(number, sums[0] / sums[1]);
}

void Reducer::synchronize() {
  const auto is_kept = [](const Member& member, const Tensor& gradient) {
    return member.parameter.grad().is_same(gradient);
  };
  if (reduced_gradients_ && std::ranges::equal(members_, *reduced_gradients_, is_kept)) return;
  in_name_of(kName, [this] {
    start_round({}, weight_);
    finish_round(/*is_active=*/true);
  });
}

bool Reducer::shadow_round() {
  require(!has_unsent_gradients(), "gradients are waiting under no_sync; take the step first, or call zero_grad");
  loss_scale_ = 0;
  start_round({}, 0);
  return finish_round(/*is_active=*/false);
}

void Reducer::begin(ArrayRef<Leaf> leaves) {
  round_.reset();
  positions_.clear();
  for (const Tensor& parameter : trained_parameters()) positions_.emplace(leaf_of(parameter), positions_.size());
  std::vector<size_t> expected;
  for (const Leaf leaf : leaves) {
    if (const auto found = positions_.find(leaf); found != positions_.end()) expected.push_back(found->second);
  }
  if (pauses_ == 0 && !expected.empty()) in_name_of(kName, [&] { start_round(expected, weight_); });
}

void Reducer::receive(Leaf leaf) {
  const auto found = positions_.find(leaf);
  if (found == positions_.end()) return;
  invalidate();
  has_accumulated_ |= pauses_ > 0;
  if (pauses_ > 0) return;
  in_name_of(kName, [&] {
    if (!round_) start_round({}, weight_);
    const size_t bucket = members_[found->second].bucket;
    if (bucket < round_->next_bucket) round_->is_stale[bucket] = true;
    if (round_->is_pending[found->second]) --round_->pending_count[bucket];
    round_->is_pending[found->second] = false;
    while (round_->next_bucket < buckets_.size() && round_->pending_count[round_->next_bucket] == 0) {
      send(round_->next_bucket++);
    }
  });
}

void Reducer::end() {
  positions_.clear();
  if (round_) in_name_of(kName, [this] { finish_round(/*is_active=*/true); });
}

void Reducer::abandon() noexcept {
  positions_.clear();
  round_.reset();
}

}  // namespace wick::distributed

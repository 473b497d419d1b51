// Note [Activation checkpoints]: a checkpointed function builds its usual graph, so gradients, hooks and higher
// derivatives need no special case. Only its nodes' saved tensors differ: in the place of each activation they hold a
// slot. When backward first needs one, the function runs again. That run saves the same tensors in the same order,
// which fills all the slots, and its own graph is dropped.

#include <wick/autograd/checkpoint.h>

#include <wick/core/default_device.h>

#include "src/autocast/state.h"
#include "src/autograd/external_tensors.h"
#include "src/autograd/saved_tensor.h"
#include "src/core/check.h"
#include "src/core/draw_log.h"
#include "src/core/generator_guard.h"
#include "src/core/new_tensor.h"
#include "src/dispatch/access_observer.h"
#include "src/dispatch/modes.h"

#include <algorithm>
#include <mutex>
#include <unordered_set>

namespace wick::autograd {
namespace {

/// Replaces the thread's packer and observer for a scope, in which it has no pack hook.
class HookScope {
 public:
  HookScope(SavedTensorPacker* packer, AccessObserver* observer)
      : packer_(std::exchange(saved_tensor_packer, packer)), observer_(std::exchange(access_observer, observer)) {}
  HookScope(const HookScope&) = delete;
  HookScope& operator=(const HookScope&) = delete;
  ~HookScope() {
    saved_tensor_packer = packer_;
    access_observer = observer_;
    exchange_pack_hook(hook_);
  }

 private:
  SavedTensorPacker* packer_;
  AccessObserver* observer_;
  PackHook hook_ = exchange_pack_hook(nullptr);
};

std::string kind_of_saved(const TensorSpec& spec) { return describe(spec.dtype) + ' ' + describe(spec.sizes); }

class Slot;

/// All that is needed to run one call of a checkpointed function again. It lives as long as any of its slots.
struct Recomputation {
  struct Input {
    SavedTensor saved;
    bool requires_grad;
    /// The first position that has this very tensor. Attention, for one, takes another path if its query is its key.
    size_t first_position;
    /// If the function writes to the input, this takes the place of `saved`, whose version would no longer match.
    Tensor written{};
  };

  /// One of the tensors that the first run saved. It has no slot if it was kept, or its node has been freed.
  struct Save {
    TensorSpec spec;
    std::weak_ptr<Slot> slot{};
  };

  /// Fills the slots.
  void run();

  std::function<void(detail::TensorMap)> function;
  std::vector<Input> inputs{};
  std::vector<Save> saves{};
  /// False if the function itself calls backward, while its first run is still under way.
  bool has_all_saves = false;

  ExternalTensors externals{};
  DrawLog draws{};
  autocast::State precision = autocast::state();
  Device device = get_default_device();
  Generator generator = default_generator().clone();

  /// Guards the slots' values, since threads may run one graph at once.
  std::mutex mutex{};
};

class Slot final : public PackedTensor {
 public:
  explicit Slot(std::shared_ptr<Recomputation> recomputation) : recomputation_(std::move(recomputation)) {}

  SavedTensor unpack() override {
    const std::scoped_lock lock(recomputation_->mutex);
    if (!value) recomputation_->run();
    return *value;
  }

  void release_recomputed() override {
    const std::scoped_lock lock(recomputation_->mutex);
    value.reset();
  }

  optional<SavedTensor> value;

 private:
  std::shared_ptr<Recomputation> recomputation_;
};

/// Lists what a second run saves.
struct SecondRun final : SavedTensorPacker {
  std::shared_ptr<PackedTensor> pack(const Tensor& tensor) override {
    saves.emplace_back(tensor.spec(), SavedTensor::kept(tensor));
    return nullptr;
  }

  std::vector<std::pair<TensorSpec, SavedTensor>> saves;
};

/// An alias of an input whose history leads nowhere, so that hooks that the function adds to it are not added twice.
Tensor stand_in_for(const Recomputation::Input& input) {
  Tensor elements = input.written.defined() ? input.written : input.saved.unpack({}, "checkpoint");
  if (!elements.defined() || elements.impl().wrapped_number) return elements;
  Tensor alias = alias_of(elements, elements.spec());
  if (input.requires_grad) forward_gradient(alias, alias_of(elements, elements.spec()).requires_grad_());
  return alias;
}

void Recomputation::run() {
  const HookScope unhooked(nullptr, nullptr);
  std::vector<Tensor> arguments;
  arguments.reserve(inputs.size());
  for (const Input& input : inputs)
    arguments.push_back(input.first_position < arguments.size() ? arguments[input.first_position]
                                                                : stand_in_for(input));
  SecondRun second;
  externals.rewind_for([&] {
    const HookScope hooks(&second, nullptr);
    const AutoGradMode with_grad(true);
    const autocast::Override same_precision(precision);
    const DefaultDeviceGuard same_device(device);
    const DrawLog::Scope same_draws(draws, DrawLog::Use::Replay);
    // The function may call `manual_seed`, which must not take effect a second time.
    const DefaultGeneratorGuard unshared(generator.clone());
    size_t next = 0;
    function([&](const Tensor& /*gap*/) { return arguments[next++]; });
  });

  constexpr const char* kRemedy =
      "until backward has run, leave all that it depends on as it was, such as train(), requires_grad and its captures";
  check(has_all_saves ? second.saves.size() == saves.size() : second.saves.size() >= saves.size(), "backward",
        "a checkpointed function saved {} tensors, but {} when it ran again; {}", saves.size(), second.saves.size(),
        kRemedy);
  for (size_t i = 0; i < saves.size(); ++i) {
    const TensorSpec& spec = second.saves[i].first;
    if (spec.dtype == saves[i].spec.dtype && spec.sizes == saves[i].spec.sizes) continue;
    fail("backward", "a checkpointed function saved a tensor of {}, but one of {} when it ran again; {}",
         kind_of_saved(saves[i].spec), kind_of_saved(spec), kRemedy);
  }
  for (size_t i = 0; i < saves.size(); ++i) {
    if (const std::shared_ptr<Slot> slot = saves[i].slot.lock()) slot->value = second.saves[i].second;
  }
}

/// Watches the first run of a function, which may be within that of another.
class FirstRun final : public SavedTensorPacker, public AccessObserver {
 public:
  explicit FirstRun(std::shared_ptr<Recomputation> recomputation) : recomputation_(std::move(recomputation)) {}

  std::shared_ptr<PackedTensor> pack(const Tensor& tensor) override {
    Recomputation::Save& save = recomputation_->saves.emplace_back(Recomputation::Save{tensor.spec()});
    // A weight or an argument stays alive anyway.
    if (!is_activation(tensor) || recomputation_->externals.was_written(tensor)) return nullptr;
    auto slot = std::make_shared<Slot>(recomputation_);
    save.slot = slot;
    return slot;
  }

  void on_access(const Tensor& operand, Access access) override {
    if (has_made(operand) || operand.impl().wrapped_number) return;
    if (access == Access::Write) {
      const HookScope unhooked(nullptr, nullptr);
      recomputation_->externals.note_write(operand);
    } else if (!is_activation(operand)) {
      recomputation_->externals.note_read(operand);
    }
    if (outer_ != nullptr) outer_->on_access(operand, access);
  }

  void on_allocation(const Tensor& output) override {
    made_.insert(&output.storage().impl());
    if (outer_ != nullptr) outer_->on_allocation(output);
  }

 private:
  bool has_made(const Tensor& tensor) const { return made_.contains(&tensor.storage().impl()); }
  /// Whether this function, or one around it, has made the tensor. Holding it would then cost memory.
  bool is_activation(const Tensor& tensor) const {
    return outer_ != nullptr ? outer_->is_activation(tensor) : has_made(tensor);
  }

  std::shared_ptr<Recomputation> recomputation_;
  FirstRun* outer_ = dynamic_cast<FirstRun*>(access_observer);
  /// Some of these storages have been freed, but none that was there before the run can have such an address.
  std::unordered_set<const detail::StorageImpl*> made_;
};

}  // namespace
}  // namespace wick::autograd

void wick::detail::run_checkpointed(TensorList inputs, FunctionRef<void()> forward,
                                    std::function<void(TensorMap next_input)> again) {
  using autograd::Recomputation;
  const auto recomputation = std::make_shared<Recomputation>();
  recomputation->function = std::move(again);
  for (const Tensor& input : inputs) {
    const Tensor* first = std::ranges::find_if(inputs, [&input](const Tensor& each) { return each.is_same(input); });
    recomputation->inputs.push_back({autograd::SavedTensor(input), input.defined() && input.requires_grad(),
                                     static_cast<size_t>(first - inputs.begin())});
  }
  {
    autograd::FirstRun first(recomputation);
    const autograd::HookScope hooks(&first, &first);
    const DrawLog::Scope logged(recomputation->draws, DrawLog::Use::Record);
    forward();
  }
  recomputation->has_all_saves = true;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].defined() && recomputation->externals.was_written(inputs[i]))
      recomputation->inputs[i].written = alias_of(inputs[i], inputs[i].spec());
  }
}

#pragma once

#include <wick/optim/distributed_context.h>
#include <wick/optim/optimizer.h>
#include <wick/train/any_batches.h>

#include "src/train/settings.h"

// Descriptions of the model, the optimizer and the batches. A resumed run compares them with those in its checkpoint,
// to find changes that it must refuse. The keys appear in messages, and are stored in checkpoints.

namespace wick::train {

/// The remedy that ends every error about resuming.
inline constexpr const char* kStartAfresh =
    "start afresh in another folder or with resume(false), after load_state_dict(io::load(path, \"model\")) if you "
    "want "
    "its weights";

inline constexpr const char* kRanksKey = "the number of ranks";

/// The class of each module, and the name of each of the optimizer's parameters.
Settings structure_of(const nn::Module& model, const optim::Optimizer& optimizer);

/// The printed form of each built-in layer that has parameters, which shows its options.
Settings layers_of(const nn::Module& model);
/// Whether two such texts differ only in options of training, so that the weights of the one suit the other.
bool are_weights_compatible(const std::string& before, const std::string& now);

/// The settings that decide which examples each step of an epoch gets. Every rank calls it.
Settings batching_of(const detail::AnyBatches& batches, int64_t accumulate, const detail::DistributedContext& context);

/// Says how the tensors that a model has saved differ from this model's, if they do. `frozen` has the fingerprints of
/// those that were left out.
optional<std::string> difference_in_tensors(const serialize::InputArchive& saved, const Settings& frozen,
                                            const nn::Module& model);

}  // namespace wick::train

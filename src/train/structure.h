#pragma once

#include <wick/optim/distributed_context.h>
#include <wick/optim/optimizer.h>
#include <wick/train/any_batches.h>

#include "src/train/settings.h"

// What a resumed run cannot follow a change of. The keys are phrases for messages, and checkpoints hold them.

namespace wick::train {

/// The way out of every refusal to resume.
inline constexpr const char* kStartAfresh =
    "start afresh in another folder or with resume(false), after load_state_dict(io::load(path, \"model\")) if you "
    "want "
    "its weights";

inline constexpr const char* kRanksKey = "the number of ranks";

/// The class of each module, and the name of each of the optimizer's parameters.
Settings structure_of(const nn::Module& model, const optim::Optimizer& optimizer);

/// How each of Wick's own layers that has parameters prints itself, which shows its options.
Settings layers_of(const nn::Module& model);
/// Whether two such texts differ only in options of training, so that the weights of the one suit the other.
bool are_weights_compatible(const std::string& before, const std::string& now);

/// What decides the examples of each step in an epoch. Every rank calls it.
Settings batching_of(const detail::AnyBatches& batches, const detail::DistributedContext& context);

/// Says how the tensors that a model has saved differ from this model's, if they do.
optional<std::string> difference_in_tensors(const serialize::InputArchive& saved, const nn::Module& model);

}  // namespace wick::train

// docs/training.md lists the keys.

#include "src/train/checkpoint.h"

#include <wick/ops/copy.h>
#include <wick/ops/create.h>
#include <wick/serialize.h>

#include "src/io/errors.h"
#include "src/io/source.h"
#include "src/train/frozen_weights.h"
#include "src/train/structure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace wick::train {
namespace {

using serialize::InputArchive;
using serialize::OutputArchive;

constexpr int64_t kVersion = 3;

template <class T>
void write_part(OutputArchive& archive, const std::string& key, const T& part) {
  OutputArchive nested;
  part.save(nested);
  archive.write(key, nested);
}

template <class T>
void read_part(const InputArchive& archive, const std::string& key, T& part) {
  InputArchive nested;
  archive.read(key, nested);
  part.load(nested);
}

Settings settings_at(const InputArchive& archive, const std::string& key) {
  InputArchive nested;
  archive.read(key, nested);
  return read_settings(nested);
}

/// Writes a tensor for each score, since a long history would not fit in the file's header. NaN stands for a missing
/// one.
void write_history(OutputArchive& archive, const History& history) {
  size_t column = 0;
  for (const std::string& name : history.names()) {
    archive.write(fmt::format("history.{}.name", column), IValue(name));
    archive.write(fmt::format("history.{}.values", column++), tensor(history[name], dtype(kDouble).device(kCPU)));
  }
}

History read_history(const InputArchive& archive) {
  History history;
  InputArchive saved;
  for (size_t column = 0; archive.try_read(fmt::format("history.{}", column), saved); ++column) {
    std::string name;
    Tensor values;
    saved.read({{"name", &name}, {"values", &values}});
    io::require_well_formed(values.defined() && values.dim() == 1, "the history of '{}' is no vector", name);
    history.epochs.resize(std::max<size_t>(history.epochs.size(), values.numel()), Scores("score"));
    for (int64_t i = 0; i < values.numel(); ++i) history.epochs[i].insert(name, values[i].item<double>());
  }
  return history;
}

/// The fields that a checkpoint holds for the `Position`.
struct Saved {
  serialize::Fields fields() {
    return {{"steps", &position.steps}, {"epoch.steps", &position.steps_in_epoch}, {"epoch.seconds", &position.seconds},
            {"epoch.lr", &position.lr}, {"epoch.totals", &position.totals.sums},   {"epoch.scores", &score_names},
            {"generators", &generators}};
  }

  Position position;
  std::string score_names;
  /// For each rank, the default generator's state at the start of the epoch, and its state now.
  Tensor generators;
};

std::string joined(const std::vector<std::string>& names) { return fmt::format("{}", fmt::join(names, ", ")); }

/// Empty if there is no such file.
optional<InputArchive> open_on_all_ranks(const std::string& path, const detail::DistributedContext& context) {
  optional<InputArchive> archive;
  std::string bytes;
  std::error_code error;
  if (context.rank() == 0 && (std::filesystem::exists(path, error) || error)) {
    // Unlike `load_from`, this reads each tensor only when it is needed.
    detail::ArchiveReader::with([&archive](InputArchive& opened) { archive = opened; }, path);
    if (context.world_size() > 1) bytes = io::read_file(path);
  }
  context.broadcast_from_rank_0(bytes);
  if (!archive && !bytes.empty()) archive.emplace().load_from(bytes.data(), bytes.size());
  return archive;
}

int64_t version_of(const InputArchive& archive) {
  IValue version;
  require(archive.try_read("fit_version", version) && version.isInt(),
          "it is no checkpoint of fit's; move it away, or choose another folder");
  require(version.toInt() >= 1 && version.toInt() <= kVersion,
          "it has version {}, and this Wick reads up to {}; use a later Wick", version.toInt(), kVersion);
  return version.toInt();
}

Saved read_saved(const InputArchive& archive, int64_t version) {
  Saved saved{{.history = read_history(archive), .totals = Totals(0)}, {}, {}};
  Position& position = saved.position;
  archive.read(saved.fields());
  const Tensor& generators = saved.generators;
  io::require_well_formed(position.steps_in_epoch >= 0 && position.steps >= position.steps_in_epoch &&
                              generators.defined() && generators.dim() == 3 && generators.size(1) == 2 &&
                              !position.totals.sums.empty(),
                          "its steps or its generators make no sense");
  position.has_old_weights = version < 3;
  if (version > 1) {
    position.batches = settings_at(archive, "epoch.batches");
    return saved;
  }
  position.batches.insert(kRanksKey, generators.size(0));
  // Version 1 weighted every score by the number of examples.
  const std::vector<double> sums = std::exchange(position.totals.sums, {position.totals.examples()});
  for (size_t i = 1; i < sums.size(); ++i) position.totals.sums.insert(position.totals.sums.end(), {sums[0], sums[i]});
  return saved;
}

/// The checkpoint lacks these weights, so what it has is of use only with the very values that it was trained over.
void require_same_frozen_weights(const Settings& frozen, const nn::Module& model) {
  const StateDict weights = model.state_dict();
  for (const std::string& key : frozen.keys()) {
    Settings now;
    if (const Tensor* weight = weights.find(key)) now.insert(key, fingerprint_of(*weight));
    require(value_text(frozen, key) == value_text(now, key),
            "it has only the trainable weights, and {}; give the model the frozen weights that it had before fit, or "
            "start afresh in another folder or with resume(false)",
            describe_change("the frozen tensor '" + key + "'", key, frozen, now));
  }
}

void require_same_model(const InputArchive& archive, int64_t version, const Settings& frozen, const nn::Module& model,
                        const optim::Optimizer& optimizer) {
  InputArchive weights;
  archive.read("model", weights);
  optional<std::string> difference = difference_in_tensors(weights, frozen, model);
  if (!difference && version > 1) {
    const Settings before = settings_at(archive, "outline");
    const Settings now = structure_of(model, optimizer);
    const std::vector<std::string> keys = differing_keys(before, now);
    if (!keys.empty()) difference = describe_change(keys[0], keys[0], before, now);
  }
  require(!difference, "{}; build the model and the optimizer as they were, or {}", difference.value_or(""),
          kStartAfresh);
}

/// Returns a phrase for each layer whose options have changed. Throws if its weights would then mean something else.
std::vector<std::string> changes_in_layers(const InputArchive& archive, const nn::Module& model) {
  InputArchive saved;
  if (!archive.try_read("layers", saved)) return {};
  const Settings before = read_settings(saved);
  const Settings now = layers_of(model);
  std::vector<std::string> changes;
  for (const std::string& key : differing_keys(before, now)) {
    changes.push_back(describe_change(key, key, before, now));
    require(are_weights_compatible(value_text(before, key), value_text(now, key)),
            "{}; build the model as it was, or {}", changes.back(), kStartAfresh);
  }
  return changes;
}

/// The learning rate that the first group began with.
double first_rate_of(const Position& position) {
  const std::vector<Scores>& epochs = position.history.epochs;
  return epochs.empty() ? position.lr : epochs[0].contains("lr") ? epochs[0]["lr"] : NAN;
}

/// The number of steps in an epoch, over all ranks. If a rank does not know its own, that is the past average.
int64_t longest_epoch(const Position& position, optional<int64_t> own_steps,
                      const detail::DistributedContext& context) {
  const int64_t average =
      (position.steps - position.steps_in_epoch) / std::max<int64_t>(std::ssize(position.history.epochs), 1);
  return stack(context.all_gather(full({}, own_steps.value_or(average), dtype(kLong).device(kCPU))))
      .max()
      .item<int64_t>();
}

}  // namespace

void Checkpoint::save(const std::string& path, const Settings& frozen) const {
  const Tensor now = default_generator().get_state();
  const Tensor generators = stack({position.steps_in_epoch > 0 ? position.generator_at_start : now, now});
  Saved saved{position, joined(score_names), stack(context.all_gather(generators))};
  if (context.rank() != 0) return;
  OutputArchive archive;
  archive.write("fit_version", kVersion);
  archive.write(saved.fields());
  write_history(archive, position.history);
  archive.write("epoch.batches", archive_of(position.batches));
  archive.write("outline", archive_of(structure_of(model, optimizer)));
  archive.write("layers", archive_of(layers_of(model)));
  write_part(archive, "plan", config);
  archive.write("model", archive_without(frozen, model));
  archive.write("frozen", archive_of(frozen));
  write_part(archive, "optimizer", optimizer);
  write_part(archive, "scaler", scaler);
  for (const auto& callback : callbacks) write_part(archive, callback.key(), **callback);
  archive.save_to(path);
}

optional<std::vector<std::string>> Checkpoint::load(const std::string& path) const {
  const optional<InputArchive> archive = open_on_all_ranks(path, context);
  if (!archive) return nullopt;
  return in_name_of("fit",
                    [&] { return io::with_error_context("resume from", path, [&] { return restore(*archive); }); });
}

std::vector<std::string> Checkpoint::restore(const InputArchive& archive) const {
  const int64_t version = version_of(archive);
  Saved saved = read_saved(archive, version);
  Position& reached = saved.position;
  const Settings frozen = version > 2 ? settings_at(archive, "frozen") : Settings();
  require_same_model(archive, version, frozen, model, optimizer);
  require_same_frozen_weights(frozen, model);
  const std::vector<std::string> changed_layers = changes_in_layers(archive, model);
  const int64_t begun = std::ssize(reached.history.epochs) + (reached.steps_in_epoch > 0 ? 1 : 0);
  require(begun <= epochs, "it has reached epoch {}, and epochs is {}; ask for at least {}, or {}", begun, epochs,
          begun, kStartAfresh);

  try {
    read_part(archive, "optimizer", optimizer);
  } catch (const Error& error) {
    reject("the optimizer has changed: {}, or {}", error.msg(), kStartAfresh);
  }
  InputArchive weights;
  archive.read("model", weights);
  if (!frozen.is_empty()) weights.allow_missing_tensors();
  model.load(weights);
  read_part(archive, "scaler", scaler);
  // If the validation loss is computed differently now, the saved best scores cannot be compared with new ones.
  const bool is_at_epochs_end = reached.steps_in_epoch == 0 && !reached.history.epochs.empty();
  const bool has_validation_changed = is_at_epochs_end && validation_loss_changed(reached.history.epochs.back());
  for (const auto& callback : callbacks) {
    InputArchive part;
    // `OptimizerConfig::resume` restores the schedules.
    if (dynamic_cast<Schedule*>(callback->get()) != nullptr || !archive.try_read(callback.key(), part)) continue;
    has_validation_changed ? (*callback)->load_without_best_scores(part) : (*callback)->load(part);
  }
  InputArchive saved_config;
  if (version > 1) archive.read("plan", saved_config);
  const OptimizerConfig earlier =
      version > 1 ? config.read_earlier(saved_config) : config.infer_earlier(archive, first_rate_of(reached));
  const OptimizerConfig::CompletedTraining completed{reached.history, longest_epoch(reached, steps_per_epoch, context),
                                                     reached.steps_in_epoch};
  std::vector<std::string> changes = config.resume(earlier, archive, completed, optimizer, callbacks);
  changes.insert(changes.end(), changed_layers.begin(), changed_layers.end());
  if (has_validation_changed) {
    changes.emplace_back("the validation loss of the same weights has changed, so the best scores are forgotten");
    for (const auto& callback : callbacks) {
      if (auto* schedule = dynamic_cast<Schedule*>(callback->get())) schedule->forget_best_score();
    }
  }

  std::vector<double>& sums = reached.totals.sums;
  if (saved.score_names != joined(score_names) || sums.size() != position.totals.sums.size()) {
    // The metrics have changed, so only the count of examples and the loss are known for this epoch so far.
    sums.resize(Totals(0).sums.size());
    sums.resize(position.totals.sums.size(), NAN);
  }
  const bool is_new_rank = context.rank() >= saved.generators.size(0);
  reached.generator_at_start = is_new_rank ? default_generator().get_state() : saved.generators[context.rank()][0];
  if (!is_new_rank) default_generator().set_state(saved.generators[context.rank()][1]);
  position = std::move(reached);
  return changes;
}

}  // namespace wick::train

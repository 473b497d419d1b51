// docs/training.md lists the keys.

#include "src/train/checkpoint.h"

#include <wick/ops/copy.h>
#include <wick/ops/create.h>
#include <wick/serialize.h>

#include "src/io/faults.h"
#include "src/io/source.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <map>

namespace wick::train {
namespace {

using serialize::InputArchive;
using serialize::OutputArchive;

constexpr int64_t kVersion = 1;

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

/// Calls `visit(key, callback)` on each.
template <class Visit>
void for_each_keyed(const std::vector<std::shared_ptr<Callback>>& callbacks, const Visit& visit) {
  std::map<std::string, int> counts;
  for (const auto& callback : callbacks) {
    visit(fmt::format("callbacks.{}.{}", callback->name(), counts[callback->name()]++), *callback);
  }
}

/// A tensor for each score, since a header has no room for a long history. NaN stands for a missing one.
void write_history(OutputArchive& archive, const History& history) {
  size_t column = 0;
  for (const std::string& name : history.names()) {
    archive.write(fmt::format("history.{}.name", column), IValue(name));
    archive.write(fmt::format("history.{}.values", column++), tensor(history[name], kDouble));
  }
}

History read_history(const InputArchive& archive) {
  History history;
  InputArchive saved;
  for (size_t column = 0; archive.try_read(fmt::format("history.{}", column), saved); ++column) {
    std::string name;
    Tensor values;
    saved.read({{"name", &name}, {"values", &values}});
    io::require_sound(values.defined() && values.dim() == 1, "the history of '{}' is no vector", name);
    history.epochs.resize(std::max<size_t>(history.epochs.size(), values.numel()), Scores("score"));
    for (int64_t i = 0; i < values.numel(); ++i) history.epochs[i].insert(name, values[i].item<double>());
  }
  return history;
}

/// What is saved of the position.
struct Saved {
  serialize::Fields fields() {
    return {{"steps", &position.steps}, {"epoch.steps", &position.steps_in_epoch}, {"epoch.seconds", &position.seconds},
            {"epoch.lr", &position.lr}, {"epoch.totals", &position.totals.sums},   {"epoch.scores", &score_names},
            {"generators", &generators}};
  }

  Position position;
  std::string score_names;
  /// For each rank, its state at the start of the epoch and its state now.
  Tensor generators;
};

std::string joined(const std::vector<std::string>& names) { return fmt::format("{}", fmt::join(names, ", ")); }

/// Empty if there is no such file.
optional<InputArchive> open_on_all_ranks(const std::string& path, const detail::Peers& peers) {
  optional<InputArchive> archive;
  std::string bytes;
  std::error_code error;
  if (peers.own_rank() == 0 && (std::filesystem::exists(path, error) || error)) {
    archive.emplace().load_from(path);
    if (peers.rank_count() > 1) bytes = io::map_file(path).bytes();
  }
  peers.adopt(bytes);
  if (!archive && !bytes.empty()) archive.emplace().load_from(bytes.data(), bytes.size());
  return archive;
}

}  // namespace

void Checkpoint::save(const std::string& path) const {
  const Tensor now = default_generator().get_state();
  const Tensor generators = stack({position.steps_in_epoch > 0 ? position.generator_at_start : now, now});
  Saved saved{position, joined(score_names), stack(peers.gather(generators))};
  if (peers.own_rank() != 0) return;
  OutputArchive archive;
  archive.write("fit_version", kVersion);
  archive.write(saved.fields());
  write_history(archive, position.history);
  write_part(archive, "model", model);
  write_part(archive, "optimizer", optimizer);
  write_part(archive, "scaler", scaler);
  for_each_keyed(callbacks, [&](const std::string& key, const Callback& each) { write_part(archive, key, each); });
  archive.save_to(path);
}

bool Checkpoint::load(const std::string& path) const {
  const optional<InputArchive> archive = open_on_all_ranks(path, peers);
  if (!archive) return false;
  IValue version;
  check(archive->try_read("fit_version", version) && version.isInt(), "fit",
        "{} is no checkpoint of fit's; move it away, or choose another folder", path);
  check(version.toInt() == kVersion, "fit", "{} has version {}, and this Wick reads {}; use a later Wick", path,
        version.toInt(), kVersion);
  Saved saved{position, {}, {}};
  archive->read(saved.fields(), [&saved] {
    const Tensor& generators = saved.generators;
    io::require_sound(saved.position.steps_in_epoch >= 0 && saved.position.steps >= saved.position.steps_in_epoch &&
                          generators.defined() && generators.dim() == 3 && generators.size(1) == 2,
                      "its steps or its generators make no sense");
  });
  saved.position.history =
      in_name_of("fit", [&] { return io::doing("use", path, [&] { return read_history(*archive); }); });
  read_part(*archive, "model", model);
  read_part(*archive, "optimizer", optimizer);
  read_part(*archive, "scaler", scaler);
  for_each_keyed(callbacks, [&](const std::string& key, Callback& each) {
    if (InputArchive part; archive->try_read(key, part)) each.load(part);
  });

  std::vector<double>& sums = saved.position.totals.sums;
  if (saved.score_names != joined(score_names) || sums.size() != position.totals.sums.size()) {
    // Of this epoch so far, only the examples and the loss are known.
    sums.resize(2);
    sums.resize(position.totals.sums.size(), NAN);
  }
  const bool is_new_rank = peers.own_rank() >= saved.generators.size(0);
  saved.position.generator_at_start =
      is_new_rank ? default_generator().get_state() : saved.generators[peers.own_rank()][0];
  if (!is_new_rank) default_generator().set_state(saved.generators[peers.own_rank()][1]);
  position = std::move(saved.position);
  return true;
}

}  // namespace wick::train

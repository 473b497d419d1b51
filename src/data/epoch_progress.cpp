#include <wick/data/epoch_progress.h>

#include "src/core/check.h"

#include <algorithm>
#include <utility>

namespace wick::detail {
namespace {

/// A seed that is unrelated to that of any other pair. The constants are those of SplitMix64.
uint64_t mixed(uint64_t seed, uint64_t position) {
  uint64_t bits = seed + ((position + 1) * 0x9e3779b97f4a7c15);
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace

void EpochProgress::attach() {
  if (!is_attached() && !is_restored_) end_epoch();
}

void EpochProgress::start_epoch() {
  const PhiloxState state = default_generator().reserve(0);
  *this = {};
  phase_ = Phase::InEpoch;
  seed_ = mixed(state.seed, state.counter);
}

bool EpochProgress::resume() {
  if (!std::exchange(is_restored_, false)) return false;
  if (!is_attached()) start_epoch();
  return phase_ == Phase::InEpoch;
}

const EpochProgress::Request* EpochProgress::next_restored() {
  // If the sampler was restored in the middle of a loop, this loop uses the restored position, and the next must not.
  discard_restored();
  if (restored_.empty()) return nullptr;
  pending_.push_back(std::move(restored_.front()));
  restored_.pop_front();
  return &pending_.back();
}

size_t EpochProgress::add(optional<std::vector<size_t>> indices) {
  pending_.push_back({requested_, std::move(indices)});
  return requested_++;
}

void EpochProgress::mark_delivered(size_t number) {
  const auto found = std::ranges::find(pending_, number, &Request::number);
  if (found != pending_.end()) pending_.erase(found);
}

uint64_t EpochProgress::seed_of(size_t number) const { return mixed(seed_, number); }

size_t EpochProgress::rewind() {
  if (phase_ != Phase::InEpoch || !restored_.empty()) return 0;
  size_t count = std::exchange(dropped_, 0);
  for (; !pending_.empty() && pending_.back().number + 1 == requested_; pending_.pop_back()) {
    count += pending_.back().indices->size();
    --requested_;
  }
  return count;
}

void EpochProgress::save(serialize::OutputArchive& archive) const {
  archive.write("in_epoch", phase_ == Phase::InEpoch);
  archive.write("seed", static_cast<int64_t>(seed_));
  archive.write("requested", requested_);
  size_t position = 0;
  for (const auto* requests : {&pending_, &restored_}) {
    for (const auto& [number, indices] : *requests) {
      check(indices.has_value(), "save",
            "workers have run ahead of the loop, and the sampler's requests are no vectors of indices; save it between "
            "epochs, or use no workers");
      archive.write(fmt::format("pending.{}.number", position), number);
      archive.write(fmt::format("pending.{}.indices", position++),
                    std::vector<int64_t>(indices->begin(), indices->end()));
    }
  }
}

EpochProgress EpochProgress::restore(const serialize::InputArchive& archive, const std::string& key, size_t limit) {
  EpochProgress progress;
  progress.is_restored_ = true;
  serialize::InputArchive saved;
  if (!archive.try_read(key, saved)) return progress;
  bool in_epoch = false;
  int64_t seed = 0;
  saved.read({{"in_epoch", &in_epoch}, {"seed", &seed}, {"requested", &progress.requested_}});
  progress.phase_ = in_epoch ? Phase::InEpoch : Phase::BetweenEpochs;
  progress.seed_ = static_cast<uint64_t>(seed);
  for (serialize::InputArchive each; saved.try_read(fmt::format("pending.{}", progress.restored_.size()), each);) {
    Request& request = progress.restored_.emplace_back();
    each.read({{"number", &request.number}});
    IValue list;
    each.read("indices", list);
    const std::vector<int64_t> indices = list.toIntVector();
    request.indices.emplace(indices.begin(), indices.end());
    check(std::ranges::all_of(*request.indices, [limit](size_t index) { return index < limit; }), "load",
          "{} has an index beyond the sampler's {} examples; give the sampler the size that it had", each.name(),
          limit);
  }
  return progress;
}

}  // namespace wick::detail

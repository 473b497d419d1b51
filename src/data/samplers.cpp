#include <wick/data/samplers.h>

#include <wick/ops/create.h>
#include <wick/ops/random.h>

#include "src/core/check.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace wick::data::samplers {

namespace {

std::vector<size_t> shuffled(const char* sampler, size_t count, const Generator& generator) {
  const auto size = static_cast<int64_t>(count);
  check(size >= 0, sampler, "the size is {}; it may not be negative", size);
  // The draws are so much larger than any size that their remainders are as good as uniform.
  constexpr int64_t kDrawLimit = int64_t{1} << 62;
  const Tensor draws = randint(kDrawLimit, {size}, generator, kLong);
  const int64_t* draw = draws.const_data_ptr<int64_t>();

  // Fisher and Yates's shuffle, built up from the front.
  std::vector<size_t> order(count);
  for (int64_t i = 0; i < size; ++i) {
    const int64_t place = draw[i] % (i + 1);
    order[i] = order[place];
    order[place] = i;
  }
  return order;
}

// The order is a tensor, as a header has no room for that of a large dataset.

void save_order(serialize::OutputArchive& archive, const std::vector<size_t>& order,
                const SequentialSampler& positions) {
  const Tensor indices = empty({std::ssize(order)}, kLong);
  std::ranges::copy(order, indices.data_ptr<int64_t>());
  archive.write("indices", indices);
  positions.save(archive);
}

void load_order(serialize::InputArchive& archive, std::vector<size_t>& order, SequentialSampler& positions) {
  Tensor indices;
  archive.read("indices", indices);
  indices = indices.to(kCPU, kLong).contiguous();
  const std::span saved(indices.const_data_ptr<int64_t>(), indices.numel());
  const auto is_inside = [&order](int64_t index) { return index >= 0 && index < std::ssize(order); };
  check(saved.size() == order.size() && std::ranges::all_of(saved, is_inside), "load",
        "{} is not an order of {} examples; give the sampler the size that it had", archive.name(), order.size());
  positions.load(archive);
  order.assign(saved.begin(), saved.end());
}

}  // namespace

void SequentialSampler::reset(optional<size_t> new_size) {
  size_ = new_size.value_or(size_);
  position_ = 0;
}

optional<std::vector<size_t>> SequentialSampler::next(size_t batch_size) {
  check(batch_size > 0, "Sampler", "batch_size is 0; ask for at least one index");
  if (position_ == size_) return nullopt;
  std::vector<size_t> indices(std::min(batch_size, size_ - position_));
  std::iota(indices.begin(), indices.end(), position_);
  position_ += indices.size();
  return indices;
}

void SequentialSampler::save(serialize::OutputArchive& archive) const {
  archive.write("size", size_);
  archive.write("index", position_);
}

void SequentialSampler::load(serialize::InputArchive& archive) {
  size_t size = 0;
  archive.read({{"size", &size}, {"index", &position_}}, [&] {
    require(size == size_ && position_ <= size, "it is at index {} of {}, and this sampler has {}; give it that size",
            position_, size, size_);
  });
}

RandomSampler::RandomSampler(int64_t size, Dtype /*index_dtype*/) : positions_(0) {
  RandomSampler::reset(static_cast<size_t>(size));
}

void RandomSampler::reset(optional<size_t> new_size) {
  order_ = shuffled("RandomSampler", new_size.value_or(order_.size()), default_generator());
  positions_.reset(order_.size());
}

optional<std::vector<size_t>> RandomSampler::next(size_t batch_size) {
  optional<std::vector<size_t>> indices = positions_.next(batch_size);
  if (indices) {
    for (size_t& index : *indices) index = order_[index];
  }
  return indices;
}

void RandomSampler::save(serialize::OutputArchive& archive) const { save_order(archive, order_, positions_); }
void RandomSampler::load(serialize::InputArchive& archive) { load_order(archive, order_, positions_); }

DistributedRandomSampler::DistributedRandomSampler(size_t size, size_t num_replicas, size_t rank, bool allow_duplicates)
    : replicas_(num_replicas), rank_(rank), allows_duplicates_(allow_duplicates), positions_(0) {
  check(rank < num_replicas, "DistributedRandomSampler", "rank {} is not among {} replicas; count from 0", rank,
        num_replicas);
  DistributedRandomSampler::reset(size);
}

void DistributedRandomSampler::reset(optional<size_t> new_size) {
  order_ = shuffled("DistributedRandomSampler", new_size.value_or(order_.size()), Generator(epoch_));
  positions_.reset((order_.size() / replicas_) + (allows_duplicates_ && order_.size() % replicas_ != 0 ? 1 : 0));
}

optional<std::vector<size_t>> DistributedRandomSampler::next(size_t batch_size) {
  optional<std::vector<size_t>> indices = positions_.next(batch_size);
  if (indices) {
    for (size_t& index : *indices) index = order_[((index * replicas_) + rank_) % order_.size()];
  }
  return indices;
}

void DistributedRandomSampler::save(serialize::OutputArchive& archive) const {
  archive.write("epoch", epoch_);
  save_order(archive, order_, positions_);
}

void DistributedRandomSampler::load(serialize::InputArchive& archive) {
  size_t epoch = 0;
  archive.read({{"epoch", &epoch}});
  load_order(archive, order_, positions_);
  epoch_ = epoch;
}

}  // namespace wick::data::samplers

#include <wick/data/samplers.h>

#include <wick/ops/create.h>
#include <wick/ops/random.h>

#include "src/core/check.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

namespace wick::detail {
namespace {

// The keys differ, since a program's own sampler may save a built-in one into the same archive.
constexpr const char* kProgressKey = "bookmark";
constexpr const char* kOuterProgressKey = "loader_bookmark";

void write_progress(serialize::OutputArchive& archive, const char* key, const EpochProgress& progress) {
  serialize::OutputArchive nested;
  if (progress.is_attached()) archive.write(key, nested << progress);
}

bool saves_own_progress(const SamplerBase& sampler) { return dynamic_cast<const IndexSampler*>(&sampler) != nullptr; }

}  // namespace

SamplerBase::~SamplerBase() = default;

void SamplerBase::save(serialize::OutputArchive& /*archive*/) const {
  fail("save", "the sampler does not say what to save; override save");
}

void SamplerBase::load(serialize::InputArchive& /*archive*/) {
  fail("load", "the sampler does not say what to load; override load");
}

void SamplerBase::save_with_progress(serialize::OutputArchive& archive) const {
  save(archive);
  if (!saves_own_progress(*this)) write_progress(archive, kOuterProgressKey, progress_);
}

void SamplerBase::load_with_progress(serialize::InputArchive& archive) {
  EpochProgress progress = EpochProgress::restore(archive, kOuterProgressKey, std::numeric_limits<size_t>::max());
  load(archive);
  if (!saves_own_progress(*this)) progress_ = std::move(progress);
}

void IndexSampler::restart(size_t size) {
  size_ = size;
  position_ = 0;
  const bool is_attached = std::exchange(progress_, {}).is_attached();
  if (is_attached) progress_.attach();
}

optional<std::vector<size_t>> IndexSampler::advance(size_t batch_size) {
  check(batch_size > 0, "Sampler", "batch_size is 0; ask for at least one index");
  if (position_ == size_) return nullopt;
  std::vector<size_t> indices(std::min(batch_size, size_ - position_));
  std::iota(indices.begin(), indices.end(), position_);
  position_ += indices.size();
  return indices;
}

void IndexSampler::save_position(serialize::OutputArchive& archive, const std::type_info& kind) const {
  EpochProgress progress = progress_;
  // Only the built-in class itself can rewind, since a derived class may not give one index for each position.
  const size_t ahead = typeid(*this) == kind ? progress.rewind() : 0;
  archive.write("size", size_);
  archive.write("index", position_ - ahead);
  write_progress(archive, kProgressKey, progress);
}

void IndexSampler::load_position(const serialize::InputArchive& archive, size_t examples) {
  EpochProgress progress = EpochProgress::restore(archive, kProgressKey, examples);
  size_t size = 0;
  archive.read({{"size", &size}, {"index", &position_}}, [&] {
    require(size == size_ && position_ <= size, "it is at index {} of {}, and this sampler has {}; give it that size",
            position_, size, size_);
  });
  if (!progress.is_attached() && position_ == 0) progress.end_epoch();
  progress_ = std::move(progress);
}

}  // namespace wick::detail

namespace wick::data::samplers {
namespace {

std::vector<size_t> shuffled(const char* sampler, size_t count, const Generator& generator) {
  const auto size = static_cast<int64_t>(count);
  check(size >= 0, sampler, "the size is {}; it may not be negative", size);
  // The draws are so much larger than any size that their remainders are as good as uniform.
  constexpr int64_t kDrawLimit = int64_t{1} << 62;
  const Tensor draws = randint(kDrawLimit, {size}, generator, TensorOptions(kLong).device(kCPU));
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

// The order is saved as a tensor, since that of a large dataset would not fit in a safetensors header.

void write_order(serialize::OutputArchive& archive, const std::vector<size_t>& order) {
  const Tensor indices = empty({std::ssize(order)}, TensorOptions(kLong).device(kCPU));
  std::ranges::copy(order, indices.data_ptr<int64_t>());
  archive.write("indices", indices);
}

std::vector<size_t> read_order(const serialize::InputArchive& archive, size_t examples) {
  Tensor indices;
  archive.read("indices", indices);
  indices = indices.to(kCPU, kLong).contiguous();
  const std::span saved(indices.const_data_ptr<int64_t>(), indices.numel());
  const auto is_inside = [examples](int64_t index) { return index >= 0 && std::cmp_less(index, examples); };
  check(saved.size() == examples && std::ranges::all_of(saved, is_inside), "load",
        "{} is not an order of {} examples; give the sampler the size that it had", archive.name(), examples);
  return {saved.begin(), saved.end()};
}

}  // namespace

void SequentialSampler::reset(optional<size_t> new_size) { restart(new_size.value_or(size())); }
optional<std::vector<size_t>> SequentialSampler::next(size_t batch_size) { return advance(batch_size); }

void SequentialSampler::save(serialize::OutputArchive& archive) const {
  save_position(archive, typeid(SequentialSampler));
}

void SequentialSampler::load(serialize::InputArchive& archive) {
  Tensor order;
  check(!archive.try_read("indices", order), "load", "{} has a shuffled order; load it into the sampler that saved it",
        archive.name());
  load_position(archive, size());
}

RandomSampler::RandomSampler(int64_t size, Dtype /*index_dtype*/) { RandomSampler::reset(static_cast<size_t>(size)); }

void RandomSampler::reset(optional<size_t> new_size) {
  order_ = shuffled("RandomSampler", new_size.value_or(order_.size()), default_generator());
  restart(order_.size());
}

optional<std::vector<size_t>> RandomSampler::next(size_t batch_size) {
  optional<std::vector<size_t>> indices = advance(batch_size);
  if (indices) {
    for (size_t& index : *indices) index = order_[index];
  }
  return indices;
}

void RandomSampler::save(serialize::OutputArchive& archive) const {
  write_order(archive, order_);
  save_position(archive, typeid(RandomSampler));
}

void RandomSampler::load(serialize::InputArchive& archive) {
  std::vector<size_t> order = read_order(archive, order_.size());
  load_position(archive, order.size());
  order_ = std::move(order);
}

void StreamSampler::reset(optional<size_t> new_size) {
  epoch_size_ = new_size.value_or(epoch_size_);
  position_ = 0;
}

optional<BatchSize> StreamSampler::next(size_t batch_size) {
  if (position_ >= epoch_size_) return nullopt;
  BatchSize request(std::min(batch_size, epoch_size_ - position_));
  position_ += request.size();
  return request;
}

void StreamSampler::save(serialize::OutputArchive& archive) const { archive.write("index", position_); }
void StreamSampler::load(serialize::InputArchive& archive) { archive.read({{"index", &position_}}); }

void DistributedSequentialSampler::reset(optional<size_t> new_size) {
  size_ = new_size.value_or(size_);
  restart(local_sample_count());
}

optional<std::vector<size_t>> DistributedSequentialSampler::next(size_t batch_size) {
  optional<std::vector<size_t>> indices = advance(batch_size);
  if (indices) {
    for (size_t& index : *indices) index = ((rank_ * size()) + index) % size_;
  }
  return indices;
}

void DistributedSequentialSampler::save(serialize::OutputArchive& archive) const {
  save_position(archive, typeid(DistributedSequentialSampler));
}
void DistributedSequentialSampler::load(serialize::InputArchive& archive) { load_position(archive, size_); }

DistributedRandomSampler::DistributedRandomSampler(size_t size, size_t num_replicas, size_t rank, bool allow_duplicates)
    : DistributedSampler(size, num_replicas, rank, allow_duplicates) {
  DistributedRandomSampler::reset(size);
}

void DistributedRandomSampler::reset(optional<size_t> new_size) {
  order_ = shuffled("DistributedRandomSampler", new_size.value_or(order_.size()), Generator(epoch_));
  size_ = order_.size();
  restart(local_sample_count());
}

optional<std::vector<size_t>> DistributedRandomSampler::next(size_t batch_size) {
  optional<std::vector<size_t>> indices = advance(batch_size);
  if (indices) {
    for (size_t& index : *indices) index = order_[((index * num_replicas_) + rank_) % order_.size()];
  }
  return indices;
}

void DistributedRandomSampler::save(serialize::OutputArchive& archive) const {
  archive.write("epoch", epoch_);
  write_order(archive, order_);
  save_position(archive, typeid(DistributedRandomSampler));
}

void DistributedRandomSampler::load(serialize::InputArchive& archive) {
  size_t epoch = 0;
  archive.read({{"epoch", &epoch}});
  std::vector<size_t> order = read_order(archive, order_.size());
  load_position(archive, order.size());
  order_ = std::move(order);
  epoch_ = epoch;
}

}  // namespace wick::data::samplers

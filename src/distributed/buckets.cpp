#include "src/distributed/buckets.h"

#include <wick/core/grad_mode.h>
#include <wick/ops/binary.h>
#include <wick/ops/create.h>

#include "src/core/visit_dtype.h"

#include <algorithm>

namespace wick::distributed {

Bucket::Bucket(TensorList parameters, std::vector<size_t> members) : members_(std::move(members)) {
  std::vector<int64_t> lengths;
  int64_t total = 0;
  for (const size_t member : members_) {
    parameters_.push_back(parameters[member]);
    total += lengths.emplace_back(parameters[member].numel());
  }
  data_ = empty({total}, dtype(widened(parameters_[0].scalar_type())).device(parameters_[0].device()));
  parts_ = data_.split_with_sizes(lengths);
  for (size_t i = 0; i < parts_.size(); ++i) parts_[i] = parts_[i].view(parameters_[i].sizes());
}

void Bucket::pack(double weight) const {
  const NoGradGuard no_grad;
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Tensor& gradient = parameters_[i].grad();
    gradient.defined() && weight > 0 ? parts_[i].copy_(gradient) : parts_[i].zero_();
  }
  if (weight != 1) data_.mul_(weight);
}

void Bucket::unpack(size_t member, const Tensor& divisor) const {
  const NoGradGuard no_grad;
  Tensor& gradient = parameters_[member].mutable_grad();
  // After `create_graph`, its graph may still need its elements.
  if (!gradient.defined() || gradient.requires_grad()) gradient = empty_like(parameters_[member]);
  div_out(gradient, parts_[member], divisor);
}

std::vector<Bucket> make_buckets(TensorList parameters, const std::vector<size_t>& order, size_t bytes) {
  struct OpenBucket {
    std::vector<size_t> members;
    int64_t room;
  };
  std::vector<OpenBucket> open_buckets;
  for (const size_t position : order) {
    const Tensor& parameter = parameters[position];
    auto bucket = std::ranges::find_if(open_buckets, [&](const OpenBucket& each) {
      const Tensor& first = parameters[each.members[0]];
      return each.room > 0 && first.device() == parameter.device() && first.scalar_type() == parameter.scalar_type();
    });
    if (bucket == open_buckets.end()) {
      const size_t room = std::min<size_t>(open_buckets.empty() ? bytes / 8 : bytes, INT64_MAX);
      bucket = open_buckets.insert(bucket, {{}, static_cast<int64_t>(room)});
    }
    bucket->members.push_back(position);
    bucket->room -= static_cast<int64_t>(parameter.nbytes());
  }
  std::vector<Bucket> buckets;
  buckets.reserve(open_buckets.size());
  for (OpenBucket& bucket : open_buckets) buckets.emplace_back(parameters, std::move(bucket.members));
  return buckets;
}

}  // namespace wick::distributed

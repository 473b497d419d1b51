#include <wick/distributed/world.h>

#include <wick/core/grad_mode.h>
#include <wick/ops/create.h>

#include "src/core/visit_dtype.h"
#include "src/distributed/collectives.h"

#include <algorithm>

namespace wick::distributed {
namespace {

struct Reduction {
  const char* name;
  ReduceKind how;
};

/// In the order of `ReduceOp`.
constexpr std::array kReductions{Reduction{"sum", ReduceKind::Sum}, Reduction{"average", ReduceKind::Sum},
                                 Reduction{"product", ReduceKind::Product}, Reduction{"min", ReduceKind::Min},
                                 Reduction{"max", ReduceKind::Max}};

void require_defined(const Tensor& tensor) {
  require(tensor.defined(), "the tensor is undefined; pass one that holds elements");
}

void require_rank(int root, int size) {
  require(root >= 0 && root < size, "the root is {}, in a world of {}; count from 0", root, size);
}

}  // namespace

World::World() : group_(ProcessGroup::join()) {}

int World::rank() const { return group_ != nullptr ? group_->communicator().rank() : 0; }
int World::size() const { return group_ != nullptr ? group_->communicator().size() : 1; }
int World::local_rank() const { return group_ != nullptr ? group_->communicator().local_rank() : 0; }
int World::local_size() const { return group_ != nullptr ? group_->communicator().local_size() : 1; }

Tensor World::all_reduce(const Tensor& tensor, ReduceOp op) const {
  in_name_of("all_reduce", [&] {
    require_defined(tensor);
    require(static_cast<size_t>(op) < kReductions.size(), "{} is no ReduceOp; pass one by name", static_cast<int>(op));
    const bool averages = op == ReduceOp::Average;
    require(!averages || !isIntegralType(tensor.scalar_type(), true),
            "it cannot average {}; convert the tensor to a floating dtype", tensor.scalar_type());
    require(averages || op == ReduceOp::Sum || !tensor.is_complex(),
            "it can only sum or average {}; reduce the real parts or the magnitudes", tensor.scalar_type());
    if (group_ == nullptr) return;
    const NoGradGuard no_grad;
    const auto [name, how] = kReductions[static_cast<size_t>(op)];
    const std::string call = fmt::format("the {} of {}", name, kind_of(tensor.detach()));
    const Tensor data = empty(tensor.sizes(), tensor.options().dtype(widened(tensor.scalar_type()))).copy_(tensor);
    if (tensor.is_floating_point() && (how == ReduceKind::Min || how == ReduceKind::Max)) {
      // Neither MPI nor NCCL defines the minimum or maximum of a NaN, so the ranks could end with different values.
      const Tensor has_nan = data.isnan();
      group_->all_reduce(call, has_nan, ReduceKind::Max);
      group_->all_reduce(call, data, how);
      data.masked_fill_(has_nan, std::numeric_limits<double>::quiet_NaN());
    } else {
      group_->all_reduce(call, data, how);
    }
    tensor.copy_(averages ? data.div_(size()) : data);
  });
  return tensor;
}

Tensor World::broadcast(const Tensor& tensor, int root) const {
  in_name_of("broadcast", [&] {
    require_defined(tensor);
    require_rank(root, size());
    if (group_ != nullptr)
      broadcast_into(*group_, fmt::format("a broadcast from {} of {}", root, kind_of(tensor.detach())), tensor, root);
  });
  return tensor;
}

void World::broadcast(const StateDict& tensors, int root) const {
  in_name_of("broadcast", [&] {
    require_rank(root, size());
    if (group_ == nullptr) return;
    const std::string call = fmt::format("a broadcast from {} of a state dict", root);
    StateDict quoted;
    for (const auto& item : tensors) quoted.insert("'" + item.key() + "'", *item);
    require_same_tensors(*group_, call, quoted);
    std::vector<std::string> keys = tensors.keys();
    std::ranges::sort(keys);
    for (const std::string& key : keys) {
      if (tensors[key].defined()) broadcast_into(*group_, call, tensors[key], root);
    }
  });
}

std::vector<Tensor> World::all_gather(const Tensor& tensor) const {
  return in_name_of("all_gather", [&]() -> std::vector<Tensor> {
    require_defined(tensor);
    const NoGradGuard no_grad;
    if (group_ == nullptr) return {tensor.clone()};
    const std::string call = fmt::format("an all_gather of {} on {}", describe(tensor.scalar_type()),
                                         describe(Device(tensor.device().type())));
    std::vector<int64_t> own_sizes = tensor.sizes().vec();
    const std::vector<Tensor> sizes = gather_vectors(*group_, call, from_blob(own_sizes.data(), {tensor.dim()}, kLong));
    std::vector<Tensor> parts = gather_vectors(*group_, call, tensor.reshape({-1}));
    for (size_t i = 0; i < parts.size(); ++i) {
      parts[i] = parts[i].view(IntArrayRef(sizes[i].const_data_ptr<int64_t>(), sizes[i].numel())).clone();
    }
    return parts;
  });
}

void World::barrier() const {
  if (group_ != nullptr) in_name_of("barrier", [this] { group_->barrier("a barrier"); });
}

void World::set_timeout(std::chrono::milliseconds timeout) const {
  check(timeout.count() > 0, "set_timeout", "{} ms is no time to wait; pass a positive one", timeout.count());
  if (group_ != nullptr) group_->communicator().set_timeout(timeout);
}

std::string World::gpu_transport() const { return group_ != nullptr ? group_->transport().gpu_transport() : ""; }

}  // namespace wick::distributed

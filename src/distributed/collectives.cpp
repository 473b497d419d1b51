#include "src/distributed/collectives.h"

#include <wick/core/grad_mode.h>
#include <wick/ops/create.h>

#include "src/core/check.h"

#include <algorithm>

namespace wick::distributed {
namespace {

/// What a rank has under each key.
using Manifest = OrderedDict<std::string, std::string>;

Tensor bytes_of(std::string& text) { return from_blob(text.data(), {std::ssize(text)}, kByte); }

std::vector<Manifest> gather_manifests(ProcessGroup& group, const std::string& call, const StateDict& tensors) {
  std::string own;
  for (const auto& item : tensors) own += fmt::format("{}\n{}{}\n", item.key().size(), item.key(), kind_of(*item));
  std::vector<Manifest> manifests;
  for (const Tensor& bytes : gather_vectors(group, call, bytes_of(own))) {
    Manifest& manifest = manifests.emplace_back();
    std::istringstream text(std::string(static_cast<const char*>(bytes.data_ptr()), bytes.numel()));
    for (std::string length; std::getline(text, length);) {
      std::string key(std::stoul(length), '\0');
      text.read(key.data(), std::ssize(key));
      std::getline(text, manifest.insert(key, {}));
    }
  }
  return manifests;
}

}  // namespace

std::string kind_of(const Tensor& tensor) {
  if (!tensor.defined()) return "undefined";
  return fmt::format("{}{} on {}{}", describe(tensor.scalar_type()), describe(tensor.sizes()),
                     describe(Device(tensor.device().type())), tensor.requires_grad() ? " with a gradient" : "");
}

void all_reduce_sum(ProcessGroup& group, const std::string& call, std::vector<double>& numbers) {
  // For the copy, see Note [Unfinished transfers].
  const Tensor sums = from_blob(numbers.data(), {std::ssize(numbers)}, kDouble).clone();
  group.all_reduce(fmt::format("{} ({} numbers)", call, numbers.size()), sums, ReduceKind::Sum);
  std::copy_n(sums.const_data_ptr<double>(), numbers.size(), numbers.begin());
}

void broadcast_into(ProcessGroup& group, const std::string& call, const Tensor& tensor, int root) {
  const NoGradGuard no_grad;
  const bool is_root = group.communicator().rank() == root;
  // The copy at the end counts as a write, which autograd and `compile` must know of.
  const Tensor data = is_root ? tensor.detach().contiguous() : tensor.new_empty(tensor.sizes());
  group.broadcast(call, data, root);
  if (!is_root) tensor.copy_(data);
}

void broadcast_text(ProcessGroup& group, const std::string& call, std::string& text, int root) {
  const Tensor length = full({}, std::ssize(text), TensorOptions(kLong).device(kCPU));
  group.broadcast(call, length, root);
  text.resize(length.item<int64_t>());
  // For the copy, see Note [Unfinished transfers].
  const Tensor bytes = bytes_of(text).clone();
  group.broadcast(call, bytes, root);
  std::copy_n(bytes.const_data_ptr<uint8_t>(), text.size(), text.begin());
}

std::vector<Tensor> gather_vectors(ProcessGroup& group, const std::string& call, const Tensor& own) {
  const Tensor lengths = group.all_gather(call, full({1}, own.numel(), TensorOptions(kLong).device(kCPU)));
  const Tensor padded = own.new_zeros({lengths.max().item<int64_t>()});
  padded.narrow(0, 0, own.numel()).copy_(own);
  std::vector<Tensor> rows = group.all_gather(call, padded).unbind();
  for (int64_t rank = 0; rank < lengths.numel(); ++rank)
    rows[rank] = rows[rank].narrow(0, 0, lengths[rank].item<int64_t>());
  return rows;
}

void require_same_tensors(ProcessGroup& group, const std::string& call, const StateDict& tensors) {
  const std::vector<Manifest> manifests = gather_manifests(group, call, tensors);
  for (size_t rank = 1; rank < manifests.size(); ++rank) {
    const auto kind_in = [&](size_t owner, const std::string& key) {
      return manifests[owner].contains(key) ? manifests[owner][key] : "missing";
    };
    for (const size_t lister : {size_t{0}, rank}) {
      for (const std::string& key : manifests[lister].keys()) {
        require(kind_in(0, key) == kind_in(rank, key),
                "{} is {} at rank 0, and {} at rank {}; build the same model on every rank", key, kind_in(0, key),
                kind_in(rank, key), rank);
      }
    }
  }
}

}  // namespace wick::distributed

#include "src/compile/constants.h"

#include "src/compile/binding.h"
#include "src/core/check.h"
#include "src/core/modes.h"

#include <algorithm>

namespace wick::compiler {
namespace {

uint64_t mixed(uint64_t stamp, uint64_t term) {
  constexpr uint64_t kOddGoldenRatio = 0x9E3779B97F4A7C15;
  const uint64_t product = (stamp + term + 1) * kOddGoldenRatio;
  return product ^ (product >> 32);
}

/// Which of the node's defined outputs lies in the buffer.
size_t output_number(const Graph& graph, const Node& node, BufferId buffer) {
  const std::vector<ViewId> outputs = node.writes();
  return std::ranges::find(outputs, buffer, [&graph](ViewId view) { return graph.buffer_of(view); }) - outputs.begin();
}

}  // namespace

Constants::Constants(const Graph& graph, std::shared_ptr<ConstantCache> cache)
    : graph_(graph), uses_(graph), cache_(std::move(cache)) {
  const std::scoped_lock lock(cache_->mutex);
  std::erase_if(cache_->by_key, [](const auto& entry) { return entry.second.expired(); });
  for (const Node& node : graph.nodes) {
    if (node.stage != Stage::Constants) break;
    constants_.push_back(find(node));
    for (const Storage& external : constants_.back()->externals) externals_.push_back(&external.impl());
  }
}

std::shared_ptr<Constant> Constants::find(const Node& node) {
  Key key;
  auto made = std::make_shared<Constant>();
  key << node.op << node.device << node.is_packing << node.method.algorithm;
  if (!node.is_packing) key << graph_.calls[node.call];
  for (const ViewId view : node.inputs) key << (view == kNone);
  for (const ViewId view : node.writes()) key << graph_.spec(view) << graph_.buffers[graph_.buffer_of(view)].nbytes;
  for (const ViewId view : node.reads()) {
    const Buffer& buffer = graph_.buffers[graph_.buffer_of(view)];
    key << buffer.role << graph_.spec(view);
    if (buffer.role == Role::Literal) {
      key.add_elements(buffer.tensor);
    } else if (buffer.role == Role::External) {
      key << &made->externals.emplace_back(buffer.tensor.storage()).impl();
    } else {
      const size_t parent = uses_.producer(view);
      key << made->parents.emplace_back(constants_[parent]).get()
          << output_number(graph_, graph_.nodes[parent], graph_.buffer_of(view));
    }
  }
  std::weak_ptr<Constant>& known = cache_->by_key[key];
  if (std::shared_ptr<Constant> shared = known.lock()) return shared;
  known = made;
  return made;
}

uint64_t Constants::count_writes() const {
  uint64_t writes = 0;
  for (const detail::StorageImpl* external : externals_) writes += external->writes.load(std::memory_order_relaxed);
  return writes;
}

std::vector<uint64_t> Constants::current_stamps() const {
  std::vector<uint64_t> stamps(constants_.size());
  for (size_t i = 0; i < stamps.size(); ++i) {
    for (const Storage& external : constants_[i]->externals) stamps[i] = mixed(stamps[i], external.impl().writes);
    for (const ViewId view : graph_.nodes[i].reads()) {
      if (const size_t parent = uses_.producer(view); parent != kNone) stamps[i] = mixed(stamps[i], stamps[parent]);
    }
  }
  return stamps;
}

bool Constants::is_read_later(const Node& node) const {
  return std::ranges::any_of(node.writes(), [this](ViewId view) {
    const std::vector<size_t>& readers = uses_.readers(graph_.buffer_of(view));
    return !readers.empty() && readers.back() >= constants_.size();
  });
}

std::vector<Storage> Constants::compute(const Node& node, const std::vector<std::vector<Storage>>& values) const {
  std::vector<Storage> outputs;
  for (const ViewId view : node.writes()) {
    const Buffer& buffer = graph_.buffers[graph_.buffer_of(view)];
    outputs.emplace_back(buffer.nbytes, buffer.device);
  }
  const auto tensor = [&](ViewId view) {
    const size_t writer = uses_.producer(view);
    if (writer == kNone) return outline_of(graph_, view);
    const Node& source = graph_.nodes[writer];
    const size_t number = output_number(graph_, source, graph_.buffer_of(view));
    return tensor_on((&source == &node ? outputs : values[writer])[number], graph_.spec(view));
  };
  in_name_of(name_of(node), bind(graph_, node, tensor));
  cache_->packings += node.is_packing ? 1 : 0;
  return outputs;
}

std::shared_ptr<const Constants::Snapshot> Constants::snapshot() {
  const std::scoped_lock lock(cache_->mutex);
  if (latest_ && is_current(*latest_)) return latest_;
  latest_ = nullptr;
  Snapshot fresh{count_writes(), {}};
  const std::vector<uint64_t> stamps = current_stamps();
  const size_t count = constants_.size();

  // Each is computed only if it is needed, and kept until the last node that needs it.
  std::vector<std::vector<Storage>> values(count);
  std::vector<size_t> needed_until(count, 0);
  for (size_t i = count; i-- > 0;) {
    if (constants_[i]->stamp != stamps[i]) constants_[i]->values.clear();
    values[i] = constants_[i]->values;
    if (is_read_later(graph_.nodes[i])) needed_until[i] = count;
    if (needed_until[i] == 0 || !values[i].empty()) continue;
    for (const ViewId view : graph_.nodes[i].reads()) {
      if (const size_t parent = uses_.producer(view); parent != kNone)
        needed_until[parent] = std::max(needed_until[parent], i);
    }
  }
  const KernelScope scope;
  for (size_t i = 0; i < count; ++i) {
    const Node& node = graph_.nodes[i];
    if (needed_until[i] != 0 && values[i].empty()) values[i] = compute(node, values);
    for (const ViewId view : node.reads()) {
      if (const size_t parent = uses_.producer(view); parent != kNone && needed_until[parent] == i)
        values[parent].clear();
    }
    if (needed_until[i] != count) continue;
    constants_[i]->stamp = stamps[i];
    constants_[i]->values = values[i];
    const std::vector<ViewId> outputs = node.writes();
    for (size_t k = 0; k < outputs.size(); ++k) fresh.buffers.emplace_back(graph_.buffer_of(outputs[k]), values[i][k]);
  }
  return latest_ = std::make_shared<const Snapshot>(std::move(fresh));
}

}  // namespace wick::compiler

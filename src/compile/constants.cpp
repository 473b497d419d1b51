#include "src/compile/constants.h"

#include "src/core/check.h"
#include "src/core/new_tensor.h"

#include <algorithm>

namespace wick::compiler {
namespace {

/// The position, among the node's defined outputs, of the one in that buffer.
size_t output_number(const Graph& graph, const Node& node, BufferId buffer) {
  const std::vector<ViewId> outputs = node.writes();
  return std::ranges::find(outputs, buffer, [&graph](ViewId view) { return graph.buffer_of(view); }) - outputs.begin();
}

std::pair<uint64_t, int64_t> state_of(BufferId external, const Trace& trace) {
  return {trace.storages()[external].impl().stamp(), trace.anchor_of(external)};
}

}  // namespace

Constants::Constants(const Graph& graph, std::shared_ptr<ConstantCache> cache)
    : graph_(graph),
      uses_(graph),
      cache_(std::move(cache)),
      count_(std::ranges::count(graph.nodes, Stage::Constants, &Node::stage)) {
  for (BufferId buffer = 0; buffer < graph.buffers.size(); ++buffer) {
    const std::vector<size_t>& readers = uses_.readers(buffer);
    if (graph.buffers[buffer].role == Role::External && !readers.empty() && readers.front() < count_)
      externals_.push_back(buffer);
  }
}

std::vector<BufferId> Constants::changes_since(const Snapshot& snapshot, const Trace& trace) const {
  std::vector<BufferId> changed;
  for (size_t i = 0; i < externals_.size(); ++i) {
    if (snapshot.sources[i] != state_of(externals_[i], trace)) changed.push_back(externals_[i]);
  }
  return changed;
}

std::shared_ptr<Constant> Constants::find(const Node& node, const Snapshot& snapshot, const Trace& trace,
                                          ConstantCache::Index& index) const {
  Key key;
  auto made = std::make_shared<Constant>();
  key << node.op << node.device << node.is_packing << node.method.algorithm;
  if (!node.is_packing) key << graph_.arguments_of(node);
  for (const ViewId view : node.inputs) key << (view == kNone);
  for (const ViewId view : node.writes()) key << graph_.spec(view) << graph_.buffers[graph_.buffer_of(view)].nbytes;
  for (const ViewId view : node.reads()) {
    const BufferId id = graph_.buffer_of(view);
    const Buffer& buffer = graph_.buffers[id];
    key << buffer.role << graph_.spec(view);
    if (buffer.role == Role::Literal) {
      key.add_number(buffer.literal);
    } else if (buffer.role == Role::External) {
      const auto [stamp, anchor] = state_of(id, trace);
      key << stamp << anchor - buffer.anchor;
    } else {
      const size_t parent = uses_.producer(view);
      key << made->parents.emplace_back(snapshot.constants[parent]).get()
          << output_number(graph_, graph_.nodes[parent], id);
    }
  }
  std::weak_ptr<Constant>& known = index[key];
  if (std::shared_ptr<Constant> shared = known.lock()) return shared;
  known = made;
  return made;
}

bool Constants::is_read_later(const Node& node) const {
  return std::ranges::any_of(node.writes(), [this](ViewId view) {
    const std::vector<size_t>& readers = uses_.readers(graph_.buffer_of(view));
    return !readers.empty() && readers.back() >= count_;
  });
}

std::vector<Storage> Constants::compute(const Node& node, const std::vector<std::vector<Storage>>& values,
                                        TensorSource outside) const {
  std::vector<Storage> outputs;
  for (const ViewId view : node.writes()) {
    const Buffer& buffer = graph_.buffers[graph_.buffer_of(view)];
    outputs.emplace_back(buffer.nbytes, buffer.device);
  }
  const auto tensor = [&](ViewId view) {
    const size_t writer = uses_.producer(view);
    if (writer == kNone) return outside(view);
    const Node& source = graph_.nodes[writer];
    const size_t number = output_number(graph_, source, graph_.buffer_of(view));
    return tensor_on((&source == &node ? outputs : values[writer])[number], graph_.spec(view));
  };
  in_name_of(name_of(node), bind(graph_, node, tensor));
  cache_->packings += node.is_packing ? 1 : 0;
  return outputs;
}

void Constants::compute_missing(Snapshot& snapshot, TensorSource outside) const {
  // Each constant is computed only if it is needed, and is kept until the last node that reads it.
  std::vector<std::vector<Storage>> values(count_);
  std::vector<size_t> needed_until(count_, 0);
  for (size_t i = count_; i-- > 0;) {
    values[i] = snapshot.constants[i]->values;
    if (is_read_later(graph_.nodes[i])) needed_until[i] = count_;
    if (needed_until[i] == 0 || !values[i].empty()) continue;
    for (const ViewId view : graph_.nodes[i].reads()) {
      if (const size_t parent = uses_.producer(view); parent != kNone)
        needed_until[parent] = std::max(needed_until[parent], i);
    }
  }
  const KernelScope scope;
  for (size_t i = 0; i < count_; ++i) {
    const Node& node = graph_.nodes[i];
    // Two nodes of one graph may share a constant, as when each iteration of a loop packs the same weight.
    if (values[i].empty()) values[i] = snapshot.constants[i]->values;
    if (needed_until[i] != 0 && values[i].empty()) values[i] = compute(node, values, outside);
    for (const ViewId view : node.reads()) {
      if (const size_t parent = uses_.producer(view); parent != kNone && needed_until[parent] == i)
        values[parent].clear();
    }
    if (needed_until[i] != count_) continue;
    snapshot.constants[i]->values = values[i];
    const std::vector<ViewId> outputs = node.writes();
    for (size_t k = 0; k < outputs.size(); ++k)
      snapshot.buffers.emplace_back(graph_.buffer_of(outputs[k]), values[i][k]);
  }
}

Constants::Snapshot Constants::snapshot(optional<Snapshot> old, const Trace& trace, TensorSource outside) const {
  Snapshot fresh;
  if (count_ == 0) return fresh;
  const auto index = cache_->index.lock();
  for (const BufferId external : externals_) fresh.sources.push_back(state_of(external, trace));
  for (size_t i = 0; i < count_; ++i) fresh.constants.push_back(find(graph_.nodes[i], fresh, trace, *index));
  // The stale constants are freed first, so that they and their replacements are never in memory together.
  old.reset();
  std::erase_if(*index, [](const auto& entry) { return entry.second.expired(); });
  compute_missing(fresh, outside);
  return fresh;
}

}  // namespace wick::compiler

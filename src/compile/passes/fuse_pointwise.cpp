#include <wick/dispatch/op.h>
#include <wick/ops/reduce.h>

#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"
#include "src/compile/passes/programs.h"

#include <algorithm>

// A region is a set of nodes that are fused into one kernel. It runs at the position of its last node, which is called
// its leader. Each node tries to merge the regions that it reads from into its own.

namespace wick::compiler {
namespace {

constexpr size_t kMostInstructions = 32;

class RegionFinder {
 public:
  explicit RegionFinder(Graph& graph)
      : graph_(graph), uses_(graph), regions_(graph.nodes.size()), leaders_(graph.nodes.size(), kNone) {}

  size_t run() {
    for (size_t i = 0; i < graph_.nodes.size(); ++i) {
      const Node& node = graph_.nodes[i];
      if (instruction_type(graph_, uses_, node) != ScalarType::Undefined) {
        grow_region(i);
      } else if ((node.is(ops::sum) || node.is(ops::mean)) && can_take_program(node)) {
        end_in_reduction(i);
      }
    }
    std::vector<std::pair<size_t, Node>> fused;
    for (size_t i = 0; i < regions_.size(); ++i) {
      if (regions_[i].size() > 1) fused.emplace_back(i, fuse(regions_[i]));
    }
    for (auto& [position, node] : fused) {
      for (const size_t member : regions_[position]) drop(graph_.nodes[member]);
      graph_.nodes[position] = std::move(node);
    }
    return sweep(graph_);
  }

 private:
  using Members = std::vector<size_t>;

  ViewId output_of(size_t node) const { return graph_.nodes[node].outputs[0]; }
  ScalarType type_of(size_t node) const { return instruction_type(graph_, uses_, graph_.nodes[node]); }

  /// The leader of the region that writes this view, or `kNone` if there is no such region that can still grow.
  size_t leader_behind(ViewId view) const {
    const size_t producer = uses_.producer(view);
    return producer == kNone ? kNone : leaders_[producer];
  }

  /// Whether each of `readers` reads the outputs of `writers` with exactly the spec with which they were written.
  bool read_elementwise(const Members& readers, const Members& writers) {
    for (const size_t reader : readers) {
      for (const ViewId input : graph_.nodes[reader].inputs) {
        const size_t writer = uses_.producer(input);
        if (std::ranges::count(writers, writer) == 0) continue;
        if (writer >= reader || !graph_.assume_same_spec(input, output_of(writer))) return false;
      }
    }
    return true;
  }

  bool has_room(const Members& members) const {
    const auto is_member = [&](size_t node) { return std::ranges::binary_search(members, node); };
    size_t tensors = 1;
    for (const size_t member : members) {
      const BufferId buffer = graph_.buffer_of(output_of(member));
      tensors += uses_.escapes(buffer) || !std::ranges::all_of(uses_.readers(buffer), is_member) ? 1 : 0;
      for (const ViewId input : graph_.nodes[member].inputs) tensors += is_member(uses_.producer(input)) ? 0 : 1;
    }
    return members.size() <= kMostInstructions && tensors < fusion::kMaxOperands;
  }

  bool merge_region(size_t node, size_t leader) {
    Members& own = regions_[node];
    Members& other = regions_[leader];
    Members all;
    std::ranges::merge(own, other, std::back_inserter(all));
    const auto can_wait = [&](size_t member) { return uses_.can_delay(member, node, all); };
    if (!can_fuse_together(graph_.nodes[node], graph_.nodes[leader]) || !has_room(all) ||
        !std::ranges::all_of(other, can_wait) || !read_elementwise(own, other) || !read_elementwise(other, own)) {
      return false;
    }
    for (const size_t member : std::exchange(other, {})) leaders_[member] = node;
    own = std::move(all);
    return true;
  }

  void grow_region(size_t node) {
    regions_[node] = {node};
    leaders_[node] = node;
    for (const ViewId input : graph_.nodes[node].inputs) {
      const size_t leader = leader_behind(input);
      if (leader == kNone || leader == node || type_of(leader) != type_of(node)) continue;
      if (graph_.assume_same_sizes(output_of(leader), output_of(node))) merge_region(node, leader);
    }
  }

  void end_in_reduction(size_t node) {
    const ViewId terms = graph_.nodes[node].inputs[0];
    const size_t leader = leader_behind(terms);
    if (leader == kNone || leader != uses_.producer(terms) || !uses_.owns_outputs(graph_.nodes[node])) return;
    if (graph_.shape(output_of(node)).dtype != graph_.shape(terms).dtype || !isFloatingType(graph_.shape(terms).dtype))
      return;
    regions_[node] = {node};
    if (!merge_region(node, leader)) return;
    for (const size_t member : regions_[node]) leaders_[member] = kNone;
  }

  Node fuse(const Members& members) {
    const Node& last = graph_.nodes[members.back()];
    if (last.op->has(Tags::Pointwise)) return make_program(graph_, uses_, members);
    Node fused = make_program(graph_, uses_, std::span(members).first(members.size() - 1), members.back());
    fused.op = last.op;
    fused.call = last.call;
    fused.inputs = {meta_view(graph_, last.inputs[0])};
    fused.outputs = last.outputs;
    return fused;
  }

  Graph& graph_;
  Uses uses_;
  /// For each leader, all the nodes of its region.
  std::vector<Members> regions_;
  std::vector<size_t> leaders_;
};

}  // namespace

size_t fuse_pointwise(Graph& graph) { return RegionFinder(graph).run(); }

}  // namespace wick::compiler

#pragma once

#include "src/compile/graph.h"
#include "src/compile/intern_table.h"
#include "src/compile/key.h"
#include "src/core/deferral.h"

#include <algorithm>
#include <unordered_map>

namespace wick::compiler {

class Pattern;

/// What the compiled call knows about a trace's storages. Hints affect the speed of the graph, and never its results.
struct Hints {
  bool is_argument(const Storage& storage) const { return std::ranges::count(arguments, &storage.impl()) > 0; }
  bool is_result(const Storage& storage) const { return std::ranges::count(results, &storage.impl()) > 0; }

  bool is_backward = false;
  std::vector<const detail::StorageImpl*> arguments{};
  std::vector<const detail::StorageImpl*> results{};
};

struct TracedShape {
  friend bool operator==(const TracedShape& a, const TracedShape& b) { return a.is(b.spec); }
  /// The offset is ignored.
  bool is(const TensorSpec& other) const;

  /// Its offset is 0.
  TensorSpec spec;
  /// The part of it that belongs to a trace's structure: the dtype, the rank, which sizes are 0 or 1, and the innermost
  /// dimension.
  uint32_t kind;
};

struct TracedArguments {
  friend bool operator==(const TracedArguments& a, const TracedArguments& b) { return a.op == b.op && a.key == b.key; }

  const Operator* op;
  /// It is empty if the operator takes only tensors.
  Key key;
  /// Every tensor is replaced by an undefined one.
  std::vector<IValue> values;
};

/// All that may differ between two traces with one structure: see Note [Dynamic graphs].
struct TracedValues {
  /// For each view: its shape, and its offset in bytes from its buffer's anchor.
  InternedList<TracedShape> shapes;
  std::vector<int64_t> offsets;
  /// For each launch.
  InternedList<TracedArguments> arguments;
  /// For each buffer: the size in bytes of a temporary, and the bytes of a literal. They are 0 for other buffers.
  std::vector<int64_t> byte_counts;
  std::vector<int64_t> numbers;
};

/// The kernels that a thread has deferred, and the storages that they use: see Note [Deferred kernels]. Each storage is
/// a buffer. Buffers and views have the same numbers in a graph that is made of the trace.
class Trace {
 public:
  bool is_empty() const { return storages_.empty(); }
  size_t launch_count() const { return launches_.size(); }
  size_t buffer_count() const { return storages_.size(); }
  /// A rough figure, in nanoseconds, for the time that its kernels take.
  double work() const;
  size_t copied_bytes() const { return copied_bytes_; }

  Tensor add_temporary(const TensorSpec& spec, Device device);
  /// Appends a kernel launch. An input whose raw pointer the program holds is copied, since it could change before the
  /// kernel runs. Such an input must be on the CPU. If the call takes only tensors, `arguments` is empty.
  void add_launch(const detail::Call& call, ArrayRef<IValue> arguments, std::span<const Tensor> outputs);
  /// This trace's share of the storage's `deferred` count.
  uint32_t uses_of(const detail::StorageImpl& storage) const;

  /// Ends the trace. The temporaries that something else still holds are its outputs.
  void seal();
  /// The operators of a sealed trace, the buffers that each uses, and the kinds of its shapes.
  const Key& structure() const { return structure_; }
  /// It is equal for equal structures.
  size_t hash() const { return mix(hash_, structure_.size()); }
  const TracedValues& values() const { return values_; }
  /// Describes the first launch that does not fit the pattern.
  std::string difference_from(const Pattern& pattern) const;
  /// Builds the graph for a pattern that was made of this trace. `is_variable` marks the externals whose contents are
  /// expected to change between calls.
  Graph to_graph(const Hints& hints, const Pattern& pattern, const std::vector<bool>& is_variable) const;

  /// The storage of each buffer. It is null for a literal, for a temporary that the program has dropped, and once it is
  /// released.
  const std::vector<Storage>& storages() const { return storages_; }
  /// The offset in bytes of the buffer's first view within its storage.
  int64_t anchor_of(BufferId buffer) const { return buffers_[buffer].anchor; }
  /// Where the bytes of a literal start, or the storage of a buffer that is older than the trace.
  char* memory_of(BufferId buffer);
  /// The view's offset within its storage, in elements.
  int64_t offset_of(ViewId view) const;
  /// A tensor on `storages` for each view that the trace writes and that outlives it.
  std::vector<Tensor> effects_on(const std::vector<Storage>& storages) const;

  /// Runs the kernels one by one, as eager mode would have.
  void run();
  /// Runs the kernels on copies of the storages that they write, and returns the storages that it used.
  std::vector<Storage> run_on_copies() const;
  /// Releases a storage that no kernel needs any longer.
  void release(BufferId buffer);
  /// Releases all the storages, and starts a new trace.
  void clear();
  /// `clear` for after a kernel has thrown. Any later use of a temporary that was not computed throws too.
  void abandon();

 private:
  struct TracedBuffer {
    /// `Temporary`, `Literal`, or `Input` for any storage that is older than the trace.
    Role role;
    /// Whether it is a temporary that the program still holds when the trace ends.
    bool is_output = false;
    bool has_mixed_sizes = false;
    uint8_t element_size = 0;
    Device device = kCPU;
    uint32_t uses = 0;
    /// Offsets in an input are counted from its first view, so that one graph works for any storage offset. That is not
    /// done if its views have different element sizes, since all of them must stay aligned.
    int64_t anchor = 0;
  };

  struct Launch {
    const Operator* op;
    Device device;
    /// Where its inputs and then its outputs start among the views, and where its part of the structure starts.
    uint32_t first_view;
    uint32_t input_count;
    uint32_t first_word;
  };

  BufferId find(const detail::StorageImpl& storage) const;
  BufferId find_shared(const detail::StorageImpl& storage) const;
  void add_shared(const detail::StorageImpl& storage, BufferId buffer);
  BufferId add_buffer(Storage storage, const TracedBuffer& buffer, int64_t byte_count = 0, int64_t number = 0);
  BufferId buffer_of(const Tensor& tensor);
  void drop_dead_temporaries();
  Tensor copy_of(const Tensor& exposed);
  void add_arguments(const detail::Call& call, ArrayRef<IValue> arguments);
  void prefetch() const;
  void prefetch_inputs_after(const Tensor& input);
  void add_undefined_view();
  void add_view(const Tensor& tensor, Access access, size_t argument);

  Node node_of(size_t launch) const;
  TensorSpec spec_of(ViewId view) const;
  /// The buffer's storage, or a new one in place of a literal's or a dropped temporary's.
  Storage storage_for(BufferId buffer) const;
  Buffer graph_buffer(BufferId buffer, const Hints& hints, const Pattern& pattern) const;
  void place_inputs(Graph& graph) const;
  /// Runs the launches from `next` on, and calls `release(buffer)` after each buffer's last use. If a kernel throws,
  /// `next` is the launch that failed.
  void run_on(const std::vector<Storage>& storages, size_t& next, FunctionRef<void(BufferId)> release) const;

  std::vector<Storage> storages_;
  std::vector<TracedBuffer> buffers_;
  /// The inputs whose `trace_position` belongs to another trace.
  std::unordered_map<const detail::StorageImpl*, BufferId> shared_inputs_;
  /// The addresses of each input's tensor and storage. Those from `input_count_` on are left from an earlier trace.
  std::vector<std::pair<uintptr_t, uintptr_t>> input_addresses_;
  size_t input_count_ = 0;
  /// The temporaries that the program may still hold, and the position of the one that was checked last.
  std::vector<BufferId> held_;
  size_t checked_ = 0;
  /// The buffer of each view. An undefined tensor has `kNone`.
  std::vector<BufferId> views_;
  std::vector<Launch> launches_;
  Key structure_;
  size_t hash_ = 0;
  TracedValues values_;
  /// Reused by each launch, to save an allocation.
  Key arguments_key_;
  /// The latest copy of each input whose raw pointer the program holds, by the address of its first element.
  std::unordered_map<const void*, Storage> copies_;
  size_t copied_bytes_ = 0;
  /// The bytes of all the views that are on the CPU, and the number of kernels that run elsewhere.
  size_t cpu_bytes_ = 0;
  size_t device_launches_ = 0;
  /// Whether autograd has recorded any of the calls.
  bool trains_ = false;
};

}  // namespace wick::compiler

#pragma once

#include "src/compile/graph.h"
#include "src/compile/key.h"
#include "src/core/deferral.h"

#include <algorithm>
#include <unordered_map>

namespace wick::compiler {

/// What the compiled call knows about a trace's storages. Hints affect the speed of the graph, and never its results.
struct Hints {
  bool is_argument(const Storage& storage) const { return std::ranges::count(arguments, &storage.impl()) > 0; }
  bool is_result(const Storage& storage) const { return std::ranges::count(results, &storage.impl()) > 0; }

  bool is_backward = false;
  std::vector<const detail::StorageImpl*> arguments{};
  std::vector<const detail::StorageImpl*> results{};
};

/// The kernels that a thread has deferred, and the storages that they use: see Note [Deferred kernels]. Each storage is
/// a buffer, and has the same number in a graph that is made of the trace.
class Trace {
 public:
  bool is_empty() const { return storages_.empty(); }
  size_t launch_count() const { return launches_.size(); }
  size_t buffer_count() const { return storages_.size(); }
  /// A rough figure, in nanoseconds, for the time that its kernels take.
  double work() const { return work_; }
  size_t copied_bytes() const { return copied_bytes_; }

  Tensor add_temporary(const TensorSpec& spec, Device device);
  /// Appends a kernel launch. An input whose raw pointer the program holds is copied, since it could change before the
  /// kernel runs. Such an input must be on the CPU.
  void add_launch(const detail::Call& call, ArrayRef<IValue> arguments, std::span<const Tensor> outputs);
  /// This trace's share of the storage's `deferred` count.
  uint32_t uses_of(const detail::StorageImpl& storage) const;

  /// Ends the trace. The temporaries that something else still holds are its outputs.
  void seal();
  /// Two sealed traces can share a graph if their keys and their literals are equal.
  const Key& key() const { return key_; }
  /// Describes the first launch at which this trace differs from one with the other key.
  std::string difference_from(const Key& other) const;
  /// Builds the graph. `is_variable` marks the buffers whose contents are expected to change between calls.
  Graph to_graph(const Hints& hints, const std::vector<bool>& is_variable) const;

  /// The storage of each buffer. A released one is null.
  const std::vector<Storage>& storages() const { return storages_; }
  /// The offset in bytes of the buffer's first view within its storage.
  int64_t anchor_of(BufferId buffer) const { return buffers_[buffer].anchor; }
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
    uint32_t uses = 0;
    /// Whether it is a temporary that the program still holds when the trace ends.
    bool is_output = false;
    /// Offsets in an input are counted from its first view, so that one graph works for any storage offset. That is not
    /// done if its views have different element sizes, since all of them must stay aligned.
    int64_t anchor = 0;
    size_t element_size = 0;
    bool has_mixed_sizes = false;
    size_t last_launch = kNone;
    size_t last_write = kNone;
  };

  struct Launch {
    const Operator* op;
    Device device;
    /// Where its arguments start in `arguments_`, its inputs and then its outputs in `views_`, and its part of the key.
    size_t first_argument;
    size_t first_view;
    size_t input_count;
    size_t first_word;
  };

  BufferId find(const detail::StorageImpl& storage) const;
  BufferId add_buffer(const Storage& storage, const TracedBuffer& buffer);
  BufferId buffer_of(const Tensor& tensor);
  Tensor copy_of(const Tensor& exposed);
  void add_view(const Tensor& tensor, Access access);
  void mark_use(BufferId buffer, uint32_t uses);

  Node node_of(const Launch& launch) const;
  ArrayRef<IValue> arguments_of(const Launch& launch) const;
  Role role_of_input(BufferId buffer, const Hints& hints) const;
  void place_inputs(Graph& graph) const;
  /// Runs the launches from `next` on, and calls `release(buffer)` after each buffer's last use. If a kernel throws,
  /// `next` is the launch that failed.
  void run_on(const std::vector<Storage>& storages, size_t& next, FunctionRef<void(BufferId)> release) const;

  std::vector<Storage> storages_;
  std::vector<TracedBuffer> buffers_;
  std::unordered_map<const detail::StorageImpl*, BufferId> inputs_;
  /// An undefined tensor has `kNone` for its buffer.
  std::vector<View> views_;
  /// The arguments of all the launches, with every tensor replaced by an undefined one.
  std::vector<IValue> arguments_;
  std::vector<Launch> launches_;
  /// The latest copy of each input whose raw pointer the program holds, by the address of its first element.
  std::unordered_map<const void*, Storage> copies_;
  size_t copied_bytes_ = 0;
  Key key_;
  double work_ = 0;
  /// Whether autograd has recorded any of the calls.
  bool trains_ = false;
};

}  // namespace wick::compiler

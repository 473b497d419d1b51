#pragma once

#include "src/autograd/step.h"
#include "src/compile/graph.h"
#include "src/compile/guards.h"
#include "src/compile/stand_ins.h"
#include "src/core/capture.h"

#include <unordered_map>

namespace wick::detail {

struct TraceMark {
  /// The recorder's serial number.
  uint64_t recorder;
  /// `kNone` while it is not known to come from an operator.
  compiler::BufferId buffer = compiler::kNone;
  bool is_saved = false;
};

}  // namespace wick::detail

namespace wick::compiler {

/// Turns what a thread does into nodes, views and buffers.
class Recorder final : public Observer {
 public:
  /// Thrown by an interruption of the backward pass, whose tensors hold nothing that could be read.
  struct Abandoned {};

  /// A tensor that is older than the trace, as the trace found it.
  struct Outsider {
    BufferId buffer;
    autograd::Edge edge;
    uint32_t version;
  };

  Recorder(Graph& graph, Guards& guards, const StandIns& stand_ins);

  /// Records `work`. Kernels run in the forward stage alone.
  void record(Stage stage, FunctionRef<void()> work);

  ViewId view_of(const Tensor& tensor);
  /// A new tensor for the gradient of a result.
  Tensor make_seed(const Tensor& result, size_t position);
  /// The external's number, or `kNone`.
  size_t external_number(const Tensor& tensor) const;
  /// One for each argument, and one for each external.
  const std::vector<Outsider>& inputs() const { return inputs_; }
  const std::vector<Outsider>& externals() const { return externals_; }
  /// Whether a tensor that was made during the trace is held by something other than these handles and autograd.
  bool has_leaked(TensorList results, TensorList seeds = {}) const;
  /// Why the trace cannot be replayed, if so.
  const std::string& refusal() const { return refusal_; }

  void see_birth(detail::TensorImpl& tensor) override;
  Tensor make_result(const TensorSpec& spec, Device device) override;
  void see_literal(const Tensor& tensor) override;
  void see_alias(const Tensor& alias, const Tensor& original) override;
  void see_saved(const Tensor& alias) override;
  void see_change(const detail::TensorImpl& tensor, const Storage& storage) override;
  void see_module(const std::shared_ptr<std::atomic<uint32_t>>& state) override { guards_.add_module(state); }
  void see_call(const detail::Call& call, ArrayRef<Value> arguments, FunctionRef<void()> proceed) override;
  bool see_launch(const detail::Call& call, std::span<const Tensor> outputs) override;
  void interrupt(std::string_view call, std::string_view why) override;
  const Tensor& original_of(const Tensor& tensor) const override { return stand_ins_.original_of(tensor); }

 private:
  detail::TraceMark* mark_of(const detail::TensorImpl& tensor) const;
  BufferId add_buffer(const Tensor& tensor, Role role, size_t position = kNone);
  BufferId buffer_of(const Tensor& tensor);
  BufferId add_external(const Tensor& tensor);
  void pin(BufferId buffer);

  Graph& graph_;
  Guards& guards_;
  const StandIns& stand_ins_;
  uint64_t serial_;
  Stage stage_ = Stage::Forward;
  /// The backward pass may write to temporaries from this one on.
  BufferId first_of_backward_ = 0;
  ArrayRef<Value> arguments_;
  std::vector<std::weak_ptr<detail::TraceMark>> marks_;
  std::vector<Outsider> inputs_;
  std::vector<Outsider> externals_;
  std::unordered_map<const detail::TensorImpl*, size_t> external_numbers_;
  std::unordered_map<const detail::StorageImpl*, BufferId> external_buffers_;
  std::string refusal_;
};

}  // namespace wick::compiler

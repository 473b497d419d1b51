#pragma once

#include "src/autograd/node_impl.h"

#include <mutex>

// The autograd metadata of a tensor, which connects it to the graph.

namespace wick::autograd {

struct History final : detail::AutogradRecord {
  ~History() override;

  /// Leads to the node that made the tensor. A leaf has none.
  Edge edge;
  /// Holds `grad`. It exists for a leaf that requires grad, and for any tensor once asked for.
  std::shared_ptr<Accumulator> accumulator;
  bool retains_grad = false;

  /// Note [Stale views]: writing to a view or to its base changes the history of the base, and so that of all its
  /// views. A base counts these changes, and a view remembers the count at which its edge was made. `edge_of` rebuilds
  /// the edge when the two differ. It holds the base's mutex meanwhile, since several threads may read one view.
  uint64_t generation = 0;
  std::mutex mutex;
};

/// The tensor's history, or null.
WICK_API History* find_history(const Tensor& tensor);
History& history_of(const Tensor& tensor);
Accumulator& accumulator_of(const Tensor& tensor);

/// The tensor that a view was taken from, or an undefined one.
Tensor base_of(const Tensor& view);

/// Where the tensor's gradient goes: nowhere, if it does not require grad.
WICK_API Edge edge_of(const Tensor& tensor);

/// Sets the tensor's gradient edge, after which it requires grad.
void set_edge(const Tensor& tensor, Edge edge);

/// Throws, in the name of `op`, if a write to `target` cannot be recorded.
void check_writable(const Tensor& target, std::string_view op);

/// Records that the operation whose node is `edge` has written to `target` in place. If `target` is a view, this
/// changes the history of its base.
void record_write(const Tensor& target, Edge edge);

/// Gives a tensor another storage or layout, keeping its gradient and hooks if it is a leaf.
void rebind(const Tensor& tensor, const Tensor& like);

}  // namespace wick::autograd

#pragma once

#include <wick/core/export.h>

#include <string>

namespace wick::autograd {

/// A node of the backward graph, as `Tensor::grad_fn` returns it.
class WICK_API Node {
 public:
  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node();

  /// Such as "MulBackward0".
  virtual std::string name() const = 0;
};

}  // namespace wick::autograd

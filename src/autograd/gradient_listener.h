#pragma once

#include <wick/tensor.h>

namespace wick::autograd {

class NodeImpl;

/// Is notified as `backward` accumulates each leaf's gradient. A nested `backward` counts as a part of the outer one.
class WICK_API GradientListener {
 public:
  /// Identifies a leaf during one `backward`.
  using Leaf = const NodeImpl*;
  /// Null unless the tensor requires grad.
  static Leaf leaf_of(const Tensor& tensor);

  /// Subscribes the listener to this thread's backward passes, for as long as it lives.
  static void add(const std::shared_ptr<GradientListener>& listener);

  GradientListener() = default;
  GradientListener(const GradientListener&) = delete;
  GradientListener& operator=(const GradientListener&) = delete;
  virtual ~GradientListener();

  /// Called when a pass starts, with the leaves that it will reach, in about that order. A nested pass may reach other
  /// leaves too.
  virtual void begin(ArrayRef<Leaf> leaves) = 0;
  /// Called when the leaf's `grad` is complete. A nested pass may add to it, and then this is called again.
  virtual void receive(Leaf leaf) = 0;
  virtual void end() = 0;
  /// Called if an exception is thrown, either instead of `end` or after it.
  virtual void abandon() noexcept = 0;
};

/// Notifies this thread's listeners during one call of `backward`.
class GradientNotifier {
 public:
  GradientNotifier();
  GradientNotifier(const GradientNotifier&) = delete;
  GradientNotifier& operator=(const GradientNotifier&) = delete;
  ~GradientNotifier();

  bool has_listeners() const { return !listeners_.empty(); }
  void begin(ArrayRef<GradientListener::Leaf> leaves) const;
  void receive(GradientListener::Leaf leaf) const;
  void end();

 private:
  std::vector<std::shared_ptr<GradientListener>> listeners_;
  bool is_outermost_;
};

}  // namespace wick::autograd

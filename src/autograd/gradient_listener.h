#pragma once

#include <wick/tensor.h>

namespace wick::autograd {

class Step;

/// Follows the gradients that `backward` leaves in `grad`. A `backward` within another counts as a part of that one.
class WICK_API GradientListener {
 public:
  /// Stands for a leaf during one `backward`.
  using Leaf = const Step*;
  /// Null unless the tensor requires grad.
  static Leaf leaf_of(const Tensor& tensor);

  /// Has it hear of this thread's passes, for as long as it lives.
  static void add(const std::shared_ptr<GradientListener>& listener);

  GradientListener() = default;
  GradientListener(const GradientListener&) = delete;
  GradientListener& operator=(const GradientListener&) = delete;
  virtual ~GradientListener();

  /// A pass starts, which will come to these leaves, in about this order. A pass within it may come to any.
  virtual void begin(ArrayRef<Leaf> leaves) = 0;
  /// The leaf's `grad` is final, unless it is heard of again.
  virtual void receive(Leaf leaf) = 0;
  virtual void end() = 0;
  /// In place of `end`, or after it, if something has thrown.
  virtual void abandon() noexcept = 0;
};

/// Speaks to the listeners for one call of `backward`.
class Announcer {
 public:
  Announcer();
  Announcer(const Announcer&) = delete;
  Announcer& operator=(const Announcer&) = delete;
  ~Announcer();

  bool has_audience() const { return !audience_.empty(); }
  void begin(ArrayRef<GradientListener::Leaf> leaves) const;
  void receive(GradientListener::Leaf leaf) const;
  void end();

 private:
  std::vector<std::shared_ptr<GradientListener>> audience_;
  bool is_outermost_;
};

}  // namespace wick::autograd

#pragma once

#include <wick/ops/create.h>

// For kernels whose loops are written for one layout, and for few dtypes. Operands that already fit are not copied.

namespace wick {

/// The elements of a tensor as an array of `T`, in the order that `format` says. It is null for an undefined tensor.
template <class T>
class DenseInput {
 public:
  explicit DenseInput(const Tensor& tensor, MemoryFormat format = MemoryFormat::Contiguous)
      : dense_(tensor.defined() ? tensor.to(kScalarTypeOf<T>).contiguous(format) : tensor) {}

  const T* data() const { return dense_.defined() ? dense_.data_ptr<T>() : nullptr; }

 private:
  Tensor dense_;
};

/// An array of `T` with the layout of a kernel's output. `commit` copies it to the output, unless it is the output
/// itself. It is null for an undefined tensor.
template <class T>
class DenseOutput {
 public:
  explicit DenseOutput(const Tensor& out)
      : out_(out),
        dense_(!out.defined() || out.scalar_type() == kScalarTypeOf<T> ? out : empty_like(out, kScalarTypeOf<T>)) {}

  T* data() const { return dense_.defined() ? dense_.data_ptr<T>() : nullptr; }

  void commit() const {
    // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
    if (!dense_.is_same(out_)) out_.data().copy_(dense_);
  }

 private:
  const Tensor& out_;
  Tensor dense_;
};

}  // namespace wick

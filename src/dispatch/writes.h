#pragma once

#include <wick/dispatch/operator.h>

// The checks on every write to an existing tensor.

namespace wick {

/// Checks that the result described by `spec` may be written to `out`, and resizes `out` for the `_out` form.
/// Returns whether the kernel can write there directly; if not, it must write a temporary that is then copied.
bool prepare_write(const detail::Call& call, const Tensor& out, const TensorSpec& spec);

/// Throws if `written` and `input` are both dense and overlap partially. Exactly the same elements are allowed.
void require_same_or_apart(const Tensor& written, const Tensor& input);

/// Throws if they are the same tensor, or are both dense and overlap at all.
void require_apart(const Tensor& written, const Tensor& input);

/// Throws if several elements of a tensor that is to be written are known to share an address.
void require_distinct_elements(const Tensor& written);

}  // namespace wick

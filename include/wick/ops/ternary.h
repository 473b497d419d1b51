#pragma once

#include <wick/tensor.h>

namespace wick {

/// `self` where the bool `condition` holds and `other` elsewhere, all three broadcast together.
WICK_API Tensor where(const Tensor& condition, const Tensor& self, const Tensor& other);
WICK_API Tensor where(const Tensor& condition, const Tensor& self, const Scalar& other);
WICK_API Tensor where(const Tensor& condition, const Scalar& self, const Tensor& other);
WICK_API Tensor where(const Tensor& condition, const Scalar& self, const Scalar& other);
WICK_API Tensor& where_out(Tensor& out, const Tensor& condition, const Tensor& self, const Tensor& other);

/// `self`, held within the bounds that are given. Where they cross, `max` wins.
WICK_API Tensor clamp(const Tensor& self, const optional<Scalar>& min, const optional<Scalar>& max = nullopt);
WICK_API Tensor& clamp_(const Tensor& self, const optional<Scalar>& min, const optional<Scalar>& max = nullopt);
WICK_API Tensor& clamp_out(Tensor& out, const Tensor& self, const optional<Scalar>& min,
                           const optional<Scalar>& max = nullopt);
WICK_API Tensor clamp(const Tensor& self, const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt);
WICK_API Tensor& clamp_(const Tensor& self, const optional<Tensor>& min = nullopt,
                        const optional<Tensor>& max = nullopt);
WICK_API Tensor& clamp_out(Tensor& out, const Tensor& self, const optional<Tensor>& min = nullopt,
                           const optional<Tensor>& max = nullopt);

/// `clamp` from below, or from above.
WICK_API Tensor clamp_min(const Tensor& self, const Tensor& other);
WICK_API Tensor& clamp_min_(const Tensor& self, const Tensor& other);
WICK_API Tensor& clamp_min_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor clamp_min(const Tensor& self, const Scalar& other);
WICK_API Tensor& clamp_min_(const Tensor& self, const Scalar& other);
WICK_API Tensor& clamp_min_out(Tensor& out, const Tensor& self, const Scalar& other);
WICK_API Tensor clamp_max(const Tensor& self, const Tensor& other);
WICK_API Tensor& clamp_max_(const Tensor& self, const Tensor& other);
WICK_API Tensor& clamp_max_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor clamp_max(const Tensor& self, const Scalar& other);
WICK_API Tensor& clamp_max_(const Tensor& self, const Scalar& other);
WICK_API Tensor& clamp_max_out(Tensor& out, const Tensor& self, const Scalar& other);

/// self + weight * (end - self), exact at both ends.
WICK_API Tensor lerp(const Tensor& self, const Tensor& end, const Tensor& weight);
WICK_API Tensor& lerp_out(Tensor& out, const Tensor& self, const Tensor& end, const Tensor& weight);
WICK_API Tensor lerp(const Tensor& self, const Tensor& end, const Scalar& weight);
WICK_API Tensor& lerp_out(Tensor& out, const Tensor& self, const Tensor& end, const Scalar& weight);

/// self + value * tensor1 * tensor2.
WICK_API Tensor addcmul(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1);
WICK_API Tensor& addcmul_out(Tensor& out, const Tensor& self, const Tensor& tensor1, const Tensor& tensor2,
                             const Scalar& value = 1);

/// self + value * tensor1 / tensor2.
WICK_API Tensor addcdiv(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1);
WICK_API Tensor& addcdiv_out(Tensor& out, const Tensor& self, const Tensor& tensor1, const Tensor& tensor2,
                             const Scalar& value = 1);

}  // namespace wick

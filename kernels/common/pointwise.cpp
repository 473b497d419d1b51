#include "kernels/common/pointwise.h"

#include <wick/dispatch/rules.h>

#include "src/core/visit_dtype.h"

#include <algorithm>
#include <utility>

// Only its table is used here.
#define WICK_FORMULA inline
#define WICK_LONG_FORMULA inline
#include "kernels/common/formulas.h"

namespace wick {

bool is_in_pointwise_table(const Operator& op) {
#define WICK_ADDRESS(name, domain) &ops::name,
  static constexpr auto kOperators = std::to_array<const Operator*>({WICK_FOR_EACH_POINTWISE(WICK_ADDRESS)});
#undef WICK_ADDRESS
  return std::ranges::find(kOperators, &op) != kOperators.end();
}

ScalarType compute_type(const Tensor& out, ArrayRef<const Tensor*> inputs) {
  const ScalarType type = out.scalar_type() == kBool ? promoted_type(inputs) : out.scalar_type();
  if (!isIntegralType(type, /*include_bool=*/true)) return widened(type);
  // A 0-dim int64 operand does not promote the result, but a comparison or a division must still see all of its bits.
  const auto needs_int64 = [](const Tensor* input) {
    if (input->scalar_type() != kLong) return false;
    return input->dim() > 0 || !input->is_cpu() || !std::in_range<int32_t>(*input->data_ptr<int64_t>());
  };
  return type == kLong || std::ranges::any_of(inputs, needs_int64) ? kLong : kInt;
}

void require_nonzero(const Tensor& divisor) {
  require(divisor.all().item<bool>(), "integer division by zero; use a floating dtype to get infinity or NaN");
}

}  // namespace wick

#include "src/ops/factory.h"

namespace wick {

MemoryFormat format_for(const TensorOptions& options, optional<MemoryFormat> format, MemoryFormat usual) {
  return format.value_or(options.memory_format_opt().value_or(usual));
}

TensorSpec spec_for(IntArrayRef sizes, const TensorOptions& options, optional<MemoryFormat> format) {
  return TensorSpec::dense(sizes, options.dtype(), format_for(options, format, MemoryFormat::Contiguous));
}

TensorSpec spec_like(const Tensor& model, const TensorOptions& options, optional<MemoryFormat> format) {
  const ScalarType dtype = options.dtype_opt().value_or(model.scalar_type());
  const MemoryFormat chosen = format_for(options, format, MemoryFormat::Preserve);
  if (chosen == MemoryFormat::Preserve) return model.spec().dense_like(dtype);
  return TensorSpec::dense(model.sizes(), dtype, chosen);
}

}  // namespace wick

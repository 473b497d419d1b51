#include <wick/core/tensor_options.h>

#include <ostream>

namespace wick {

std::ostream& operator<<(std::ostream& out, MemoryFormat format) {
  if (format == MemoryFormat::Preserve) return out << "Preserve";
  if (format == MemoryFormat::ChannelsLast3d) return out << "ChannelsLast3d";
  return out << (format == MemoryFormat::ChannelsLast ? "ChannelsLast" : "Contiguous");
}

std::ostream& operator<<(std::ostream& out, const TensorOptions& options) {
  return out << "TensorOptions(dtype=" << options.dtype() << ", device=" << options.device()
             << ", requires_grad=" << (options.requires_grad() ? "true" : "false") << ')';
}

}  // namespace wick

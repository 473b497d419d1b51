#include "src/compile/key.h"

namespace wick::compiler {

Key& Key::add_bytes(const void* data, size_t count) {
  bytes_.append(static_cast<const char*>(data), count);
  return *this;
}

Key& Key::operator<<(const Dims& dims) {
  return (*this << dims.size()).add_bytes(dims.data(), dims.size() * sizeof(int64_t));
}

Key& Key::operator<<(const TensorSpec& spec) {
  return *this << spec.sizes << spec.strides << spec.dtype << spec.offset;
}

Key& Key::operator<<(Device device) { return *this << device.type() << device.index(); }

Key& Key::operator<<(const Value& value) {
  const auto add = [this]<class T>([[maybe_unused]] const T& held) {
    if constexpr (std::is_same_v<T, Scalar>) {
      *this << held.type() << held.toDouble() << (held.isFloatingPoint() ? 0 : held.toLong());
    } else if constexpr (std::is_same_v<T, std::vector<Tensor>>) {
      *this << held.size();
    } else if constexpr (!std::is_same_v<T, Tensor> && !std::is_same_v<T, Generator> && !std::is_empty_v<T>) {
      *this << held;
    }
  };
  std::visit(add, value.variant());
  return *this;
}

Key& Key::operator<<(const fusion::Program& program) {
  *this << program.type << program.results << program.instructions.size();
  for (const auto& [op, arguments, dtype] : program.instructions) *this << op << arguments << dtype;
  return *this;
}

Key& Key::add_elements(const Tensor& tensor) {
  return (*this << tensor.impl().wrapped_number << tensor.nbytes()).add_bytes(tensor.impl().data(), tensor.nbytes());
}

Key structure_of(const Graph& trace) {
  Key key;
  key << trace.buffers.size() << trace.views.size() << trace.nodes.size() << trace.results.size() << trace.inputs;
  for (const Buffer& buffer : trace.buffers) {
    key << buffer.role << buffer.device << buffer.position << buffer.is_pinned << buffer.is_restless;
  }
  for (const View& view : trace.views) key << view.buffer << view.spec.dtype << view.spec.dim();
  for (const Node& node : trace.nodes) key << node.op << node.stage << node.inputs << node.outputs;
  for (const Result& result : trace.results) {
    key << result.kind << result.position << result.view << result.seed << result.is_shared << result.is_view
        << result.descendants << result.kin;
  }
  for (const Source& source : trace.sources) {
    key << source.is_input << source.position << source.reached_from << source.gradient;
  }
  return key;
}

}  // namespace wick::compiler

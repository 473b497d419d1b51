#include "src/compile/key.h"

#include <wick/cpu.h>

#include <algorithm>

namespace wick::compiler {

Key& Key::operator<<(const TensorSpec& spec) {
  return *this << spec.sizes << spec.strides << spec.dtype << spec.offset;
}

Key& Key::operator<<(const IValue& value) {
  const auto add = [this]<class T>([[maybe_unused]] const T& held) {
    if constexpr (std::is_same_v<T, TensorSpec>) {
      // The offset is left out: the spec describes a result, whose offset is 0 or that of the tensor which is written.
      *this << held.sizes << held.strides << held.dtype;
    } else if constexpr (std::is_same_v<T, std::vector<Tensor>>) {
      *this << held.size();
    } else if constexpr (detail::IsOperatorArgument<T> && !std::is_same_v<T, Tensor> && !std::is_same_v<T, Generator>) {
      *this << held;
    }
  };
  *this << value.variant().index();
  std::visit(add, value.variant());
  return *this;
}

Key& Key::operator<<(const fusion::Program& program) {
  *this << program.type << program.results << program.instructions.size();
  for (const auto& [op, arguments, dtype] : program.instructions) *this << op << arguments << dtype;
  return *this;
}

Key& Key::add_number(const Storage& literal) {
  std::memcpy(&words_.emplace_back(), literal.impl().data, literal.nbytes());
  return *this;
}

size_t Key::hash() const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(words_.data()), size() * sizeof(uint64_t)});
}

size_t Key::shared_size(const Key& other) const {
  return std::ranges::mismatch(words_, other.words_).in1 - words_.begin();
}

Key structure_of(const Graph& graph) {
  Key key;
  key << graph.is_backward << graph.trains << graph.buffers.size() << graph.views.size() << graph.nodes.size();
  for (const Buffer& buffer : graph.buffers) {
    key << buffer.role << buffer.device << buffer.is_number << buffer.is_variable << buffer.is_saved;
  }
  for (const View& view : graph.views) key << view.buffer << view.spec.dtype << view.spec.dim();
  for (const Node& node : graph.nodes) key << node.op << node.inputs << node.outputs;
  for (const Output& output : graph.outputs) key << output.view;
  return key << cpu::allow_winograd();
}

}  // namespace wick::compiler

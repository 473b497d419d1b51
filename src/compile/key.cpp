#include "src/compile/key.h"

#include <algorithm>

namespace wick::compiler {

Key& Key::operator<<(const TensorSpec& spec) {
  return *this << spec.sizes << spec.strides << spec.dtype << spec.offset;
}

[[gnu::noinline]] Key& Key::operator<<(const IValue& value) {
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
  uint64_t word = 0;
  std::memcpy(&word, literal.impl().data, literal.nbytes());
  return *this << word;
}

size_t Key::shared_size(const Key& other) const {
  return std::ranges::mismatch(words(), other.words()).in1 - words().begin();
}

void Key::grow() { words_.resize(std::max<size_t>(2 * size_, 16)); }

}  // namespace wick::compiler

#include "src/jit/builtins/builtins.h"

#include "src/core/dtype_info.h"

namespace wick::jit {
namespace {

std::string_view next_word(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

size_t position_of(const std::string& keyword, std::string_view parameters) {
  for (size_t position = 0; !parameters.empty(); ++position) {
    if (next_word(parameters) == keyword) return position;
  }
  reject("Wick lacks its form with the argument {}; export the model without that", keyword);
}

}  // namespace

const Builtin* BuiltinOverloads::find(Receiver receiver) const {
  for (const Receiver each : {receiver, Receiver::Any}) {
    if (const Builtin& builtin = by_receiver[static_cast<size_t>(each)]) return &builtin;
  }
  return nullptr;
}

const BuiltinOverloads* find_builtins(std::string_view name) {
  static const auto* const table = [] {
    auto* all = new Builtins::Table;
    define_number_builtins({*all, Receiver::Number});
    define_string_builtins({*all, Receiver::String});
    define_sequence_builtins({*all, Receiver::Sequence});
    define_dict_builtins({*all, Receiver::Dict});
    for (const Receiver receiver :
         {Receiver::Number, Receiver::String, Receiver::Sequence, Receiver::Dict, Receiver::Other})
      define_equality({*all, receiver});
    for (const auto define :
         {define_tensor_builtins, define_private_operators, define_linear_algebra, define_attention_operators})
      define({*all, Receiver::Tensor});
    for (const auto define : {define_language_builtins, define_higher_order_operators}) define({*all, Receiver::Any});
    return all;
  }();
  const auto found = table->find(std::string(name));
  return found == table->end() ? nullptr : &found->second;
}

ScalarType dtype_from(const IValue& value) {
  if (!value.isInt()) return value.toScalarType();
  const optional<ScalarType> dtype = dtype_with_aten_code(value.toInt());
  require(dtype.has_value(), "Wick lacks the dtype numbered {}; export the model with another", value.toInt());
  return *dtype;
}

BoundArguments::BoundArguments(Arguments arguments, std::string_view parameters) : positional_(arguments.positional) {
  for (const auto& [name, value] : arguments.keywords) named_.emplace_back(position_of(name, parameters), &value);
}

const IValue& BoundArguments::at(size_t position) const {
  static const auto* const none = new IValue;
  if (position < positional_.size()) return positional_[position];
  const auto found = std::ranges::find(named_, position, &std::pair<size_t, const IValue*>::first);
  return found == named_.end() ? *none : *found->second;
}

void Builtins::add_boxed(std::string_view names, const Builtin& builtin) {
  while (!names.empty()) table_[std::string(next_word(names))].by_receiver[static_cast<size_t>(receiver_)] = builtin;
}

}  // namespace wick::jit

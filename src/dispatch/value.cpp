#include <wick/dispatch/value.h>

#include "src/core/check.h"

namespace wick {
namespace {

void print(std::ostream& out, const TensorSpec& spec) {
  out << describe(spec.dtype) << IntArrayRef(spec.sizes);
  if (spec.sizes.empty()) return;
  if (spec.is_contiguous()) {
    out << " contiguous";
  } else if (spec.is_contiguous(MemoryFormat::ChannelsLast)) {
    out << " channels_last";
  } else {
    out << " strides " << IntArrayRef(spec.strides);
  }
}

void print(std::ostream& out, const Tensor& tensor) {
  if (!tensor.defined()) {
    out << "none";
  } else if (tensor.impl().wrapped_number) {
    out << (tensor.is_floating_point() ? "real number" : "whole number");
  } else {
    print(out, tensor.spec());
  }
}

template <class T>
void print(std::ostream& out, const std::vector<T>& list) {
  out << '{';
  for (size_t i = 0; i < list.size(); ++i) print(out << (i == 0 ? "" : ", "), list[i]);
  out << '}';
}

void print(std::ostream& out, std::monostate /*nothing*/) { out << "none"; }
void print(std::ostream& out, const Generator& generator) { out << "seed " << generator.current_seed(); }

template <class T>
void print(std::ostream& out, const T& value) {
  out << detail::format_message("{}", value);
}

}  // namespace

TensorList Value::tensors() const {
  if (const auto* one = std::get_if<Tensor>(&held_)) return *one;
  if (const auto* list = std::get_if<std::vector<Tensor>>(&held_)) return *list;
  return {};
}

void Value::throw_wrong_type() const {
  reject("the boxed value {} is not of the type that the signature has there; pass exactly that type", str(*this));
}

std::ostream& operator<<(std::ostream& out, const Value& value) {
  std::visit([&out](const auto& held) { print(out, held); }, value.variant());
  return out;
}

}  // namespace wick

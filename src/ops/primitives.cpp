// Enters every primitive that a header of <wick/ops.h> declares in the registry, whether or not it has a kernel.

#include <type_traits>
#include <utility>

// Each declaration also defines an overload of `primitive_at`. They are numbered from 0 by __COUNTER__.
#define WICK_PRIMITIVE(name, ...)                                                                   \
  extern WICK_API __VA_ARGS__ name;                                                                 \
  static auto& primitive_at(std::integral_constant<int, __COUNTER__> /*number*/) { return (name); } \
  static_assert(true)

#include <wick/dispatch/op.h>
#include <wick/ops.h>

#include "src/dispatch/builtins.h"

namespace wick {

void register_primitives() {
  []<int... kNumbers>(std::integer_sequence<int, kNumbers...> /*numbers*/) {
    const std::initializer_list<const Operator*> all{&ops::primitive_at(std::integral_constant<int, kNumbers>())...};
    for (const Operator* op : all) register_operator(*op);
  }(std::make_integer_sequence<int, __COUNTER__>());
}

}  // namespace wick

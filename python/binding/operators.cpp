// Python's operators on tensors, in terms of the function table.

#include "python/binding/errors.h"
#include "python/binding/functions.h"
#include "python/binding/tensor_slots.h"

namespace wick::python {
namespace {

/// A string that can be a template's argument.
struct Name {
  template <size_t kLength>
  consteval Name(const char (&name)[kLength]) {  // NOLINT(modernize-avoid-c-arrays): it is a string literal.
    std::ranges::copy(name, text.begin());
  }
  std::array<char, 24> text{};
};

/// It returns NotImplemented for operands that fit no overload, so that Python tries the other one's method.
template <Name kName, bool kIsMethod = true, class... Operands>
PyObject* apply(Operands... operands) {
  return guarded([=] {
    static const nb::handle function = function_object(kName.text.data(), kIsMethod);
    const std::array arguments{operands...};
    const nb::object result = function_of(function).try_call(function, {arguments});
    return result.is_valid() ? result : nb::borrow(Py_NotImplemented);
  });
}

template <Name kName>
PyObject* unary(PyObject* self) {
  return apply<kName>(self);
}

template <Name kName>
PyObject* binary(PyObject* left, PyObject* right) {
  return is_tensor(left) ? apply<kName>(left, right) : apply<kName, /*kIsMethod=*/false>(left, right);
}

/// `kReflected` takes the operands in the other order.
template <Name kName, Name kReflected = kName>
PyObject* reflecting(PyObject* left, PyObject* right) {
  return is_tensor(left) ? apply<kName>(left, right) : apply<kReflected, /*kIsMethod=*/false>(right, left);
}

template <Name kName>
PyObject* power(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? binary<kName>(base, exponent) : Py_NewRef(Py_NotImplemented);
}

PyObject* compare(PyObject* self, PyObject* other, int comparison) {
  // In the order of Py_LT and the rest.
  constexpr std::array kComparisons{binary<"lt">, binary<"le">, binary<"eq">, binary<"ne">, binary<"gt">, binary<"ge">};
  nb::object result = nb::steal(kComparisons.at(comparison)(self, other));
  // An array leaves comparisons to the tensor, and Python would then call the two unequal.
  if (!result.is(nb::handle(Py_NotImplemented)) || !nb::hasattr(other, "__array_interface__"))
    return result.release().ptr();
  return guarded([=] {
    const nb::object converted = tensor_from_data(other, tensor_of(self).device());
    return checked(compare(self, converted.ptr(), comparison));
  });
}

/// A type that compares its objects inherits no hash.
Py_hash_t hash_address(PyObject* self) { return reinterpret_cast<Py_hash_t>(self); }

}  // namespace

std::vector<PyType_Slot> operator_slots() {
  return {
      slot(Py_nb_add, reflecting<"add">),
      slot(Py_nb_subtract, reflecting<"sub", "rsub">),
      slot(Py_nb_multiply, reflecting<"mul">),
      slot(Py_nb_true_divide, binary<"div">),
      slot(Py_nb_floor_divide, binary<"floor_divide">),
      slot(Py_nb_remainder, binary<"remainder">),
      slot(Py_nb_power, power<"pow">),
      slot(Py_nb_matrix_multiply, binary<"matmul">),
      slot(Py_nb_and, reflecting<"bitwise_and">),
      slot(Py_nb_or, reflecting<"bitwise_or">),
      slot(Py_nb_xor, reflecting<"bitwise_xor">),
      slot(Py_nb_lshift, binary<"bitwise_left_shift">),
      slot(Py_nb_rshift, binary<"bitwise_right_shift">),
      slot(Py_nb_inplace_add, binary<"add_">),
      slot(Py_nb_inplace_subtract, binary<"sub_">),
      slot(Py_nb_inplace_multiply, binary<"mul_">),
      slot(Py_nb_inplace_true_divide, binary<"div_">),
      slot(Py_nb_inplace_floor_divide, binary<"floor_divide_">),
      slot(Py_nb_inplace_remainder, binary<"remainder_">),
      slot(Py_nb_inplace_power, power<"pow_">),
      slot(Py_nb_inplace_and, binary<"bitwise_and_">),
      slot(Py_nb_inplace_or, binary<"bitwise_or_">),
      slot(Py_nb_inplace_xor, binary<"bitwise_xor_">),
      slot(Py_nb_inplace_lshift, binary<"bitwise_left_shift_">),
      slot(Py_nb_inplace_rshift, binary<"bitwise_right_shift_">),
      slot(Py_nb_negative, unary<"neg">),
      slot(Py_nb_positive, unary<"positive">),
      slot(Py_nb_absolute, unary<"abs">),
      slot(Py_nb_invert, unary<"bitwise_not">),
      slot(Py_tp_richcompare, compare),
      slot(Py_tp_hash, hash_address),
      slot(Py_mp_subscript, get_item),
      slot(Py_mp_ass_subscript, set_item),
  };
}

}  // namespace wick::python

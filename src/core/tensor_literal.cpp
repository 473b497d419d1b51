#include <wick/core/tensor_literal.h>

#include "src/core/visit_dtype.h"

namespace wick::detail {

TensorLiteral::TensorLiteral(std::initializer_list<TensorLiteral> items) : sizes_{static_cast<int64_t>(items.size())} {
  if (items.size() == 0) return;
  const TensorLiteral& first = *items.begin();
  sizes_.append(first.sizes_);
  type_ = first.type_;
  for (const TensorLiteral& item : items) {
    check(item.sizes_ == first.sizes_, "tensor", "the lists have sizes {} and {}; make them equally long", first.sizes_,
          item.sizes_);
    type_ = promote_types(type_, item.type_);
    numbers_.insert(numbers_.end(), item.numbers_.begin(), item.numbers_.end());
    if (item.elements_ == nullptr) continue;
    visit_among<DtypeSet::all()>(item.type_, [&]<class T> {
      const auto* elements = static_cast<const T*>(item.elements_);
      numbers_.insert(numbers_.end(), elements, elements + item.sizes_[0]);
    });
  }
}

TensorLiteral::TensorLiteral(const std::vector<bool>& values)
    : sizes_{static_cast<int64_t>(values.size())}, numbers_(values.begin(), values.end()), type_(kBool) {}

}  // namespace wick::detail

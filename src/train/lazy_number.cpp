#include "src/train/lazy_number.h"

#include <wick/ops.h>

#include <algorithm>

namespace wick::train {

LazyNumber::LazyNumber(const Tensor& tensor) {
  if (tensor.is_cpu()) {
    value_ = tensor.item<double>();
  } else {
    unread_ = tensor.detach().reshape({}).to(kDouble, /*non_blocking=*/false, /*copy=*/true);
  }
}

LazyNumber LazyNumber::of_result(Tensor result) {
  LazyNumber number;
  number.unread_ = std::move(result);
  return number;
}

void LazyNumber::read_all(ArrayRef<LazyNumber*> numbers) {
  std::vector<LazyNumber*> unknown;
  std::vector<Tensor> tensors;
  for (LazyNumber* number : numbers) {
    if (number->is_known()) continue;
    unknown.push_back(number);
    tensors.push_back(number->unread_.to(unknown[0]->unread_.device()));
  }
  if (unknown.empty()) return;
  const Tensor on_host = stack(tensors).cpu();
  const auto* value = on_host.const_data_ptr<double>();
  for (LazyNumber* number : unknown) *number = *value++;
}

Tensor LazyNumber::tensor() const {
  return is_known() ? full({}, value_, TensorOptions(kDouble).device(kCPU)) : unread_;
}

void LazyNumber::operator+=(const LazyNumber& other) {
  if (is_known() && other.is_known()) {
    value_ += other.value_;
  } else if (is_known()) {
    unread_ = value_ == 0 ? other.unread_ : other.unread_ + value_;
  } else {
    unread_ = other.is_known() ? unread_ + other.value_ : unread_ + other.unread_.to(unread_.device());
  }
}

LazyNumber LazyNumber::share_of(const LazyNumber& whole) const {
  if (!may_be_positive()) return 0.0;
  if (is_known()) return whole.is_known() ? value_ / whole.value_ : of_result(value_ / whole.unread_);
  const Tensor part = unread_.to(whole.unread_.device());
  return of_result(where(part > 0, part / whole.unread_, 0));
}

}  // namespace wick::train

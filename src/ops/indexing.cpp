#include <wick/indexing.h>

#include <wick/ops/create.h>
#include <wick/ops/index.h>

#include "src/ops/define.h"
#include "src/ops/requirements.h"

namespace wick {
namespace indexing {

TensorIndex::TensorIndex(std::nullopt_t none) : held_(none) {}
TensorIndex::TensorIndex(EllipsisIndexType ellipsis) : held_(ellipsis) {}
TensorIndex::TensorIndex(Slice slice) : held_(slice) {}
TensorIndex::TensorIndex(Tensor tensor) : held_(std::move(tensor)) {}

TensorIndex::TensorIndex(const char* ellipsis) : held_(Ellipsis) {
  check(ellipsis != nullptr && std::string_view(ellipsis) == "...", "TensorIndex",
        R"(a string is no index, except "...")");
}

std::ostream& operator<<(std::ostream& out, const Slice& slice) {
  return out << slice.start() << ':' << slice.stop() << ':' << slice.step();
}

}  // namespace indexing

namespace {

using indexing::TensorIndex;

/// The number of the tensor's dimensions that an index stands for. An ellipsis takes what is left.
int64_t dims_taken(const TensorIndex& index) {
  if (const auto* tensor = std::get_if<Tensor>(&index.variant())) return is_mask(*tensor) ? tensor->dim() : 1;
  return std::holds_alternative<int64_t>(index.variant()) || std::holds_alternative<indexing::Slice>(index.variant())
             ? 1
             : 0;
}

/// Applies the indices that only take views, and lists the tensors that remain to be applied to the result.
class Subscript {
 public:
  Subscript(const Tensor& self, ArrayRef<TensorIndex> indices) : view(self), spare_dims_(self.dim()) {
    for (const TensorIndex& index : indices) spare_dims_ -= dims_taken(index);
    require_as(Error::Kind::Index, spare_dims_ >= 0, "there are too many indices for sizes {}; pass at most {}",
               self.sizes(), self.dim());
    for (const TensorIndex& index : indices) std::visit([this](const auto& each) { apply(each); }, index.variant());
  }

  Tensor view;
  List<optional<Tensor>> tensors;

 private:
  void apply(std::nullopt_t /*none*/) { view = view.unsqueeze(dim_++); }
  void apply(indexing::EllipsisIndexType /*ellipsis*/) { dim_ += std::exchange(spare_dims_, 0); }
  void apply(int64_t position) { view = view.select(dim_, position); }
  void apply(const indexing::Slice& slice) { view = view.slice(dim_++, slice.start(), slice.stop(), slice.step()); }

  void apply(bool wanted) {
    view = view.unsqueeze(dim_);
    list(zeros(wanted ? 1 : 0, TensorOptions(kLong).device(kCPU)), 1);
  }

  void apply(const Tensor& index) {
    if (index.dim() > 0 || index.is_floating_point()) return list(index, is_mask(index) ? index.dim() : 1);
    is_mask(index) ? apply(index.item<bool>()) : apply(index.item<int64_t>());
  }

  void list(const Tensor& index, int64_t dims) {
    tensors.resize(tensors.size() + (dim_ - listed_dims_));
    tensors.emplace_back(index);
    listed_dims_ = dim_ += dims;
  }

  /// The dimension of `view` that the next index applies to, and the number of those that `tensors` covers.
  int64_t dim_ = 0;
  int64_t listed_dims_ = 0;
  int64_t spare_dims_;
};

/// An assignment may ignore leading dimensions of size 1.
Tensor without_leading_ones(Tensor values) {
  while (values.dim() > 0 && values.size(0) == 1) values = values.squeeze(0);
  return values;
}

}  // namespace

WICK_COMPOSITE_METHOD(index, (const Tensor& self, ArrayRef<TensorIndex> indices) -> Tensor) {
  const Subscript subscript(self, indices);
  if (!subscript.tensors.empty()) return wick::index(subscript.view, subscript.tensors);
  return subscript.view.is_same(self) ? self.squeeze(IntArrayRef()) : subscript.view;
}

WICK_COMPOSITE_METHOD(index_put_,
                      (const Tensor& self, ArrayRef<TensorIndex> indices, const Tensor& values) -> Tensor&) {
  const Subscript subscript(self, indices);
  if (subscript.tensors.empty()) {
    subscript.view.copy_(without_leading_ones(values));
  } else {
    wick::index_put_(subscript.view, subscript.tensors, without_leading_ones(values));
  }
  return const_cast<Tensor&>(self);
}

WICK_COMPOSITE_METHOD(index_put_, (const Tensor& self, ArrayRef<TensorIndex> indices, const Scalar& value) -> Tensor&) {
  return self.index_put_(indices, self.new_full({}, value));
}

Tensor Tensor::index(std::initializer_list<TensorIndex> indices) const { return index(ArrayRef(indices)); }
Tensor& Tensor::index_put_(std::initializer_list<TensorIndex> indices, const Tensor& values) const {
  return index_put_(ArrayRef(indices), values);
}
Tensor& Tensor::index_put_(std::initializer_list<TensorIndex> indices, const Scalar& value) const {
  return index_put_(ArrayRef(indices), value);
}

}  // namespace wick

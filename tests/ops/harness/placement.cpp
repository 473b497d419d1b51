#include "tests/ops/harness/placement.h"

#include <wick/ops/create.h>

#include "src/core/deferral.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace wick::test {
namespace {

// As a float of any width this byte, repeated, is NaN, which spreads to whatever reads a gap.
constexpr int kGapByte = 0xff;
// Odd, so that the first element and each row are misaligned for vectors.
constexpr int64_t kMargin = 3;

/// The dimensions from the innermost to the outermost.
Ints order_of(Arrangement arrangement, int64_t rank) {
  Ints order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  if (arrangement == Arrangement::Transposed) std::ranges::reverse(order);
  if (arrangement == Arrangement::ChannelsLast && rank > 2)
    std::rotate(order.begin(), order.end() - 2, order.end() - 1);
  return order;
}

TensorSpec spec_of(const Array& array, Arrangement arrangement) {
  TensorSpec spec{Dims(array.sizes), Dims(array.sizes.size(), 0), array.dtype};
  if (arrangement == Arrangement::Sliced || arrangement == Arrangement::Padded) spec.offset = kMargin;
  int64_t stride = arrangement == Arrangement::Sliced ? 2 : 1;
  for (const int64_t dim : order_of(arrangement, array.dim())) {
    if (arrangement == Arrangement::ExpandedFirst && dim == 0) continue;
    if (arrangement == Arrangement::ExpandedLast && dim == array.dim() - 1) continue;
    spec.strides[dim] = stride;
    stride *= std::max<int64_t>(array.sizes[dim], 1);
    if (arrangement == Arrangement::Padded && dim == array.dim() - 1) stride += kMargin;
  }
  return spec;
}

Tensor copy_to(const Tensor& block, Device device) {
  if (!device.is_cpu()) return block.to(device);
  Tensor copy = empty(block.sizes(), block.scalar_type());
  std::memcpy(elements_to_write(copy, "copy_to"), elements_to_read(block, "copy_to"), block.nbytes());
  return copy;
}

}  // namespace

const char* name_of(Arrangement arrangement) {
  constexpr std::array kNames{"contiguous",        "transposed",       "sliced",        "padded",
                              "expanded in front", "expanded at back", "channels last", "mixed"};
  return kNames[static_cast<size_t>(arrangement)];
}

bool repeats_elements(Arrangement arrangement) {
  return arrangement == Arrangement::ExpandedFirst || arrangement == Arrangement::ExpandedLast;
}

Placed::Placed(const Array& array, Arrangement arrangement, Device device) : spec_(spec_of(array, arrangement)) {
  const Ints offsets = offsets_of(spec_.sizes, spec_.strides, spec_.offset);
  original_ = empty({(offsets.empty() ? spec_.offset : offsets.back() + 1) + kMargin}, array.dtype);
  std::memset(original_.data_ptr(), array.dtype == kBool ? 1 : kGapByte, original_.nbytes());
  with_element_type(array.dtype, [&]<class T>(T* /*type*/) {
    T* data = original_.data_ptr<T>();
    for (size_t i = offsets.size(); i-- > 0;) data[offsets[i]] = static_cast<T>(array.values[i]);
  });
  storage_ = copy_to(original_, device);
  tensor_ = storage_.as_strided(spec_.sizes, spec_.strides, spec_.offset).detach();
}

bool Placed::is_unchanged() const {
  return std::memcmp(storage_.cpu().data_ptr(), original_.data_ptr(), original_.nbytes()) == 0;
}

bool Placed::gaps_are_unchanged() const {
  const Tensor present = copy_to(storage_.cpu(), kCPU);
  const int64_t width = present.element_size();
  auto* bytes = static_cast<char*>(present.data_ptr());
  const auto* before = static_cast<const char*>(original_.data_ptr());
  for (const int64_t offset : offsets_of(spec_.sizes, spec_.strides, spec_.offset)) {
    std::memcpy(bytes + (offset * width), before + (offset * width), width);
  }
  return std::memcmp(bytes, before, present.nbytes()) == 0;
}

Array fetch(const Tensor& tensor) {
  Array array(tensor.sizes().vec(), tensor.scalar_type());
  if (array.numel() == 0) return array;
  const Ints offsets = offsets_of(tensor.sizes(), tensor.strides());
  const Tensor block = tensor.is_cpu() ? tensor : tensor.detach().as_strided({offsets.back() + 1}, {1}).cpu();
  with_element_type(array.dtype, [&]<class T>(T* /*type*/) {
    const T* data = block.data_ptr<T>();
    for (size_t i = 0; i < offsets.size(); ++i) array.values[i] = static_cast<Real>(data[offsets[i]]);
  });
  return array;
}

}  // namespace wick::test

#include "kernels/cuda/tensor_batches.h"

#include "src/core/visit_dtype.h"

#include <algorithm>

namespace wick::gpu {
namespace {

/// Address ranges that do not overlap.
class DisjointRanges {
 public:
  /// Adds the range from the tensor's first element to its last, unless it overlaps another. Returns whether it did.
  bool try_add(const Tensor& tensor) {
    const auto begin = reinterpret_cast<uintptr_t>(tensor.data_ptr());
    const uintptr_t end = begin + (tensor.spec().extent() * tensor.element_size());
    const auto next = std::ranges::upper_bound(ranges_, begin, {}, &Range::end);
    if (next != ranges_.end() && next->begin < end) return false;
    ranges_.insert(next, {begin, end});
    return true;
  }

  void clear() { ranges_.clear(); }

 private:
  struct Range {
    uintptr_t begin;
    uintptr_t end;
  };

  /// In ascending order.
  std::vector<Range> ranges_;
};

/// A float32 gradient is not rounded to its parameter's 16 bits. The parameter is widened instead.
ScalarType dtype_of_entry(ArrayRef<TensorList> lists, size_t index) {
  return lists[lists.size() > kGradList ? kGradList : kParamList][index].scalar_type();
}

void batch_entries_of(ScalarType dtype, ArrayRef<TensorList> lists, FirstList first_list,
                      FunctionRef<void(ScalarType, std::span<const BatchEntry>)> launch) {
  const bool writes = first_list == FirstList::Written;
  std::vector<BatchEntry> entries;
  // A copy's memory must not be reused before the kernel that reads it is queued.
  std::vector<FlatOperands> operands;
  DisjointRanges written;
  const auto flush = [&] {
    if (!entries.empty()) launch(dtype, entries);
    if (writes) std::ranges::for_each(operands, &FlatOperands::write_back);
    entries.clear();
    operands.clear();
    written.clear();
  };
  for (size_t i = 0; i < lists[0].size(); ++i) {
    const Tensor& tensor = lists[0][i];
    if (tensor.numel() == 0 || dtype_of_entry(lists, i) != dtype) continue;
    if (entries.size() == kMostBatchEntries) flush();
    while (writes && !written.try_add(tensor)) flush();
    entries.push_back({i, tensor.numel(), operands.emplace_back(lists, i, dtype).data()});
  }
  flush();
}

}  // namespace

void for_each_batch(ArrayRef<TensorList> lists, FirstList first_list,
                    FunctionRef<void(ScalarType, std::span<const BatchEntry>)> launch) {
  DtypeSet done{};
  for (size_t i = 0; i < lists[0].size(); ++i) {
    const ScalarType dtype = dtype_of_entry(lists, i);
    if (done.contains(dtype)) continue;
    done = done | DtypeSet{dtype};
    batch_entries_of(dtype, lists, first_list, launch);
  }
}

}  // namespace wick::gpu

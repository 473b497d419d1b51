#include "kernels/cuda/runtime/graph_pool.h"

namespace wick::gpu {

std::optional<Extent> GraphPool::take(size_t size, FreeList& lender, Claims& claims) {
  std::optional<Extent> taken = free_.take(size);
  if (!taken && borrow(size, lender)) taken = free_.take(size);
  if (!taken) return std::nullopt;
  for (auto loan = loans_.upper_bound(taken->data); loan != loans_.end() && loan->second.extent.data < taken->end();
       ++loan) {
    if (claims.insert(loan->first).second) ++loan->second.graphs;
  }
  return taken;
}

/// Makes a free extent of `size` bytes, which is larger than any that there is.
bool GraphPool::borrow(size_t size, FreeList& lender) {
  const auto try_loan = [&](Extent extent) {
    if (!lender.take_exactly(extent)) return false;
    loans_.emplace(extent.end(), Loan{extent, &lender});
    free_.give(extent);
    borrowed_ += extent.size;
    return true;
  };
  // Lengthening a free extent takes the least.
  for (const Extent& free : std::views::reverse(free_.extents())) {
    if (try_loan({free.end(), size - free.size, free.region})) return true;
  }
  // The front of the lender's largest extent is the likeliest to be lengthened later.
  const auto offers = lender.extents();
  if (offers.empty() || offers.back().size < size) return false;
  return try_loan({offers.back().data, size, offers.back().region});
}

void GraphPool::repay(const Claims& claims) {
  for (char* end : claims) --loans_.at(end).graphs;
  std::erase_if(loans_, [this](const auto& entry) {
    const Loan& loan = entry.second;
    // A block may have outlived its capture.
    if (loan.graphs > 0 || !free_.take_exactly(loan.extent)) return false;
    loan.lender->give(loan.extent);
    borrowed_ -= loan.extent.size;
    return true;
  });
}

}  // namespace wick::gpu

#pragma once

#include "kernels/cuda/runtime/free_list.h"

namespace wick::gpu {

/// The memory for the temporaries of one stream's graphs. Those graphs never run at the same time, and a temporary is
/// dead once its graph has run, so they all use the same memory.
///
/// It is lent by the stream's heaps, which therefore give it to no tensor. A loan lasts until every graph that uses any
/// of it is gone.
class GraphPool {
 public:
  /// The end of each loan that a graph uses.
  using Claims = std::set<char*>;

  /// Memory for a temporary of the graph that is being captured. It is empty if it needs more than `lender` has.
  std::optional<Extent> take(size_t size, FreeList& lender, Claims& claims);
  void give(Extent extent) { free_.give(extent); }

  /// Ends a graph's claims, and returns the loans that are no longer needed.
  void repay(const Claims& claims);
  size_t borrowed() const { return borrowed_; }

 private:
  struct Loan {
    Extent extent;
    FreeList* lender;
    int graphs = 0;
  };

  bool borrow(size_t size, FreeList& lender);

  /// By their ends.
  std::map<char*, Loan> loans_;
  FreeList free_;
  size_t borrowed_ = 0;
};

}  // namespace wick::gpu

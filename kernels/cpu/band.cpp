#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/rearrange.h>

#include "kernels/common/indexing.h"
#include "kernels/cpu/positions.h"
#include "kernels/cpu/tiles.h"
#include "kernels/cpu/work.h"

#include <algorithm>
#include <cstring>

namespace wick::cpu {
namespace {

/// Zeroes what lies outside a band, in matrices whose elements have `kSize` bytes.
template <int64_t kSize>
class Trimmer {
 public:
  Trimmer(const Tensor& out, int64_t lowest, int64_t highest)
      : matrices_(Iteration(out, {}, last_two(out.dim()))),
        data_(static_cast<char*>(out.data_ptr())),
        rows_(out.size(-2)),
        columns_(out.size(-1)),
        row_bytes_(out.stride(-2) * kSize),
        column_bytes_(out.stride(-1) * kSize),
        lowest_(lowest),
        highest_(highest) {}

  void run() const {
    if (rows_ * columns_ <= kSmallMatrix) return run_by_list();
    parallel_for(0, matrices_.count() * rows_, ceil_div(kElementGrain, columns_), [this](int64_t first, int64_t last) {
      for (int64_t matrix = first / rows_; matrix * rows_ < last; ++matrix) {
        char* const corner = data_ + (matrices_[matrix][0] * kSize);
        const Span rows = within({matrix * rows_, rows_}, {first, last - first});
        for (int64_t row = rows.first; row < rows.end(); ++row) {
          zero(corner + (row * row_bytes_), 0, std::min(row + lowest_, columns_));
          zero(corner + (row * row_bytes_), std::max<int64_t>(row + highest_ + 1, 0), columns_);
        }
      }
    });
  }

 private:
  /// In a matrix with this few elements, the rows are too short to be worth a loop each.
  static constexpr int64_t kSmallMatrix = 256;

  static Dims last_two(int64_t rank) {
    Dims flags(rank - 2, 0);
    flags.append({1, 1});
    return flags;
  }

  void zero(char* row, int64_t first, int64_t last) const {
    if (column_bytes_ == kSize && first < last) {
      std::memset(row + (first * kSize), 0, (last - first) * kSize);
    } else {
      for (int64_t column = first; column < last; ++column) std::memset(row + (column * column_bytes_), 0, kSize);
    }
  }

  void run_by_list() const {
    std::vector<int64_t> outside;
    for (int64_t row = 0; row < rows_; ++row) {
      for (int64_t column = 0; column < columns_; ++column) {
        if (column - row < lowest_ || column - row > highest_)
          outside.push_back((row * row_bytes_) + (column * column_bytes_));
      }
    }
    parallel_for(0, matrices_.count(), kElementGrain / (rows_ * columns_), [&](int64_t first, int64_t last) {
      for (int64_t matrix = first; matrix < last; ++matrix) {
        char* const corner = data_ + (matrices_[matrix][0] * kSize);
        for (const int64_t offset : outside) std::memset(corner + offset, 0, kSize);
      }
    });
  }

  Positions<1> matrices_;
  char* data_;
  int64_t rows_;
  int64_t columns_;
  int64_t row_bytes_;
  int64_t column_bytes_;
  int64_t lowest_;
  int64_t highest_;
};

void band_kernel(const Tensor& out, const Tensor& self, int64_t lowest, int64_t highest) {
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  if (out.data_ptr() != self.data_ptr()) out.data().copy_(self);
  visit_element_size(out, [&]<class T> {
    if (out.stride(-2) < out.stride(-1)) return Trimmer<sizeof(T)>(out.transpose(-2, -1), -highest, -lowest).run();
    Trimmer<sizeof(T)>(out, lowest, highest).run();
  });
}

}  // namespace

void register_band_kernels() { ops::band.set_kernel(kCPU, band_kernel); }

}  // namespace wick::cpu

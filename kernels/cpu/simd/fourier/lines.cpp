#include "kernels/cpu/simd/fourier/lines.h"

#include <wick/core/parallel.h>

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/convert.h"
#include "src/core/visit_dtype.h"

#include <map>

// This must come after all other headers: see Note [SIMD targets].
#include "kernels/cpu/simd/fourier/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

template <class T>
using LanePlan = kissfft<LaneConstant<T>>;

/// A plan has scratch space, so each thread keeps its own latest ones.
template <class T>
const LanePlan<T>& plan_for(int64_t n, bool forward) {
  constexpr size_t kMostPlans = 8;
  static thread_local std::map<std::pair<int64_t, bool>, LanePlan<T>> plans;
  if (plans.size() == kMostPlans && !plans.contains({n, forward})) plans.clear();
  return plans.try_emplace({n, forward}, n, !forward).first->second;
}

template <class T>
HWY_INLINE ComplexLanes<T> load_pairs(const std::complex<T>* from) {
  Vec<T> re;
  Vec<T> im;
  hn::LoadInterleaved2(Tag<T>(), reinterpret_cast<const T*>(from), re.raw, im.raw);
  return {re, im};
}

template <class T>
HWY_INLINE void store_pairs(const ComplexLanes<T>& value, std::complex<T>* to) {
  hn::StoreInterleaved2(value.real().raw, value.imag().raw, Tag<T>(), reinterpret_cast<T*>(to));
}

/// The lines of a tensor [outer, n, inner].
template <class T>
struct StridedLines {
  explicit StridedLines(const Tensor& tensor)
      : data(tensor.data_ptr<std::complex<T>>()),
        n(tensor.size(1)),
        inner(tensor.size(2)),
        strides{tensor.stride(0), tensor.stride(1), tensor.stride(2)} {}

  std::complex<T>* start_of(int64_t line) const {
    return data + (line / inner * strides[0]) + (line % inner * strides[2]);
  }
  bool fills_vector(int64_t line, int64_t count) const {
    return count == kLanes<T> && strides[2] == 1 && (line % inner) + count <= inner;
  }

  /// Whether the lines are the rows of a matrix of real numbers. Its transpose is then what the lanes hold.
  bool are_rows(int64_t line, int64_t count) const {
    return count == kLanes<T> && strides[1] == 1 && (inner == 1 || (line % inner) + count <= inner);
  }
  Block rows_from(int64_t line) const {
    return {reinterpret_cast<char*>(start_of(line)), kScalarTypeOf<T>, 1, 2 * strides[inner == 1 ? 0 : 2]};
  }
  static Block as_columns(ComplexLanes<T>* lanes) {
    return {reinterpret_cast<char*>(lanes), kScalarTypeOf<T>, kLanes<T>, 1};
  }

  /// Fills `lanes` with `count` lines. Lines that do not lie side by side are first brought there.
  void read(ComplexLanes<T>* lanes, int64_t line, int64_t count) const {
    if (are_rows(line, count)) return convert(as_columns(lanes), rows_from(line), count, 2 * n);
    auto* const staged = reinterpret_cast<std::complex<T>*>(lanes);
    const bool is_direct = fills_vector(line, count);
    if (!is_direct) {
      std::array<const std::complex<T>*, kLanes<T>> starts;
      for (int64_t lane = 0; lane < kLanes<T>; ++lane) starts[lane] = start_of(line + std::min(lane, count - 1));
      for (int64_t k = 0, step = strides[1], length = n; k < length; ++k) {
        for (int64_t lane = 0; lane < kLanes<T>; ++lane)
          std::memcpy(staged + (k * kLanes<T>)+lane, starts[lane] + (k * step), sizeof(*staged));
      }
    }
    const std::complex<T>* const from = is_direct ? start_of(line) : staged;
    for (int64_t k = 0, step = is_direct ? strides[1] : kLanes<T>, length = n; k < length; ++k)
      lanes[k] = load_pairs(from + (k * step));
  }

  /// It destroys `lanes`.
  void write(ComplexLanes<T>* lanes, int64_t line, int64_t count, double scale) const {
    if (are_rows(line, count)) {
      for (int64_t k = 0; k < n && scale != 1; ++k) lanes[k] = lanes[k] * LaneConstant<T>(scale);
      return convert(rows_from(line), as_columns(lanes), count, 2 * n);
    }
    auto* const staged = reinterpret_cast<std::complex<T>*>(lanes);
    const bool is_direct = fills_vector(line, count);
    std::complex<T>* const to = is_direct ? start_of(line) : staged;
    for (int64_t k = 0, step = is_direct ? strides[1] : kLanes<T>, length = n; k < length; ++k)
      store_pairs<T>(lanes[k] * LaneConstant<T>(scale), to + (k * step));
    for (int64_t lane = 0; lane < count && !is_direct; ++lane) {
      std::complex<T>* const start = start_of(line + lane);
      for (int64_t k = 0, step = strides[1], length = n; k < length; ++k)
        std::memcpy(start + (k * step), staged + (k * kLanes<T>)+lane, sizeof(*staged));
    }
  }

  std::complex<T>* data;
  int64_t n;
  int64_t inner;
  std::array<int64_t, 3> strides;
};

template <class T>
struct SideBySide {
  /// A group is a vector of lines. With twiddle factors, none spans two outer positions.
  void operator()(int64_t first_group, int64_t last_group) const {
    const int64_t n = in.n;
    const LanePlan<T>& plan = plan_for<T>(n, forward);
    // Without it, lines whose length is a power of 2 would compete with their results for the same sets of the cache.
    constexpr int64_t kGap = 5;
    const Scratch<ComplexLanes<T>> memory((3 * n) + kGap);
    ComplexLanes<T>* const results = memory.data() + n + kGap;
    ComplexLanes<T>* const across = results + n;
    for (int64_t k = 0; k < n && twiddles != nullptr; ++k) {
      std::array<std::complex<T>, kLanes<T>> factors;
      for (int64_t lane = 0; lane < kLanes<T>; ++lane)
        factors[lane] = std::complex<T>((*twiddles)[k * std::min(lane, in.inner - 1)]);
      across[k] = load_pairs(factors.data());
    }
    const int64_t groups_in_run = ceil_div(run, kLanes<T>);
    for (int64_t group = first_group; group < last_group; ++group) {
      const int64_t place = group % groups_in_run * kLanes<T>;
      const int64_t line = (group / groups_in_run * run) + place;
      const int64_t count = std::min(kLanes<T>, run - place);
      in.read(memory.data(), line, count);
      plan.transform(memory.data(), results);
      for (int64_t k = 0; k < n && twiddles != nullptr; ++k) {
        const std::complex<double> common = (*twiddles)[k * place];
        results[k] = results[k] * (across[k] * ComplexLanes<T>(Vec<T>(common.real()), Vec<T>(common.imag())));
      }
      out.write(results, line, count, scale);
    }
  }

  StridedLines<T> out;
  StridedLines<T> in;
  bool forward;
  double scale;
  const RootsOfUnity* twiddles;
  /// The number of consecutive lines that are cut into groups.
  int64_t run;
};

/// Combines the frequencies k and m - k of each line. Going forward, `factors` holds -i w^k / 2, and backward i / w^k.
template <class T>
struct MirrorPairs {
  HWY_INLINE static ComplexLanes<T> mirrored(const ComplexLanes<T>& z) {
    return {hn::Reverse(Tag<T>(), z.real().raw), hn::Reverse(Tag<T>(), (-z.imag()).raw)};
  }

  void operator()(int64_t first, int64_t last) const {
    const T share = forward ? 0.5 : 1;
    for (int64_t line = first; line < last; ++line) {
      const std::complex<T>* const from = in + (line * (m + 1));
      std::complex<T>* const to = out + (line * (forward ? m + 1 : m));
      const std::complex<T> ends(from[0].real(), forward ? from[0].imag() : from[m].real());
      if (forward) to[m] = ends.real() - ends.imag();
      to[0] = {ends.real() + ends.imag(), forward ? 0 : ends.real() - ends.imag()};
      int64_t k = 1;
      for (; 2 * (k + kLanes<T>) <= m + 1; k += kLanes<T>) {
        const ComplexLanes<T> low = load_pairs(from + k);
        const ComplexLanes<T> high = mirrored(load_pairs(from + m + 1 - k - kLanes<T>));
        const ComplexLanes<T> even = (low + high) * LaneConstant<T>(share);
        const ComplexLanes<T> odd = (low - high) * load_pairs(factors + k);
        store_pairs<T>(even + odd, to + k);
        store_pairs<T>(mirrored(even - odd), to + m + 1 - k - kLanes<T>);
      }
      for (; 2 * k <= m; ++k) {
        const std::complex<T> even = (from[k] + std::conj(from[m - k])) * share;
        const std::complex<T> odd = (from[k] - std::conj(from[m - k])) * factors[k];
        to[k] = even + odd;
        to[m - k] = std::conj(even - odd);
      }
    }
  }

  std::complex<T>* out;
  const std::complex<T>* in;
  const std::complex<T>* factors;
  int64_t m;
  bool forward;
};

}  // namespace
}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD {
namespace {

void mirror_pairs(const Tensor& out, const Tensor& half, bool forward) {
  const int64_t m = half.size(1) - 1;
  const RootsOfUnity roots(2 * m, forward);
  visit_widened(toRealValueType(half.scalar_type()), [&]<class T> {
    const Scratch<std::complex<T>> factors((m / 2) + 1);
    const double turn = forward ? -0.5 : 1;
    for (int64_t k = 0; 2 * k <= m; ++k)
      factors[k] = {static_cast<T>(-turn * roots[k].imag()), static_cast<T>(turn * roots[k].real())};
    parallel_for(
        0, half.size(0), ceil_div(internal::GRAIN_SIZE, m),
        MirrorPairs<T>{out.data_ptr<std::complex<T>>(), half.data_ptr<std::complex<T>>(), factors.data(), m, forward});
  });
}

}  // namespace

void transform_side_by_side(const Tensor& out, const Tensor& in, bool forward, double scale,
                            const RootsOfUnity* twiddles) {
  const int64_t lines = in.size(0) * in.size(2);
  visit_widened(toRealValueType(in.scalar_type()), [&]<class T> {
    const int64_t run = twiddles != nullptr || in.size(2) > 4 * kLanes<T> ? in.size(2) : lines;
    parallel_for(0, lines / run * ceil_div(run, kLanes<T>), ceil_div(1024, in.size(1)),
                 SideBySide<T>{StridedLines<T>(out), StridedLines<T>(in), forward, scale, twiddles, run});
  });
}

void untangle_pairs(const Tensor& half) { mirror_pairs(half, half, true); }
void tangle_pairs(const Tensor& paired, const Tensor& half) { mirror_pairs(paired, half, false); }

}  // namespace wick::cpu::WICK_SIMD

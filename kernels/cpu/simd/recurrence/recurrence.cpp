// One layer of a recurrent network, through a whole sequence. The samples do not depend on each other, so each thread
// takes some through all the steps. If there are too few, the threads share each step's product instead.

#include "kernels/common/dense_operands.h"
#include "kernels/cpu/simd/gemm/gemm.h"
#include "kernels/cpu/simd/gemm/panels.h"
#include "kernels/cpu/simd/recurrence/cells.h"

namespace wick::cpu::WICK_SIMD::recurrence {
namespace {

/// The product of contiguous rows with the recurrent weight or its transpose, which is made at each step.
template <class T>
class StepProduct {
 public:
  /// `b` is a view of the weight, [depth, columns].
  StepProduct(const Tensor& b, int64_t steps) : b_(b.to(kScalarTypeOf<T>)), depth_(b.size(0)), columns_(b.size(1)) {
    // Fewer steps do not repay the packing.
    constexpr int64_t kLeastSteps = 8;
    if (steps < kLeastSteps) return;
    panels_.emplace(depth_, columns_)
        .pack({static_cast<char*>(b_.data_ptr()), kScalarTypeOf<T>, b_.stride(1), b_.stride(0)}, depth_);
  }

  /// Calls `run(samples)` on spans that cover them.
  template <class Run>
  void share_samples(int64_t samples, int64_t steps, const Run& run) {
    const int64_t threads = threads_for({steps, samples, depth_, ceil_div(columns_, kLanes<T>)});
    // Each thread reads the whole weight at each step. That takes a tile of rows to repay, unless it stays in cache.
    const int64_t least = depth_ * columns_ * int64_t{sizeof(T)} <= cache_block_bytes() ? 1 : kTileRows;
    is_shared_ = panels_ && samples >= least * threads;
    share_out(samples, is_shared_ ? threads : 1,
              [&run](int64_t first, int64_t last) { run(Span{first, last - first}); });
  }

  /// Calls `visit(sample)` on each of a span that `share_samples` gave, for work on that many units.
  template <class Visit>
  void for_each_sample(Span span, int64_t units, const Visit& visit) const {
    constexpr int64_t kUnitsPerThread = 2048;
    parallel_for(span.first, span.end(), is_shared_ ? span.count : ceil_div(kUnitsPerThread, units),
                 [&visit](int64_t first, int64_t last) {
                   for (int64_t sample = first; sample < last; ++sample) visit(sample);
                 });
  }

  /// out = a B + addend, where `addend` is null, a bias, or `out` itself.
  void operator()(T* out, const T* a, int64_t rows, const T* addend) const {
    if (!panels_) {
      // `gemm` takes no bias for a single column.
      if (addend != nullptr && addend != out && columns_ == 1) {
        std::fill_n(out, rows, *addend);
        addend = out;
      }
      gemm<T>(MatrixProduct(TensorSpec::dense({rows, depth_}, kScalarTypeOf<T>), b_.spec()),
              {a, b_.data_ptr<T>(), out, addend});
      return;
    }
    const int64_t threads =
        is_shared_ ? 1 : threads_for({std::max<int64_t>(rows, 2), depth_, ceil_div(columns_, kLanes<T>)});
    share_out(threads, threads, [&](int64_t first, int64_t last) {
      for (int64_t part = first; part < last; ++part) {
        const Span columns = share_of(columns_, part, threads, kPanelWidth<T>);
        PanelProduct<T>{{out + columns.first, columns_},
                        {a, depth_},
                        *panels_,
                        rows,
                        {0, depth_},
                        columns,
                        1,
                        addend == out,
                        addend ? addend + columns.first : nullptr}();
      }
    });
  }

 private:
  Tensor b_;
  int64_t depth_;
  int64_t columns_;
  optional<Panels<T>> panels_;
  /// Whether the threads have shared the samples.
  bool is_shared_ = false;
};

/// The rows of a contiguous tensor [L, N, width] or [N, width]. They are null if it is undefined.
template <class T>
struct Rows {
  T* operator()(int64_t sample, int64_t step = 0) const {
    return data ? data + (((step * samples) + sample) * width) : nullptr;
  }

  T* data;
  int64_t samples;
  int64_t width;
};

template <class T>
void run_forward(const Recurrence& cell, const Tensor& states, const Tensor& last_memory, const Tensor& record,
                 const Tensor& gates) {
  const int64_t steps = gates.size(0);
  const int64_t samples = gates.size(1);
  const int64_t units = states.size(2);
  const DenseInput<T> dense_gates(gates);
  const DenseInput<T> dense_hidden(cell.hidden);
  const DenseInput<T> bias(cell.bias);
  const DenseOutput<T> dense_states(states);
  const DenseOutput<T> dense_memory(last_memory);
  if (last_memory.defined()) std::copy_n(DenseInput<T>(cell.memory).data(), samples * units, dense_memory.data());
  const Rows<const T> from_input{dense_gates.data(), samples, gates.size(2)};
  const Rows<T> hiddens{dense_states.data(), samples, units};
  const Rows<T> memories{dense_memory.data(), samples, units};
  const Rows<T> records{record.defined() ? record.data_ptr<T>() : nullptr, samples, recorded_count(cell.kind) * units};
  StepProduct<T> product(cell.weight.t(), steps);
  product.share_samples(samples, steps, [&](Span span) {
    const Scratch<T> from_state(span.count * from_input.width);
    const T* earlier = dense_hidden.data() + (span.first * units);
    for (int64_t i = 0; i < steps; ++i) {
      const int64_t step = cell.reverses ? steps - 1 - i : i;
      product(from_state.data(), earlier, span.count, bias.data());
      product.for_each_sample(span, units, [&](int64_t sample) {
        const int64_t row = sample - span.first;
        advance<T>(cell.kind,
                   {from_input(sample, step), &from_state[row * from_input.width], earlier + (row * units),
                    hiddens(sample, step), memories(sample), records(sample, step)},
                   units);
      });
      earlier = hiddens(span.first, step);
    }
  });
  dense_states.commit();
  dense_memory.commit();
}

/// `outputs` and the arguments are those of `ops::recurrence_backward`.
template <class T>
void run_backward(TensorList outputs, const Tensor& grad_states, const Tensor& grad_last_memory, const Tensor& record,
                  const Tensor& weight, ops::CellKind kind, bool reverses) {
  const int64_t steps = grad_states.size(0);
  const int64_t samples = grad_states.size(1);
  const int64_t units = grad_states.size(2);
  const DenseInput<T> dense_grad(grad_states);
  const DenseInput<T> dense_record(record);
  const std::array results{DenseOutput<T>(outputs[0]), DenseOutput<T>(outputs[1]), DenseOutput<T>(outputs[2]),
                           DenseOutput<T>(outputs[3])};
  const Rows<const T> of_outputs{dense_grad.data(), samples, units};
  const Rows<const T> records{dense_record.data(), samples, record.size(2)};
  const Rows<T> of_gates{results[0].data(), samples, weight.size(0)};
  const Rows<T> of_state_gates{outputs[1].defined() ? results[1].data() : of_gates.data, samples, of_gates.width};
  const Rows<T> of_hidden{results[2].data(), samples, units};
  const Rows<T> of_memory{results[3].data(), samples, units};
  std::fill_n(of_hidden.data, samples * units, T{0});
  if (of_memory.data) std::copy_n(DenseInput<T>(grad_last_memory).data(), samples * units, of_memory.data);
  StepProduct<T> product(weight, steps);
  product.share_samples(samples, steps, [&](Span span) {
    for (int64_t i = 0; i < steps; ++i) {
      const int64_t step = reverses ? i : steps - 1 - i;
      product.for_each_sample(span, units, [&](int64_t sample) {
        go_back<T>(kind,
                   {of_outputs(sample, step), records(sample, step), of_hidden(sample), of_memory(sample),
                    of_gates(sample, step), of_state_gates(sample, step)},
                   units);
      });
      product(of_hidden(span.first), of_state_gates(span.first, step), span.count, of_hidden(span.first));
    }
  });
  for (const DenseOutput<T>& result : results) result.commit();
}

void recur(const Tensor& states, const Tensor& last_memory, const Tensor& record, const Tensor& gates,
           const Tensor& hidden, const Tensor& memory, const Tensor& weight, const Tensor& bias, ops::CellKind kind,
           bool reverses, bool /*records*/) {
  visit_widened(gates.scalar_type(), [&]<class T> {
    run_forward<T>({kind, reverses, hidden, memory, weight, bias}, states, last_memory, record, gates);
  });
}

void recur_backward(const Tensor& grad_gates, const Tensor& grad_state_gates, const Tensor& grad_hidden,
                    const Tensor& grad_memory, const Tensor& grad_states, const Tensor& grad_last_memory,
                    const Tensor& record, const Tensor& weight, ops::CellKind kind, bool reverses) {
  visit_widened(grad_states.scalar_type(), [&]<class T> {
    run_backward<T>({grad_gates, grad_state_gates, grad_hidden, grad_memory}, grad_states, grad_last_memory, record,
                    weight, kind, reverses);
  });
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD::recurrence

namespace wick::cpu::WICK_SIMD {

void register_recurrence_kernels() {
  ops::recurrence.set_kernel(kCPU, recurrence::recur);
  ops::recurrence_backward.set_kernel(kCPU, recurrence::recur_backward);
}

}  // namespace wick::cpu::WICK_SIMD

#include <wick/dispatch/op.h>
#include <wick/ops/matrix.h>

#include "kernels/cpu/simd/fused/epilogue_pattern.h"
#include "kernels/cpu/simd/fused/evaluator.h"
#include "kernels/cpu/simd/fused/kernels.h"
#include "kernels/cpu/simd/gemm/pack.h"
#include "kernels/cpu/simd/gemm/part.h"
#include "kernels/cpu/simd/matrix.h"
#include "src/dispatch/redispatch.h"

// A packed B is one panel after another, each with all of its rows, so that a thread reads its share from end to end.

namespace wick::cpu::WICK_SIMD {
namespace {

constexpr int64_t kWidth = kPanelWidth<float>;
// The rows of one call of the micro-kernel.
constexpr int64_t kRowsPerCall = 32 * kTileRows;
// The columns of one call, for all of which a tile's rows of A stay in the first-level cache.
constexpr int64_t kColumnsPerCall = 64;
// The columns that the epilogue processes at a time. Rows of this length are worth the call of each of its loops.
constexpr int64_t kFinishedColumns = 256;
// A product with at most this many rows is limited by reading its weights, which the ordinary kernel streams in place.
constexpr int64_t kMostUnpackedRows = 8;

TensorSpec as_b(const Operator& op, const TensorSpec& weight) {
  return &op == &ops::linear ? transposed(weight) : weight;
}

/// The arguments of any of the three operators.
struct Factors {
  explicit Factors(const fusion::Task& task)
      : a(task.arguments[task.op == &ops::addmm ? 1 : 0].as<Tensor>()),
        b(task.arguments[task.op == &ops::addmm ? 2 : 1].as<Tensor>()),
        b_spec(as_b(*task.op, b.spec())) {
    if (task.op == &ops::linear) epilogue.addend = task.arguments[2].as<Tensor>();
    if (task.op != &ops::addmm) return;
    epilogue = {task.arguments[0].as<Tensor>(), task.arguments[3].as<Scalar>(), task.arguments[4].as<Scalar>()};
    if (epilogue.beta.toDouble() == 0) epilogue.addend.reset();
  }

  /// Whether the result's last dimension is the columns of a product that has to be computed.
  bool has_columns() const { return b_spec.dim() >= 2 && b_spec.sizes.back() > 1 && epilogue.alpha.toDouble() != 0; }
  bool streams_weights() const { return b_spec.dim() == 2 && a.numel() <= kMostUnpackedRows * a.size(-1); }

  Tensor a;
  Tensor b;
  TensorSpec b_spec;
  Epilogue epilogue;
};

optional<Evaluator> evaluator_of(const fusion::Task& task) {
  return task.program.empty() ? nullopt : optional<Evaluator>(std::in_place, task);
}

class PackedProduct {
 public:
  explicit PackedProduct(const fusion::Task& task)
      : factors_(task),
        product_(factors_.a.spec(), factors_.b_spec),
        out_(task.outputs[0]),
        packed_(task.packed),
        pattern_(EpiloguePattern::match(task)),
        evaluator_(pattern_ ? nullopt : evaluator_of(task)),
        alpha_(static_cast<float>(factors_.epilogue.alpha.toDouble())),
        has_bias_(factors_.epilogue.addend.defined() && is_fused_bias(factors_.epilogue, product_)),
        accumulates_(factors_.epilogue.addend.defined() && !has_bias_),
        count_(product_.batch_count()),
        block_depth_(even_size(product_.depth, task.method.tiling)),
        a_rows_(std::min(product_.rows, kRowsPerCall)),
        a_steps_(product_.a.column_stride == 1 ? 0 : block_depth_),
        out_rows_(a_rows_.size()) {
    list_offsets(a_rows_.data(), std::ssize(a_rows_), product_.a.row_stride);
    list_offsets(a_steps_.data(), std::ssize(a_steps_), product_.a.column_stride);
    list_offsets(out_rows_.data(), std::ssize(out_rows_), product_.columns);
  }

  void operator()() const {
    if (accumulates_) start_from_addend(out_, factors_.epilogue);
    const int64_t rows = product_.rows;
    const int64_t columns = product_.columns;
    const int64_t threads =
        threads_for({count_, std::max<int64_t>(rows, kTileRows), ceil_div(columns, kLanes<float>), product_.depth});
    if (threads == 1) {
      for (int64_t position = 0; position < count_; ++position) multiply(position, {0, rows}, {0, columns});
      return;
    }
    // Threads that divide the rows each fetch all the weights, but find their rows in their own cache from layer to
    // layer.
    constexpr int64_t kRowsPerThread = 64;
    const int64_t parts = parts_to_balance(count_, threads);
    const int64_t panels = ceil_div(columns, kWidth);
    const bool is_flat =
        rows < 2 * kTileRows * parts || (rows < kRowsPerThread * parts && parts_to_balance(panels, parts) == 1);
    const int64_t across = is_flat                          ? std::min(parts, panels)
                           : rows >= kRowsPerThread * parts ? 1
                                                            : std::gcd(parts, panels);
    const int64_t cells = parts / across * across;
    share_out(count_ * cells, threads, [&](int64_t first, int64_t last) {
      for (int64_t item = first; item < last; ++item) {
        const int64_t cell = item % cells;
        multiply(item / cells, share_of(rows, cell / across, cells / across, 1),
                 share_of(columns, cell % across, across, kWidth));
      }
    });
  }

 private:
  /// Some rows of A stay in the second-level cache, a block of their depth at a time, while the weights pass by.
  void multiply(int64_t position, Span all_rows, Span all_columns) const {
    for (Span rows : Spans(all_rows.count, round_up(even_size(all_rows.count, kRowsPerCall), kTileRows))) {
      rows.first += all_rows.first;
      for (const Span steps : Spans(product_.depth, block_depth_)) {
        for (Span columns : Spans(all_columns.count, kFinishedColumns)) {
          columns.first += all_columns.first;
          for (Span panels : Spans(columns.count, kColumnsPerCall)) {
            panels.first += columns.first;
            const bool wraps = panels.end() == all_columns.end();
            const int64_t next =
                wraps ? start_of(steps.end() % product_.depth, all_columns.first) : start_of(steps.first, panels.end());
            multiply_panels(position, rows, steps, panels, next);
          }
          if (evaluator_ && steps.end() == product_.depth)
            evaluator_->run({(position * product_.rows) + rows.first, rows.count}, columns);
        }
      }
    }
  }

  static float* floats_of(const Tensor& tensor) { return static_cast<float*>(tensor.impl().data()); }
  int64_t start_of(int64_t step, int64_t column) const { return (column * product_.depth) + (step * kWidth); }

  /// `next` is where the next call's weights start.
  void multiply_panels(int64_t position, Span rows, Span steps, Span columns, int64_t next) const {
    const float* a = floats_of(factors_.a) + (rows.first * product_.a.row_stride);
    if (position > 0) a += product_.offset_of(product_.a, position);
    const int64_t corner = (((position * product_.rows) + rows.first) * product_.columns) + columns.first;
    const bool finishes = pattern_ && steps.end() == product_.depth;
    multiply_block<float>({.rows = rows.count,
                           .columns = columns.count,
                           .depth = steps.count,
                           .a = a + (steps.first * product_.a.column_stride),
                           .a_rows = a_rows_.data(),
                           .a_steps = a_steps_.empty() ? nullptr : a_steps_.data(),
                           .b = floats_of(packed_) + start_of(steps.first, columns.first),
                           .panel_stride = product_.depth * kWidth,
                           .out = floats_of(out_) + corner,
                           .out_rows = out_rows_.data(),
                           .alpha = alpha_,
                           .column_bias = has_bias_ ? floats_of(factors_.epilogue.addend) + columns.first : nullptr,
                           .accumulates = accumulates_ || steps.first > 0,
                           .epilogue = finishes ? pattern_->bind().from(corner) : RegisterEpilogue<float>(),
                           .upcoming = {floats_of(packed_), block_depth_ * kWidth, kColumnsPerCall / kWidth,
                                        product_.depth * kWidth, next}});
  }

  Factors factors_;
  MatrixProduct product_;
  Tensor out_;
  Tensor packed_;
  optional<EpiloguePattern> pattern_;
  optional<Evaluator> evaluator_;
  float alpha_;
  bool has_bias_;
  bool accumulates_;
  int64_t count_;
  int64_t block_depth_;
  std::vector<int64_t> a_rows_;
  std::vector<int64_t> a_steps_;
  std::vector<int64_t> out_rows_;
};

}  // namespace

std::vector<fusion::Method> matrix_methods(const fusion::Task& task, bool may_pack) {
  const Factors factors(task);
  if (!may_pack || !factors.has_columns() || factors.b_spec.dim() != 2 || factors.streams_weights()) return {};
  std::vector<fusion::Method> methods;
  for (const int64_t depth : {kBlockDepth, kBlockDepth / 3, 2 * kBlockDepth}) {
    methods.push_back({.name = str("packed panels, ", depth, " deep"), .tiling = depth, .is_packed = true});
  }
  methods.push_back({"not packed"});
  return methods;
}

fusion::Kernel bind_matrix_product(fusion::Task task) {
  if (task.method.is_packed) return PackedProduct(task);
  const Factors factors(task);
  if (task.program.empty() || !factors.has_columns() || factors.streams_weights()) {
    optional<Evaluator> evaluator = evaluator_of(task);
    return [evaluator = std::move(evaluator), task = std::move(task)] {
      detail::Redispatch::launch(*task.op, kCPU, task.outputs.data(), task.arguments);
      if (evaluator) evaluator->run_all();
    };
  }
  return [factors, evaluator = Evaluator(task), out = task.outputs[0]] {
    const auto run_program = [&evaluator](Span rows, Span columns) { evaluator.run(rows, columns); };
    const FinishMatrix finish = run_program;
    Epilogue epilogue = factors.epilogue;
    epilogue.finish = &finish;
    multiply(out, factors.a, factors.b, factors.b_spec, epilogue);
  };
}

int64_t packed_matrix_size(const Operator& op, const TensorSpec& weight) {
  const TensorSpec b = as_b(op, weight);
  return checked_mul(b.sizes[0], round_up(b.sizes[1], kWidth));
}

void pack_matrix(const Tensor& packed, const Operator& op, const Tensor& weight) {
  const TensorSpec b = as_b(op, weight.spec());
  const StridedMatrix<const float> from{weight.data_ptr<float>(), b.strides[0], b.strides[1]};
  parallel_for(0, ceil_div(b.sizes[1], kWidth), ceil_div(kElementGrain, kWidth * b.sizes[0]),
               [&](int64_t first, int64_t last) {
                 for (int64_t panel = first; panel < last; ++panel) {
                   const Span columns = span_at(panel, kWidth, b.sizes[1]);
                   pack_panels(from.from(0, columns.first), packed.data_ptr<float>() + (columns.first * b.sizes[0]),
                               b.sizes[0], columns.count);
                 }
               });
}

}  // namespace wick::cpu::WICK_SIMD

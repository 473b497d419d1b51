#include "kernels/cpu/simd/fused/evaluator.h"

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>

#include "kernels/cpu/simd/convert.h"
#include "kernels/cpu/simd/fused/totals.h"

namespace wick::cpu::WICK_SIMD {
namespace {

constexpr int64_t kUsualTileBytes = 2048;
constexpr size_t kMaxTensors = fusion::kMaxOperands + 1;
/// The operands, and as many instructions.
constexpr size_t kMaxSlots = 2 * fusion::kMaxOperands;
constexpr std::array<int64_t, kMaxTensors> kNoStrides{};

/// One loop over a box. It may merge several dimensions of the iteration space.
struct BoxLoop {
  int64_t size = 1;
  const int64_t* strides = kNoStrides.data();
};

/// This thread's scratch memory for intermediate values. The evaluator is never re-entered, so one buffer is enough.
char* buffers_of_thread(size_t nbytes) {
  struct alignas(64) Line {
    std::array<char, 64> bytes;
  };
  static thread_local std::vector<Line> lines;
  if (lines.size() * sizeof(Line) < nbytes) lines.resize((nbytes / sizeof(Line)) + 1);
  return reinterpret_cast<char*>(lines.data());
}

}  // namespace

struct Evaluator::Place {
  bool is_one_run(const Block& block) const { return rows == 1 || block.row_stride == block.column_stride * columns; }
  /// Whether a loop can use the block in place, without a copy.
  bool is_in_reach(const Block& block, ScalarType type) const {
    return block.dtype == type && block.column_stride <= 1 && (columns >= kShortRow || is_one_run(block));
  }

  int64_t rows;
  int64_t columns;
  std::array<Block, kMaxTensors> blocks;
};

Evaluator::Evaluator(const fusion::Task& task, int64_t tile)
    : type_(task.program.type),
      tile_(tile > 0 ? tile : kUsualTileBytes / static_cast<int64_t>(elementSize(type_))),
      sizes_(iteration_space(task).sizes),
      operand_count_(task.operands.size()),
      tensors_(task.operands) {
  for (size_t dim = 0; dim < sizes_.size(); ++dim) whole_[dim] = {0, sizes_[dim]};
  for (const Tensor& operand : task.operands) {
    // A number that changes from run to run has no memory yet, and is read as any tensor is.
    const bool is_number = operand.impl().wrapped_number && operand.impl().data() != nullptr;
    Slot& slot = slots_.emplace_back(Slot{.dtype = type_, .tensor = slots_.size(), .is_number = is_number});
    if (slot.is_number) convert(slot.number.data(), type_, operand.impl().data(), operand.scalar_type(), 1);
  }
  for (const auto& [op, arguments, dtype] : task.program.instructions) {
    slots_.push_back({.loop = op == &ops::copy ? nullptr : find_loop(*op, type_),
                      .argument_count = arguments.size(),
                      .dtype = dtype});
    std::ranges::copy(arguments, slots_.back().arguments.begin());
    for (const size_t argument : arguments) slots_[argument].is_read = true;
  }
  for (size_t i = 0; i < task.results.size(); ++i) {
    slots_[task.program.results[i]].tensor = tensors_.size();
    tensors_.push_back(task.results[i]);
  }
  assign_buffers();

  std::vector<TensorSpec> specs;
  std::ranges::transform(tensors_, std::back_inserter(specs), &Tensor::spec);
  if (is_reduction(task)) {
    slots_.back().is_read = true;
    Dims kept = sizes_;
    const Dims reduced = reduced_flags(task);
    for (size_t dim = 0; dim < kept.size(); ++dim) kept[dim] = reduced[dim] != 0 ? 1 : kept[dim];
    specs.push_back(TensorSpec::dense(kept, kDouble));
  }
  loops_ = nest_loops(sizes_, memory_order(iteration_space(task)), specs);
}

/// A value reuses the buffer of one that is no longer needed, so that few buffers occupy the cache. The first buffer is
/// reserved for rounding.
void Evaluator::assign_buffers() {
  std::vector<size_t> last_reader(slots_.size(), slots_.size());
  for (size_t i = 0; i < slots_.size(); ++i) {
    for (size_t k = 0; k < slots_[i].argument_count; ++k) last_reader[slots_[i].arguments[k]] = i;
  }
  std::vector<size_t> unused;
  buffer_count_ = 1;
  for (size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].is_number) continue;
    if (unused.empty()) unused.push_back(buffer_count_++);
    slots_[i].buffer = unused.back();
    unused.pop_back();
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (last_reader[earlier] == i && !slots_[earlier].is_number) unused.push_back(slots_[earlier].buffer);
    }
  }
}

void Evaluator::compute(const Slot& slot, const Block* values, const Block& to, const Place& place) const {
  if (slot.loop == nullptr) return convert(to, values[slot.arguments[0]], place.rows, place.columns);
  std::array<Stream, kMaxArguments> streams;
  bool is_one_run = place.is_one_run(to);
  for (size_t k = 0; k < slot.argument_count; ++k) {
    const Block& argument = values[slot.arguments[k]];
    streams[k] = {argument.data, argument.column_stride == 0};
    is_one_run &= place.is_one_run(argument);
  }
  if (is_one_run) return slot.loop(to.data, streams.data(), place.rows * place.columns);
  for (int64_t row = 0; row < place.rows; ++row) {
    for (size_t k = 0; k < slot.argument_count; ++k) streams[k].data = values[slot.arguments[k]].row(row);
    slot.loop(to.row(row), streams.data(), place.columns);
  }
}

void Evaluator::run_tile(const Place& place, char* buffers) const {
  const int64_t buffer_bytes = tile_ * static_cast<int64_t>(elementSize(type_));
  std::array<Block, kMaxSlots> values;
  for (size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    if (slot.is_number) {
      values[i] = {const_cast<char*>(slot.number.data()), type_, 0, 0};
      continue;
    }
    const Block* home = slot.tensor == kNoTensor ? nullptr : &place.blocks[slot.tensor];
    const bool is_at_home = home != nullptr && place.is_in_reach(*home, type_);
    // Field by field, since loading a whole block stalls on the narrower stores that have just made it.
    values[i] = {is_at_home ? home->data : buffers + (slot.buffer * buffer_bytes), type_, 1, place.columns};
    if (is_at_home) {
      values[i].column_stride = home->column_stride;
      values[i].row_stride = home->row_stride;
    }
    if (i < operand_count_) {
      if (!is_at_home) convert(values[i], *home, place.rows, place.columns);
      continue;
    }
    compute(slot, values.data(), values[i], place);
    if (slot.is_read && isReducedFloatingType(slot.dtype)) {
      convert(buffers, slot.dtype, values[i].data, type_, place.rows * place.columns);
      convert(values[i].data, type_, buffers, slot.dtype, place.rows * place.columns);
    }
    if (home != nullptr && !is_at_home) convert(*home, values[i], place.rows, place.columns);
  }
  const Block& totals = place.blocks[tensors_.size()];
  if (totals.data != nullptr) add_to_totals(totals, values[slots_.size() - 1], place.rows, place.columns);
}

void Evaluator::run(const Box& box, double* totals) const {
  const size_t count = tensors_.size() + (totals != nullptr ? 1 : 0);
  std::array<char*, kMaxTensors> firsts;
  Place place;
  place.blocks[tensors_.size()] = {reinterpret_cast<char*>(totals), kDouble, 0, 0};
  for (size_t i = 0; i < tensors_.size(); ++i) {
    place.blocks[i] = {static_cast<char*>(tensors_[i].impl().data()), tensors_[i].scalar_type(), 0, 0};
  }
  for (size_t i = 0; i < count; ++i) firsts[i] = place.blocks[i].data;

  // The loops over the box, and where it starts.
  std::array<BoxLoop, fusion::kMaxRank> loops;
  std::array<int64_t, kMaxTensors> offsets;
  std::fill_n(offsets.begin(), count, 0);
  size_t depth = 0;
  bool is_whole = false;
  for (const NestedLoop& loop : loops_) {
    const Span span = box[loop.dim];
    if (span.count == 0) return;
    if (!is_whole || !loop.continues) loops[depth++].strides = loop.strides.data();
    loops[depth - 1].size *= span.count;
    is_whole = span.count == loop.size;
    for (size_t i = 0; i < count && span.first != 0; ++i) offsets[i] += span.first * loop.strides[i];
  }
  for (size_t i = 0; i < count; ++i) {
    place.blocks[i].column_stride = loops[0].strides[i];
    place.blocks[i].row_stride = loops[1].strides[i];
  }

  char* const buffers = buffers_of_thread(buffer_count_ * tile_ * elementSize(type_));
  const int64_t tile_rows =
      loops[0].size * loops[1].size <= tile_ ? loops[1].size : std::max<int64_t>(tile_ / loops[0].size, 1);
  std::array<int64_t, fusion::kMaxRank> indices{};
  for (size_t outer = 0; outer == 0 || outer < depth;) {
    for (const Span rows : Spans(loops[1].size, tile_rows)) {
      for (const Span columns : Spans(loops[0].size, tile_)) {
        for (size_t i = 0; i < count; ++i) {
          Block& block = place.blocks[i];
          const int64_t offset = offsets[i] + (rows.first * block.row_stride) + (columns.first * block.column_stride);
          block.data = firsts[i] + (offset * static_cast<int64_t>(elementSize(block.dtype)));
        }
        place.rows = rows.count;
        place.columns = columns.count;
        run_tile(place, buffers);
      }
    }
    for (outer = 2; outer < depth; ++outer) {
      const bool wraps = ++indices[outer] == loops[outer].size;
      for (size_t i = 0; i < count; ++i) offsets[i] += (wraps ? 1 - loops[outer].size : 1) * loops[outer].strides[i];
      if (!wraps) break;
      indices[outer] = 0;
    }
  }
}

void Evaluator::run(Span rows, Span columns) const {
  Box box = whole_;
  const size_t last = sizes_.size() - 1;
  box[last] = columns;
  // The rows are cut where they leave the innermost of the leading dimensions.
  size_t inner = last;
  while (inner > 0 && (inner == last || sizes_[inner] == 1)) --inner;
  if (inner == last) return run(box);
  if (inner == 0) {
    box[0] = rows;
    return run(box);
  }
  for (int64_t row = rows.first; row < rows.end(); row += box[inner].count) {
    const int64_t first = row % sizes_[inner];
    box[inner] = {first, std::min(sizes_[inner] - first, rows.end() - row)};
    int64_t rest = row / sizes_[inner];
    for (size_t dim = inner; dim-- > 0; rest /= sizes_[dim]) box[dim] = {rest % sizes_[dim], 1};
    run(box);
  }
}

Evaluator::Split Evaluator::split() const {
  int64_t work = static_cast<int64_t>(slots_.size() - operand_count_);
  for (const NestedLoop& loop : loops_) work *= loop.size;
  const int64_t threads = std::min<int64_t>(work / kElementGrain, get_num_threads());
  if (threads < 2) return {0, 1};
  // The outermost loop that divides about evenly, or else the longest.
  const auto even = std::find_if(loops_.rbegin(), loops_.rend(), [threads](const NestedLoop& loop) {
    return parts_to_balance(loop.size, threads) == 1;
  });
  const NestedLoop& loop = even != loops_.rend() ? *even : *std::ranges::max_element(loops_, {}, &NestedLoop::size);
  return {loop.dim, std::min(threads, loop.size)};
}

Evaluator::Box Evaluator::part_of(Split split, int64_t part) const {
  Box box = whole_;
  if (split.parts > 1) box[split.dim] = share_of(sizes_[split.dim], part, split.parts, 1);
  return box;
}

void Evaluator::run_all() const {
  const Split shares = split();
  parallel_for(0, shares.parts, 1, [&](int64_t first, int64_t last) {
    for (int64_t part = first; part < last; ++part) run(part_of(shares, part));
  });
}

}  // namespace wick::cpu::WICK_SIMD

// `quantized_linear` in integers. The input is rounded to 8 bits, and each block's sum is scaled once.

#include <wick/dispatch/op.h>
#include <wick/ops/quantized.h>

#include "kernels/common/dense_operands.h"
#include "kernels/common/dequantized_linear.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/quantized/tiles.h"
#include "kernels/cpu/work.h"
#include "src/core/read_ahead.h"

namespace wick::cpu::WICK_SIMD {
namespace {

class QuantizedProduct {
 public:
  QuantizedProduct(float* out, const float* input, const Tensor& weight, const float* bias)
      : layout_(quantized::Layout::of(weight)),
        kernels_(quantized_kernels(layout_.bits)),
        out_(out),
        input_(input),
        weights_(weight.const_data_ptr<uint8_t>()),
        bias_(bias) {
    if (layout_.rows % quantized::kPanelRows != 0) pad_last_panel();
    trace_algorithm(kernels_.name);
  }

  void multiply(int64_t rows) const {
    // Threads that divide the rows each read all the weights, but round no row twice, and keep theirs between layers.
    constexpr int64_t kRowsPerThread = 32;
    const int64_t threads = threads_for({std::max<int64_t>(rows, 2), layout_.panels(), layout_.columns()});
    int64_t down = std::clamp<int64_t>(rows / kRowsPerThread, 1, threads);
    while (threads % down != 0) --down;
    const int64_t across = threads / down;
    share_out(threads, threads, [&](int64_t first, int64_t last) {
      for (int64_t cell = first; cell < last; ++cell)
        multiply(share_of(rows, cell / across, down, 1), share_of(layout_.panels(), cell % across, across, 1));
    });
  }

 private:
  /// Some rounded rows and some panels share the second-level cache.
  void multiply(Span all_rows, Span all_panels) const {
    if (all_panels.count == 0) return;
    if (all_rows.count <= kQuantizedRows)
      note_stream(weights_ + (all_panels.first * layout_.panel_bytes()), all_panels.count * layout_.panel_bytes());
    const int64_t room = cache_block_bytes() / 2;
    const int64_t most_rows =
        round_up(ceil_div(room, layout_.blocks * int64_t{sizeof(RoundedBlock)}), int64_t{kQuantizedRows});
    const int64_t most_panels = all_rows.count <= kQuantizedRows
                                    ? all_panels.count
                                    : round_up(ceil_div(room, layout_.panel_bytes()), int64_t{kQuantizedPanels});
    const Scratch<RoundedBlock> rounded(std::min(all_rows.count, most_rows) * layout_.blocks);
    for (Span rows : Spans(all_rows.count, most_rows)) {
      rows.first += all_rows.first;
      round_blocks(input_ + (rows.first * layout_.columns()), rounded.data(), rows.count * layout_.blocks,
                   kernels_.weight_offset);
      for (Span panels : Spans(all_panels.count, most_panels)) {
        panels.first += all_panels.first;
        for (const Span tile : Spans(rows.count, even_size(rows.count, kQuantizedRows)))
          multiply_tiles(&rounded[tile.first * layout_.blocks], {rows.first + tile.first, tile.count}, panels);
      }
    }
  }

  /// The panels of a tile are far apart, so that each goes on where the last tile's ended, as one long stream.
  void multiply_tiles(const RoundedBlock* inputs, Span rows, Span panels) const {
    QuantizedTile tile{layout_.blocks, inputs, {}, bias_, out_ + (rows.first * layout_.rows), layout_.rows};
    const int64_t apart = ceil_div(panels.count, kQuantizedPanels);
    for (int64_t first = panels.first; first < panels.first + apart; ++first) {
      for (int p = 0; p < kQuantizedPanels; ++p)
        tile.panels[p] = panel_at(std::min(first + (p * apart), panels.end() - 1));
      kernels_.by_rows[rows.count - 1](tile);
    }
  }

  QuantizedTile::Panel panel_at(int64_t number) const {
    const Span columns = span_at(number, quantized::kPanelRows, layout_.rows);
    const bool is_whole = columns.count == quantized::kPanelRows;
    return {is_whole ? weights_ + (number * layout_.panel_bytes()) : padded_panel_.data(), columns.first,
            columns.count};
  }

  void pad_last_panel() {
    const int64_t height = layout_.rows % quantized::kPanelRows;
    const quantized::Layout padded{quantized::kPanelRows, layout_.blocks, layout_.bits};
    padded_panel_.resize(padded.panel_bytes());
    for (int64_t block = 0; block < layout_.blocks; ++block) {
      const quantized::BlockPlace from = layout_.place(layout_.rows - height, block);
      const quantized::BlockPlace to = padded.place(0, block);
      std::copy_n(weights_ + from.scale, height * quantized::kScaleBytes, &padded_panel_[to.scale]);
      for (int64_t line = 0; line < layout_.bits; ++line) {
        std::copy_n(weights_ + from.first_quad + (line * from.line_stride), from.line_stride,
                    &padded_panel_[to.first_quad + (line * to.line_stride)]);
      }
    }
  }

  quantized::Layout layout_;
  const QuantizedKernels& kernels_;
  float* out_;
  const float* input_;
  const uint8_t* weights_;
  const float* bias_;
  std::vector<uint8_t> padded_panel_;
};

void quantized_linear_kernel(const Tensor& out, const Tensor& input, const Tensor& weight, const Tensor& bias) {
  if (input.scalar_type() == kDouble || input.size(-1) == 0) return dequantized_linear(out, input, weight, bias);
  const DenseOutput<float> sums(out);
  QuantizedProduct(sums.data(), DenseInput<float>(input).data(), weight, DenseInput<float>(bias).data())
      .multiply(input.numel() / input.size(-1));
  sums.commit();
}

}  // namespace

void register_quantized_kernels() { ops::quantized_linear.set_kernel(kCPU, quantized_linear_kernel); }

}  // namespace wick::cpu::WICK_SIMD

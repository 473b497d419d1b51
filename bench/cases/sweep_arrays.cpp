// The sweep's copies, indexing, sorting, products and transforms.

#include <sstream>

#include "bench/cases/sweep.h"

namespace bench {
namespace {

void sweep_rearranging() {
  const Operand square = floats({1024, 1024});
  const Operand images = floats({8, 32, 56, 56});
  const Operand photo = integers({720, 1280, 3}, 256, torch::kByte);
  sweep("to_channels_last", {images}, [](X x) { return x[0].contiguous(MemoryFormat::ChannelsLast); });
  sweep("photo_to_planes", {photo}, [](X x) { return x[0].permute({2, 0, 1}).contiguous(); });
  sweep("planes_to_photo", {floats({3, 720, 1280})}, [](X x) { return x[0].permute({1, 2, 0}).contiguous(); });
  sweep("transpose_float16", {floats({1024, 1024}, torch::kHalf)}, [](X x) { return x[0].t().contiguous(); });
  sweep("transpose_int64", {integers({1024, 1024}, 9)}, [](X x) { return x[0].t().contiguous(); });
  sweep("split_heads", {floats({8, 256, 8, 64})}, [](X x) { return x[0].transpose(1, 2).contiguous(); });
  sweep_with_gradients("cat_channels", {images, images}, [](X x) { return torch::cat(x, 1); });
  sweep("cat_rows_of_3", {floats({200000, 3}), floats({200000, 1})}, [](X x) { return torch::cat(x, 1); });
  sweep("stack_last", {square, square}, [](X x) { return torch::stack(x, -1); });
  sweep("stack_1000_rows", {floats({1000, 64})}, [](X x) { return torch::stack(x[0].unbind()); });
  sweep("repeat", {floats({256, 256})}, [](X x) { return x[0].repeat({4, 4}); });
  sweep("repeat_interleave", {floats({1024, 256})}, [](X x) { return x[0].repeat_interleave(4, 1); });
  sweep("roll", {images}, [](X x) { return x[0].roll({3, 3}, {2, 3}); });
  sweep("flip_columns", {images}, [](X x) { return x[0].flip(3); });
  sweep("flip_rows", {images}, [](X x) { return x[0].flip(2); });
  sweep("flip_photo", {photo}, [](X x) { return x[0].flip(1); });
  sweep("flip_colours", {photo}, [](X x) { return x[0].flip(2); });
  sweep("tril", {square}, [](X x) { return x[0].tril(); });
  sweep("triu_batch", {floats({256, 64, 64})}, [](X x) { return x[0].triu(1); });
  sweep("diag_embed", {floats({256, 64})}, [](X x) { return x[0].diag_embed(); });
  sweep_with_gradients("pad_constant", {images}, [](X x) { return torch::pad(x[0], {1, 1, 1, 1}); });
  sweep_with_gradients("pad_reflect", {images}, [](X x) { return torch::pad(x[0], {3, 3, 3, 3}, "reflect"); });
  sweep("pad_replicate_nhwc", {channels_last(images)}, [](X x) { return torch::pad(x[0], {1, 1, 1, 1}, "replicate"); });
  sweep("pad_circular", {images}, [](X x) { return torch::pad(x[0], {1, 1, 1, 1}, "circular"); });
  sweep("pixel_shuffle", {images}, [](X x) { return torch::pixel_shuffle(x[0], 2); });
  sweep_with_gradients("unfold", {floats({8, 16, 32, 32})},
                       [](X x) { return F::unfold(x[0], F::UnfoldFuncOptions(3)); });
  sweep("load_from_stream", {square}, [](X x) {
    static std::stringstream stream;
    if (stream.view().empty()) torch::save(x[0], stream);
    Tensor loaded;
    torch::load(loaded, stream.seekg(0));
    return loaded;
  });
  sweep("save_and_load", {square}, [](X x) {
    std::stringstream stream;
    torch::save(x[0], stream);
    Tensor loaded;
    torch::load(loaded, stream);
    return loaded;
  });
}

void sweep_indexing() {
  const Operand square = floats({1024, 1024});
  const Operand places = integers({1024, 1024}, 1024);
  const Operand many = integers({200000}, 50000);
  sweep_with_gradients("gather_rows", {square, places}, [](X x) { return x[0].gather(1, x[1]); });
  sweep("gather_columns", {square, places}, [](X x) { return x[0].gather(0, x[1]); });
  sweep("gather_one_of_10", {floats({100000, 10}), integers({100000, 1}, 10)},
        [](X x) { return x[0].gather(1, x[1]); });
  sweep("scatter_rows", {square, places}, [](X x) { return x[0].scatter(1, x[1], x[0]); });
  sweep("scatter_add_vector", {floats({50000}), many, floats({200000})},
        [](X x) { return x[0].scatter_add(0, x[1], x[2]); });
  sweep("scatter_amax", {floats({8192, 64}), integers({8192, 1}, 1000)},
        [](X x) { return x[0].scatter_reduce(0, x[1].expand_as(x[0]), x[0], "amax", false); });
  sweep_with_gradients("index_select_rows_of_3", {floats({50000, 3}), many},
                       [](X x) { return x[0].index_select(0, x[1]); });
  sweep("index_select_vector", {floats({50000}), many}, [](X x) { return x[0].index_select(0, x[1]); });
  sweep("index_select_columns", {square, integers({512}, 1024)}, [](X x) { return x[0].index_select(1, x[1]); });
  sweep("index_pairs", {square, integers({200000}, 1024), integers({200000}, 1024)},
        [](X x) { return x[0].index({x[1], x[2]}); });
  sweep("index_add_large_table", {floats({200000, 64}), integers({256}, 200000), floats({256, 64})},
        [](X x) { return x[0].index_add_(0, x[1], x[2]); });
  sweep("index_add_edges", {floats({50000, 16}), many, floats({200000, 16})},
        [](X x) { return x[0].index_add(0, x[1], x[2]); });
  sweep_with_gradients("embedding", {floats({30000, 256}), integers({32, 128}, 30000)},
                       [](X x) { return torch::embedding(x[0], x[1]); });
  sweep("embedding_rows_of_8", {floats({50000, 8}), many}, [](X x) { return torch::embedding(x[0], x[1]); });
  sweep_with_gradients("embedding_bag", {floats({20000, 64}), integers({256, 32}, 20000)},
                       [](X x) { return F::embedding_bag(x[1], x[0]); });
  sweep("one_hot", {integers({100000}, 10)}, [](X x) { return torch::one_hot(x[0], 10); });
  sweep("masked_fill", {square, bools({1024, 1024})}, [](X x) { return x[0].masked_fill(x[1], 0); });
  sweep("masked_select", {square, bools({1024, 1024})}, [](X x) { return x[0].masked_select(x[1]); });
  sweep("rows_by_mask", {floats({200000, 4}), bools({200000})}, [](X x) { return x[0].index({x[1]}); });
  sweep("nonzero", {bools({1024, 1024})}, [](X x) { return x[0].nonzero(); });
  sweep("nonzero_sparse", {square}, [](X x) { return (x[0] > 0.999).nonzero(); });
}

void sweep_sorting() {
  const auto sorted = [](X x) { return std::get<0>(x[0].sort()); };
  sweep("sort_vector", {floats({200000})}, sorted);
  sweep("sort_int64", {integers({200000}, 1 << 20)}, sorted);
  sweep("sort_rows", {floats({256, 1024})}, sorted);
  sweep("sort_rows_of_8", {floats({30000, 8})}, sorted);
  sweep("topk_50", {floats({8, 32000})}, [](X x) { return std::get<0>(x[0].topk(50)); });
  sweep("topk_2_of_8", {floats({30000, 8})}, [](X x) { return std::get<0>(x[0].topk(2)); });
  sweep("unique", {integers({200000}, 1000)}, [](X x) { return std::get<0>(torch::_unique(x[0])); });
  sweep("isin", {integers({200000}, 1000), integers({8}, 1000)}, [](X x) { return torch::isin(x[0], x[1]); });
  sweep("searchsorted", {floats({1000}), floats({200000})},
        [](X x) { return torch::searchsorted(x[0].cumsum(0) / 500, x[1]); });
}

void sweep_products() {
  const auto product = [](X x) { return x[0].matmul(x[1]); };
  sweep_with_gradients("matmul_batch_of_4x4", {floats({20000, 4, 4}), floats({20000, 4, 4})}, product);
  sweep("matmul_batch_of_3x3_by_vector", {floats({20000, 3, 3}), floats({20000, 3, 1})}, product);
  sweep("matmul_batch_of_16x16", {floats({2000, 16, 16}), floats({2000, 16, 16})}, product);
  sweep_with_gradients("matmul_points_by_3x3", {floats({200000, 3}), floats({3, 3})}, product);
  sweep("matmul_matrix_by_vector", {floats({2048, 2048}), floats({2048})}, product);
  sweep("matmul_vector_by_matrix", {floats({2048}), floats({2048, 2048})}, product);
  sweep("matmul_int32", {integers({256, 256}, 9, torch::kInt), integers({256, 256}, 9, torch::kInt)}, product);
  sweep("dot", {floats({1 << 20}), floats({1 << 20})}, product);
  sweep("outer", {floats({1024}), floats({1024})}, [](X x) { return x[0].outer(x[1]); });
  sweep("cross", {floats({200000, 3}), floats({200000, 3})}, [](X x) { return x[0].cross(x[1], 1); });
  sweep("einsum_row_dots", {floats({16384, 64}), floats({16384, 64})},
        [](X x) { return torch::einsum("ij,ij->i", x); });
  sweep("einsum_scores", {floats({4, 128, 8, 64}), floats({4, 128, 8, 64})},
        [](X x) { return torch::einsum("bqhd,bkhd->bhqk", x); });
  const auto linear = [](X x) { return torch::linear(x[0], x[1]); };
  sweep_with_gradients("linear_32_rows", {floats({32, 1024}), floats({1024, 1024})}, linear);
  sweep_with_gradients("linear_to_1", {floats({8192, 128}), floats({1, 128})}, linear);
  sweep("linear_one_row_float16", {floats({1, 2048}, torch::kHalf), floats({2048, 2048}, torch::kHalf)}, linear);
  sweep("linear_one_row_bfloat16", {floats({1, 2048}, torch::kBFloat16), floats({2048, 2048}, torch::kBFloat16)},
        linear);
  sweep("solve", {floats({256, 256}), floats({256, 16})}, [](X x) { return torch::linalg_solve(x[0], x[1]); });
  sweep("det_batch_of_3x3", {floats({20000, 3, 3})}, [](X x) { return x[0].det(); });
  sweep("inv_batch_of_4x4", {floats({4096, 4, 4})}, [](X x) { return (x[0] + (4 * torch::eye(4))).inverse(); });
  sweep("cholesky", {floats({256, 256})}, [](X x) { return torch::linalg_cholesky(x[0] + (256 * torch::eye(256))); });
  sweep("svd", {floats({128, 128})}, [](X x) { return std::get<0>(torch::linalg_svd(x[0])); });
  sweep("rfft_rows", {floats({1024, 400})}, [](X x) { return torch::fft::rfft(x[0]); });
  sweep("rfft2", {floats({8, 256, 256})}, [](X x) { return torch::fft::rfft2(x[0]); });
}

}  // namespace

void add_array_sweep() {
  sweep_rearranging();
  sweep_indexing();
  sweep_sorting();
  sweep_products();
}

}  // namespace bench

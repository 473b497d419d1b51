#include <wick/ops/stacking.h>

#include <wick/ops.h>

#include "src/core/arithmetic.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

std::vector<Tensor> each_of(TensorList tensors, Tensor (*function)(const Tensor&)) {
  std::vector<Tensor> results;
  std::ranges::transform(tensors, std::back_inserter(results), function);
  return results;
}

/// The dimension that `hsplit`, `vsplit` or `dsplit` cuts, in a tensor that must have `least` dimensions.
int64_t split_dim(const Tensor& self, int64_t dim, int64_t least) {
  require_rank("self", self, least);
  return std::min(dim, self.dim() - 1);
}

std::vector<Tensor> split_evenly(const Tensor& self, int64_t sections, int64_t dim) {
  require(sections > 0 && self.size(dim) % sections == 0,
          "{} sections do not divide dimension {} of sizes {}; use tensor_split", sections, dim, self.sizes());
  return tensor_split(self, sections, dim);
}

}  // namespace

WICK_COMPOSITE(atleast_1d, (const Tensor& self) -> Tensor) { return with_a_dim(self); }

WICK_COMPOSITE(atleast_1d, (TensorList tensors) -> std::vector<Tensor>) { return each_of(tensors, atleast_1d); }

WICK_COMPOSITE(atleast_2d, (const Tensor& self) -> Tensor) { return self.dim() < 2 ? with_a_dim(self).unsqueeze(0) : self; }

WICK_COMPOSITE(atleast_2d, (TensorList tensors) -> std::vector<Tensor>) { return each_of(tensors, atleast_2d); }

WICK_COMPOSITE(atleast_3d, (const Tensor& self) -> Tensor) { return self.dim() < 3 ? atleast_2d(self).unsqueeze(-1) : self; }

WICK_COMPOSITE(atleast_3d, (TensorList tensors) -> std::vector<Tensor>) { return each_of(tensors, atleast_3d); }

WICK_COMPOSITE(broadcast_tensors, (TensorList tensors) -> std::vector<Tensor>) {
  Dims sizes;
  for (const Tensor& tensor : tensors) sizes = broadcast_sizes(sizes, tensor.sizes());
  std::vector<Tensor> expanded;
  for (const Tensor& tensor : tensors) expanded.push_back(tensor.expand(sizes));
  return expanded;
}

WICK_COMPOSITE_FORMS(hstack, (OUT), (TensorList tensors)->Tensor) {
  return cat(atleast_1d(tensors), !tensors.empty() && tensors[0].dim() > 1 ? 1 : 0);
}

WICK_COMPOSITE_FORMS(vstack, (OUT), (TensorList tensors)->Tensor) { return cat(atleast_2d(tensors), 0); }

WICK_COMPOSITE_FORMS(dstack, (OUT), (TensorList tensors)->Tensor) { return cat(atleast_3d(tensors), 2); }

WICK_COMPOSITE_FORMS(column_stack, (OUT), (TensorList tensors)->Tensor) {
  return cat(each_of(tensors, [](const Tensor& x) { return x.dim() < 2 ? with_a_dim(x).unsqueeze(1) : x; }), 1);
}

WICK_COMPOSITE_FORMS(block_diag, (OUT), (TensorList tensors)->Tensor) {
  if (tensors.empty()) return empty({1, 0});
  const std::vector<Tensor> blocks = atleast_2d(tensors);
  Dims sizes{0, 0};
  ScalarType dtype = blocks[0].scalar_type();
  for (const Tensor& block : blocks) {
    require_rank("a block", block, 2, 2);
    require(block.device() == blocks[0].device(), "the blocks are on {} and {}; move one with .to()",
            blocks[0].device(), block.device());
    sizes = {checked_add(sizes[0], block.size(0)), checked_add(sizes[1], block.size(1))};
    dtype = promote_types(dtype, block.scalar_type());
  }
  Tensor matrix = blocks[0].new_zeros(sizes, dtype);
  Tensor rest = matrix;
  for (const Tensor& block : blocks) {
    rest.narrow(0, 0, block.size(0)).narrow(1, 0, block.size(1)).copy_(block);
    rest = rest.slice(0, block.size(0)).slice(1, block.size(1));
  }
  return matrix;
}

WICK_COMPOSITE(pad_sequence, (TensorList sequences, bool batch_first, double padding_value,
                              std::string_view padding_side) -> Tensor) {
  require(!sequences.empty(), "the list is empty; pass at least one sequence");
  require(padding_side == "left" || padding_side == "right", R"(padding_side is "{}"; use "left" or "right")",
          padding_side);
  int64_t longest = 0;
  for (const Tensor& sequence : sequences) longest = std::max(longest, sequence.size(0));
  // The sequences and their paddings are joined end to end, so that each gradient is a view of the result's.
  const Tensor padding = sequences[0].new_full({}, padding_value).expand(sizes_with(sequences[0], 0, longest));
  std::vector<Tensor> parts;
  for (const Tensor& sequence : sequences) {
    parts.push_back(sequence.to(padding.scalar_type()));
    parts.insert(parts.end() - (padding_side == "left" ? 1 : 0), padding.slice(0, sequence.size(0)));
  }
  Tensor batch = cat(parts).unflatten(0, {std::ssize(sequences), longest});
  return batch_first ? batch : batch.transpose(0, 1).contiguous();
}

WICK_COMPOSITE_FORMS(tensor_split, (METHOD), (const Tensor& self, int64_t sections, int64_t dim)->std::vector<Tensor>) {
  require(sections > 0, "sections is {}; use 1 or more", sections);
  std::vector<int64_t> sizes(sections, self.size(dim) / sections);
  std::for_each_n(sizes.begin(), self.size(dim) % sections, [](int64_t& size) { ++size; });
  return split_with_sizes(self, sizes, dim);
}

WICK_COMPOSITE_FORMS(tensor_split, (METHOD),
                     (const Tensor& self, IntArrayRef indices, int64_t dim)->std::vector<Tensor>) {
  std::vector<Tensor> pieces;
  int64_t start = 0;
  for (const int64_t end : indices) pieces.push_back(self.slice(dim, std::exchange(start, end), end));
  pieces.push_back(self.slice(dim, start));
  return pieces;
}

WICK_COMPOSITE_FORMS(tensor_split, (METHOD),
                     (const Tensor& self, const Tensor& tensor_indices_or_sections, int64_t dim)->std::vector<Tensor>) {
  require_dtype("the tensor of positions", tensor_indices_or_sections, kLong);
  require_rank("the tensor of positions", tensor_indices_or_sections, 0, 1);
  if (tensor_indices_or_sections.dim() == 0) return tensor_split(self, tensor_indices_or_sections.item<int64_t>(), dim);
  const Tensor indices = tensor_indices_or_sections.cpu().clone(MemoryFormat::Contiguous);
  return tensor_split(self, IntArrayRef(indices.const_data_ptr<int64_t>(), indices.numel()), dim);
}

WICK_COMPOSITE_FORMS(hsplit, (METHOD), (const Tensor& self, int64_t sections)->std::vector<Tensor>) {
  return split_evenly(self, sections, split_dim(self, 1, 1));
}

WICK_COMPOSITE_FORMS(hsplit, (METHOD), (const Tensor& self, IntArrayRef indices)->std::vector<Tensor>) {
  return tensor_split(self, indices, split_dim(self, 1, 1));
}

WICK_COMPOSITE_FORMS(vsplit, (METHOD), (const Tensor& self, int64_t sections)->std::vector<Tensor>) {
  return split_evenly(self, sections, split_dim(self, 0, 2));
}

WICK_COMPOSITE_FORMS(vsplit, (METHOD), (const Tensor& self, IntArrayRef indices)->std::vector<Tensor>) {
  return tensor_split(self, indices, split_dim(self, 0, 2));
}

WICK_COMPOSITE_FORMS(dsplit, (METHOD), (const Tensor& self, int64_t sections)->std::vector<Tensor>) {
  return split_evenly(self, sections, split_dim(self, 2, 3));
}

WICK_COMPOSITE_FORMS(dsplit, (METHOD), (const Tensor& self, IntArrayRef indices)->std::vector<Tensor>) {
  return tensor_split(self, indices, split_dim(self, 2, 3));
}

}  // namespace wick

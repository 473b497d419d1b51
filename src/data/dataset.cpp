#include <wick/data/dataset.h>

#include <wick/ops/copy.h>

#include "src/data/example_at.h"

namespace wick::data::datasets {

TensorDataset::TensorDataset(Tensor examples) : tensor(std::move(examples)) {
  check(tensor.defined() && tensor.dim() > 0, "TensorDataset",
        "the tensor has no dimensions; pass one whose first dimension counts the examples");
}

TensorDataset::TensorDataset(const std::vector<Tensor>& examples)
    : tensor(in_name_of("TensorDataset", [&] { return stack(examples); })) {}

TensorExample TensorDataset::get(size_t index) { return example_at("TensorDataset", tensor, index); }
optional<size_t> TensorDataset::size() const { return tensor.size(0); }

}  // namespace wick::data::datasets

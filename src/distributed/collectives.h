#pragma once

#include <wick/io/archive.h>

#include "src/distributed/process_group.h"

// Collectives on strided tensors, numbers and text. They are built on those of `ProcessGroup`.

namespace wick::distributed {

/// Describes a tensor, such as "float32[2, 3] on cuda".
std::string kind_of(const Tensor& tensor);

void all_reduce_sum(ProcessGroup& group, const std::string& call, std::vector<double>& numbers);
void broadcast_into(ProcessGroup& group, const std::string& call, const Tensor& tensor, int root);
void broadcast_text(ProcessGroup& group, const std::string& call, std::string& text, int root);
/// The vectors may differ in length.
std::vector<Tensor> gather_vectors(ProcessGroup& group, const std::string& call, const Tensor& own);

/// Throws on every rank, naming the first key in which they differ, unless all have the same keys, dtypes, sizes and
/// device types.
void require_same_tensors(ProcessGroup& group, const std::string& call, const StateDict& tensors);

}  // namespace wick::distributed

#include "src/io/contents.h"

#include "src/io/faults.h"
#include "src/io/limits.h"

namespace wick::io {

void add_entry(Contents& contents, std::string key, Entry entry) {
  require_within("number of tensors and values", contents.size() + 1, kMaxEntries);
  if (contents.contains(key)) reject("it has two things called {}; write it again with distinct keys", excerpt(key));
  contents.insert(std::move(key), std::move(entry));
}

Entry with_unknown_dtype(std::string_view dtype) {
  return {{}, fmt::format("has the dtype {}, which Wick lacks; convert it in Python", excerpt(dtype))};
}

const IValue& value_of(const Contents::Item& item) {
  if (!item->problem.empty()) reject("the tensor {} {}", excerpt(item.key()), item->problem);
  return item->value;
}

StateDict tensors_under(const Contents& contents, const std::string& prefix) {
  StateDict tensors;
  for (const Contents::Item& item : contents) {
    if (!item.key().starts_with(prefix) || !value_of(item).isTensor()) continue;
    const Tensor& tensor = item->value.toTensor();
    tensors.insert(item.key().substr(prefix.size()), tensor.requires_grad() ? tensor.detach() : tensor);
  }
  return tensors;
}

}  // namespace wick::io

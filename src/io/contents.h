#pragma once

#include <wick/io/archive.h>

namespace wick::io {

/// The key of a tensor that was saved alone, as in LibTorch.
inline const std::string kLoneKey = "0";

struct Entry {
  /// A tensor or a plain value. Nothing stands for Python's None, and for a level of nesting.
  IValue value;
  /// For a tensor that Wick cannot hold, the reason and the remedy. It is an error only to ask for that tensor.
  std::string problem{};
};

/// What a file of any format holds, under dotted keys.
using Contents = OrderedDict<std::string, Entry>;

/// Throws if the key is taken, or there are too many.
void add_entry(Contents& contents, std::string key, Entry entry);

/// The entry of a tensor whose dtype, as the file spells it, Wick lacks.
Entry with_unknown_dtype(std::string_view dtype);

/// The value of an entry. Throws its problem, if it has one.
const IValue& value_of(const Contents::Item& item);

/// The tensors whose keys start with `prefix`, without it, and without requiring grad.
StateDict tensors_under(const Contents& contents, const std::string& prefix);

}  // namespace wick::io

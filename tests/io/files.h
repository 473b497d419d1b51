#pragma once

#include <wick/wick.h>

#include "tests/support/assertions.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/source_path.h"

// The files that samples/write.py and samples/write.cpp wrote, and what is in them.

namespace wick::test {

using Keys = std::vector<std::string>;

inline std::string sample_file(const std::string& name) { return source_path("tests/io/files/" + name); }

inline Tensor ramp(ScalarType dtype = kFloat) { return make({0, 1, 2, 3, 100, 127}, {2, 3}).to(dtype); }

/// A ramp of each dtype under that dtype's name, a scalar and an empty tensor.
inline StateDict every_dtype() {
  const Keys names{"bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64"};
  StateDict tensors{{"scalar", make({-2.5}, IntArrayRef())}, {"empty", empty({0, 3})}};
  for (size_t i = 0; i < names.size(); ++i) tensors.insert(names[i], ramp(kEveryDtype[i]));
  return tensors;
}

/// Whether they have the same tensors under the same keys, in any order.
inline testing::AssertionResult same_weights(const StateDict& actual, const StateDict& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << testing::PrintToString(actual.keys());
  for (const auto& item : expected) {
    if (!actual.contains(item.key())) return testing::AssertionFailure() << "there is no " << item.key();
    testing::AssertionResult result = matches(actual[item.key()], *item);
    if (!result) return result << " in " << item.key();
  }
  return testing::AssertionSuccess();
}

inline StateDict copy_of(StateDict weights) {
  for (auto& weight : weights) *weight = weight->clone();
  return weights;
}

inline serialize::InputArchive open_archive(const std::string& path) {
  serialize::InputArchive archive;
  archive.load_from(path);
  return archive;
}

/// The tensor, value or nested archive under a key.
template <class T = IValue>
T read(const serialize::InputArchive& archive, const std::string& key) {
  T value;
  archive.read(key, value);
  return value;
}

/// A safetensors file with this header, which may be invalid.
inline std::string with_header(const std::string& header, const std::string& elements = {}) {
  std::string bytes;
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(uint64_t{header.size()} >> shift);
  return bytes + header + elements;
}

}  // namespace wick::test

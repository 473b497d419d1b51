#pragma once

#include <wick/jit.h>

#include "src/io/zip.h"
#include "tests/fuzz/fuzz.h"

#include <sstream>

// The code in a model's zip is deflated, and a mutation would only break that. So these fuzzers take the members as
// plain text: a separator, a name on a line of its own, and the contents. The fuzzer of pickles covers the zip reader.

namespace wick::fuzz {

inline io::Zip members_in(std::string_view bytes) {
  constexpr std::string_view kSeparator = "\n--member ";
  const io::SourcePtr source = io::source_from(std::string(bytes));
  io::Zip zip;
  for (size_t start = bytes.find(kSeparator); start != std::string_view::npos;) {
    const size_t name = start + kSeparator.size();
    start = bytes.find(kSeparator, name);
    const size_t end = std::min(start, bytes.size());
    const size_t line_end = std::min(bytes.find('\n', name), end);
    const size_t first = std::min(line_end + 1, end);
    const std::string key(bytes.substr(name, line_end - name));
    if (!zip.contains(key)) zip.insert(key, io::uncompressed_range(source, first, end - first));
  }
  return zip;
}

/// Reads a model, and does all with it that runs none of its methods, whose loops and sizes have no bounds.
template <class Read>
int try_loading(const uint8_t* data, size_t size, const Read& read) {
  try {
    const jit::Module module = read(members_in({reinterpret_cast<const char*>(data), size}));
    for (const IValue& value : module.attributes()) {
      if (value.isTensor()) insist_sound(value.toTensor());
    }
    for (const jit::Method& method : module.get_methods()) str(method.getSchema());
    std::ostringstream stream;
    module.clone(/*inplace=*/true).save(stream);
  } catch (const Error& error) {
    if (error.msg().empty()) std::abort();
  }
  return 0;
}

}  // namespace wick::fuzz

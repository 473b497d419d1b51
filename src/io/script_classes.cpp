#include "src/io/script_classes.h"

#include "src/io/cursor.h"
#include "src/io/limits.h"

#include <algorithm>

namespace wick::io {
namespace {

/// From a line such as `__parameters__ = ["weight", "bias", ]`.
void add_quoted(std::string_view line, Names& names) {
  Cursor cursor(line, "its code");
  for (auto pairs = std::ranges::count(line, '"') / 2; pairs > 0; --pairs) {
    cursor.until('"');
    names.emplace(cursor.until('"'));
  }
}

}  // namespace

const Names* ScriptClasses::state_of(std::string_view module, std::string_view name) {
  // LibTorch's archives have this name, and all their attributes are data that was written to be read.
  if (name == "Module") return nullptr;
  std::string path(module);
  std::ranges::replace(path, '.', '/');
  const ByteRangePtr* member = zip_.find(fmt::format("{}code/{}.py", folder_, path));
  if (member == nullptr) return nullptr;

  const auto [parsed, is_new] = by_member_.try_emplace(member->get());
  Classes& classes = parsed->second;
  if (is_new) {
    require_within("code's size in bytes", code_bytes_ += (*member)->size, kMaxHeaderBytes);
    const std::string code = (*member)->bytes() + '\n';
    constexpr std::string_view kClass = "class ";
    std::string_view current;
    Names state;
    for (Cursor lines(code, "its code"); !lines.rest().empty();) {
      const std::string_view line = lines.until('\n');
      if (line.starts_with(kClass)) {
        current = line.substr(kClass.size(), line.find('(') - kClass.size());
        state.clear();
      } else if (line.starts_with("  __parameters__ = ")) {
        add_quoted(line, state);
      } else if (line.starts_with("  __buffers__ = ")) {
        // Early versions lack this line, and their buffers cannot be told from other attributes.
        add_quoted(line, state);
        classes.emplace(std::exchange(current, {}), std::exchange(state, {}));
      }
    }
  }
  const auto found = classes.find(name);
  return found == classes.end() ? nullptr : &found->second;
}

}  // namespace wick::io

#pragma once

#include <string>
#include <vector>

// Formatting of tables and quantities, for reports and progress lines.

namespace wick::io {

using TableRow = std::vector<std::string>;

/// A table whose first row is the header. The first `left` columns are aligned left, and the others right.
std::string text_table(std::vector<TableRow> rows, size_t left);

/// Valid UTF-8 on one line: each control character and each stray byte becomes U+FFFD.
std::string one_line(std::string_view text);

/// Such as "1.25 ms" and "36.0 MB".
std::string describe_seconds(double seconds);
std::string describe_bytes(size_t bytes);

/// Replaces a file as a whole. Errors are attributed to `op`.
void save_text(std::string_view op, const std::string& path, std::string_view text);

}  // namespace wick::io

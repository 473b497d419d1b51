#include "src/io/text.h"

#include "src/io/errors.h"
#include "src/io/json.h"
#include "src/io/replace_file.h"

#include <algorithm>
#include <array>

namespace wick::io {
namespace {

size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

/// Formats `amount` with three digits in a suitable unit. It is given in `units[0]`, and each next unit is 1000 times
/// larger.
std::string in_units(double amount, const std::array<const char*, 4>& units) {
  size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) amount /= 1000;
  const int decimals = unit == 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", amount, decimals, units[unit]);
}

}  // namespace

std::string text_table(std::vector<TableRow> rows, size_t left) {
  std::vector<size_t> widths(rows[0].size());
  for (TableRow& row : rows) {
    row.resize(widths.size());
    std::ranges::transform(row, row.begin(), one_line);
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], count_characters(row[i]));
  }
  TableRow rule;
  for (const size_t width : widths) rule.emplace_back(width, '-');
  rows.insert(rows.begin() + 1, rule);

  std::string text;
  for (const TableRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - count_characters(row[i]), ' ');
      text += (i < left ? row[i] + padding : padding + row[i]) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string one_line(std::string_view text) {
  std::string line;
  for (const char byte : json::valid_utf8(text)) {
    const bool is_control = static_cast<unsigned char>(byte) < ' ' || byte == '\x7F';
    line += is_control ? std::string_view("\uFFFD") : std::string_view(&byte, 1);
  }
  return line;
}

std::string describe_seconds(double seconds) { return in_units(seconds * 1e9, {"ns", "us", "ms", "s"}); }
std::string describe_bytes(size_t bytes) { return in_units(static_cast<double>(bytes), {"B", "kB", "MB", "GB"}); }

void save_text(std::string_view op, const std::string& path, std::string_view text) {
  in_name_of(op, [&] {
    with_error_context("write", path, [&] { replace_file(path, [text](const Sink& sink) { sink(text); }); });
  });
}

}  // namespace wick::io

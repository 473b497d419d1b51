#pragma once

#include <string>
#include <vector>

namespace utf8 {

/// The characters of UTF-8 text. For any other, the error names the cause and calls the text `source`.
std::u32string decode(std::string_view text, const std::string& source);

/// The lines of a UTF-8 file, without their endings, which may be LF, CRLF or CR, and without byte-order marks.
std::vector<std::string> read_lines(const std::string& path);

/// Those lines, with LF between them.
std::string read_text(const std::string& path);

/// Removes the whole characters from the start of `bytes` and returns them. An unfinished one at the end stays. Bytes
/// that can be no part of a character become U+FFFD.
std::string take_characters(std::string& bytes);

}  // namespace utf8

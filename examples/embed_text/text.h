#pragma once

#include <string>
#include <vector>

namespace embed_text {

/// The characters of UTF-8 text. For any other, the error names the cause and calls the text `source`.
std::u32string decode(std::string_view text, const std::string& source);

/// The lines of a UTF-8 file, without their endings, which may be LF, CRLF or CR, and without byte-order marks.
std::vector<std::string> read_lines(const std::string& path);

}  // namespace embed_text

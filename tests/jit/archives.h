#pragma once

#include "tests/jit/samples.h"

#include <zlib.h>

#include <cstring>
#include <map>
#include <sstream>

// Model files that a test writes or edits member by member.

namespace wick::test {

/// The members of a zip, by their names within its folder.
using Members = std::map<std::string, std::string>;

template <class T>
T number_at(const std::string& bytes, size_t offset) {
  T number{};
  std::memcpy(&number, &bytes.at(offset), sizeof(T));
  return number;
}

/// Those of a sample, all of which are deflated.
inline Members members_of(const std::string& sample) {
  std::string zip = bytes_in(sample_path(sample));
  Members members;
  for (size_t start = 0; zip.compare(start, 4, "PK\3\4") == 0;) {
    const std::string name = zip.substr(start + 30, number_at<uint16_t>(zip, start + 26));
    std::string& contents = members[name.substr(name.find('/') + 1)];
    contents.resize(number_at<uint32_t>(zip, start + 22));
    const size_t first = start + 30 + name.size() + number_at<uint16_t>(zip, start + 28);
    z_stream stream{};
    stream.next_in = reinterpret_cast<Bytef*>(&zip[first]);
    stream.avail_in = number_at<uint32_t>(zip, start + 18);
    stream.next_out = reinterpret_cast<Bytef*>(contents.data());
    stream.avail_out = contents.size();
    start = first + stream.avail_in;
    inflateInit2(&stream, -MAX_WBITS);
    inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
  }
  return members;
}

/// A zip without compression or checksums.
inline std::string zip_of(const Members& members) {
  const auto field = [](size_t number, size_t width) {
    return std::string(reinterpret_cast<const char*>(&number), width);
  };
  std::string zip;
  std::string directory;
  for (const auto& [member, contents] : members) {
    const std::string name = "model/" + member;
    const std::string common =
        std::string(14, '\0') + field(contents.size(), 4) + field(contents.size(), 4) + field(name.size(), 4);
    directory += str("PK\1\2", field(0, 2), common, std::string(10, '\0'), field(zip.size(), 4), name);
    zip += str("PK\3\4", common, name, contents);
  }
  return zip + directory + "PK\5\6" + field(0, 8) + field(directory.size(), 4) + field(zip.size(), 6);
}

inline jit::Module load_bytes(const std::string& bytes, optional<Device> device = nullopt) {
  std::istringstream stream(bytes);
  return jit::load(stream, device);
}

/// A module without attributes. `body` is that of `forward(self, x)`, with an indent of four.
inline Members script_of(const std::string& body, int version = 10) {
  return {{"code/__torch__.py", "class M(Module):\n  def forward(self: __torch__.M, x: Any) -> Any:\n" + body + '\n'},
          {"data.pkl", "\x80\2c__torch__\nM\n)\x81}b."},
          {"constants.pkl", "\x80\2)."},
          {"version", std::to_string(version)}};
}

inline IValue run_script(const std::string& body, const IValue& input = {}, int version = 10) {
  return load_bytes(zip_of(script_of(body, version))).get_method("forward")(jit::Stack(1, input));
}

/// A sample in which every `old` of one member has become `replacement`.
inline std::string edited(const std::string& sample, const std::string& member, const std::string& old,
                          const std::string& replacement) {
  Members members = members_of(sample);
  std::string& text = members.at(member);
  EXPECT_NE(text.find(old), std::string::npos) << old;
  for (size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + replacement.size()))
    text.replace(at, old.size(), replacement);
  return zip_of(members);
}

}  // namespace wick::test

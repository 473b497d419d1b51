#include "src/io/formats.h"

#include "src/io/npy.h"
#include "src/io/pickle/unpickler.h"
#include "src/io/safetensors.h"
#include "src/io/torch_file.h"

namespace wick::io {
namespace {

using namespace std::string_view_literals;

/// A kind of file that is often passed by mistake, with the magic bytes that identify it.
struct UnsupportedFormat {
  size_t offset;
  std::string_view mark;
  const char* explanation;
};

constexpr auto kUnsupportedFormats = std::to_array<UnsupportedFormat>({
    {0, "version https://git-lfs", "it is a Git LFS pointer, not the file that it points to; run `git lfs pull`"},
    {0, "\x1f\x8b", "it is gzipped; unpack it first"},
    {0, "GGUF", "it is in the GGUF format; use the model's safetensors file"},
    {0, "\x89HDF", "it is in the HDF5 format; convert it to safetensors in Python"},
    {0, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv,
     "it starts with zeros, as a file does whose writing was interrupted; fetch or write it again"},
    {257, "ustar",
     "it is a tar archive, such as PyTorch wrote before version 0.2; unpack it, or load it in Python and save it "
     "again"},
});

bool has_at(std::string_view bytes, size_t offset, std::string_view mark) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(mark);
}

/// The first character of a text, after any byte-order mark and white space.
char first_character(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const size_t start =
      bytes.find_first_not_of(" \t\r\n", bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  return start == std::string_view::npos ? ' ' : bytes[start];
}

Contents read_zipped(const SourcePtr& source) {
  const Zip zip = read_zip(source);
  if (const optional<std::string> folder = find_checkpoint(zip)) return read_torch_zip(zip, *folder);
  for (const auto& member : zip) {
    const std::string_view name = std::string_view(member.key()).substr(member.key().find('/') + 1);
    require(name != "archive_format" && name != "serialized_exported_program.json" && name != ".data/extern_modules",
            "it is a program from torch.export or torch.package; run the former with jit::load, or load either in "
            "Python and save its state dict");
  }
  return read_npz(zip);
}

}  // namespace

Format format_of(const Source& source) {
  constexpr size_t kExamined = 1024;
  const std::string first_bytes = source.bytes(0, kExamined);
  const std::string_view bytes = first_bytes;
  require(!bytes.empty(), "it is empty; fetch or write it again");
  constexpr size_t kLengthSize = 8;
  if (bytes.size() <= kLengthSize) reject_as_truncated("its first bytes");
  // The low bytes of a safetensors header's length can look like any other format's magic bytes.
  if (has_at(bytes, 4, "\0\0\0\0"sv) && first_character(bytes.substr(kLengthSize)) == '{') return Format::Safetensors;
  if (bytes.starts_with(kNpyMagic)) return Format::Npy;
  if (bytes.starts_with("PK")) return Format::Zip;
  if (bytes[0] == pickle::kFirstByte && bytes[1] != '\0' && bytes[2] != '\0') return Format::TorchStream;
  if (bytes.starts_with(kDecimalMagicNumber)) return Format::TorchStream;

  for (const UnsupportedFormat& format : kUnsupportedFormats)
    require(!has_at(bytes, format.offset, format.mark), "{}", format.explanation);
  constexpr size_t kShown = 40;
  const std::string_view start = bytes.substr(0, kShown);
  if (start.find('\0') == std::string_view::npos) {
    require(first_character(bytes) != '<',
            "it is an HTML or XML page, such as a server sends for an error; check the address and download it again");
    if (first_character(bytes) == '{') return Format::ShardIndex;
  }
  // This is a safetensors file with an absurd header length, for which that reader gives a better error.
  if (bytes[kLengthSize] == '{') return Format::Safetensors;
  reject("it starts with {}, unlike a safetensors, PyTorch or NumPy file; check that it is the right file",
         excerpt(start));
}

Contents read_contents(const SourcePtr& source) {
  switch (format_of(*source)) {
    case Format::Safetensors:
      return read_safetensors(source);
    case Format::Zip:
      return read_zipped(source);
    case Format::TorchStream:
      return read_torch_stream(source);
    case Format::Npy:
      return read_npy(source);
    case Format::ShardIndex:
      break;
  }
  reject("it is JSON, which holds no weights; load the index of a sharded checkpoint by its own path");
}

}  // namespace wick::io

#pragma once

#include <wick/core/ordered_dict.h>

#include <span>

// Zip files in memory, with members that are stored or deflated. Debian 12's minizip would serve, but that it misreads
// the 64-bit sizes and offsets of any checkpoint over 4 GB.

namespace wick::io {

struct ZipMember {
  std::string_view packed;
  uint64_t size;
  /// 0 if the writer left it out, as PyTorch's may.
  uint32_t checksum;
  bool is_deflated;

  /// Fills `size` bytes. Throws if they are damaged.
  void unpack_to(std::span<char> destination) const;
  std::string unpacked() const;
};

using Zip = OrderedDict<std::string, ZipMember>;

/// The members, whose sizes are within the limits and possible for what is packed.
Zip read_zip(std::string_view bytes);

}  // namespace wick::io

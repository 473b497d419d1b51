#pragma once

#include "src/io/elements.h"
#include "src/io/zip.h"

// The records of a file of torch.save, for a front end that pickles and unpickles by itself.

namespace wick::io {

class WICK_API RecordReader {
 public:
  enum class Kind : int8_t { Zip, Stream, OtherWeights };

  /// Each throws if it is no file of weights, and says what it seems to be.
  RecordReader(const std::string& path, bool is_mapped);
  RecordReader(uint64_t size, Source::Read read);

  Kind kind() const { return kind_; }

  /// A zip's records are named from its top folder, as in "data.pkl".
  bool contains(const std::string& name) const;
  /// The first `count` elements of a record, or all of it.
  Tensor record(const std::string& name, ScalarType dtype, optional<int64_t> count) const;
  /// Elements that lie in the older format's stream.
  Tensor elements(uint64_t offset, ScalarType dtype, int64_t count) const;

 private:
  void open(FunctionRef<SourcePtr()> open_source);

  std::string subject_;
  SourcePtr source_;
  Kind kind_ = Kind::OtherWeights;
  Zip zip_;
  std::string folder_;
};

/// The name and the elements of each record.
using Records = std::vector<std::pair<std::string, Tensor>>;

/// Writes a zip, or else only the elements, one record after another.
WICK_API void write_records(const Records& records, bool as_zip, const Sink& sink);
/// See `replace_file` for what becomes of an old file.
WICK_API void write_records(const Records& records, bool as_zip, const std::string& path);

}  // namespace wick::io

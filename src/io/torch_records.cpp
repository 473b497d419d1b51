#include "src/io/torch_records.h"

#include "src/io/errors.h"
#include "src/io/formats.h"
#include "src/io/replace_file.h"
#include "src/io/stored_tensor.h"
#include "src/io/torch_file.h"
#include "src/io/zip_writer.h"

namespace wick::io {

RecordReader::RecordReader(const std::string& path, bool is_mapped) : subject_(path) {
  open([&] { return is_mapped ? map_file(path) : open_file(path); });
}

RecordReader::RecordReader(uint64_t size, Source::Read read) : subject_("the file") {
  open([&] { return std::make_shared<const Source>(size, std::move(read)); });
}

void RecordReader::open(FunctionRef<SourcePtr()> open_source) {
  with_error_context("read", subject_, [&] {
    source_ = open_source();
    const Format format = format_of(*source_);
    if (format == Format::TorchStream) kind_ = Kind::Stream;
    if (format != Format::Zip) return;
    zip_ = read_zip(source_);
    if (optional<std::string> folder = find_checkpoint(zip_)) {
      kind_ = Kind::Zip;
      folder_ = std::move(*folder);
    }
  });
}

bool RecordReader::contains(const std::string& name) const { return zip_.contains(folder_ + name); }

Tensor RecordReader::record(const std::string& name, ScalarType dtype, optional<int64_t> count) const {
  return with_error_context("read", subject_, [&] {
    const ByteRangePtr* member = zip_.find(folder_ + name);
    if (member == nullptr) reject_as_damaged("the record {} is missing", excerpt(name));
    const auto all = static_cast<int64_t>((*member)->size / elementSize(dtype));
    return dense_tensor(*member, 0, element_type(dtype), byte_order_of(zip_, folder_), count.value_or(all))
        .read_storage();
  });
}

Tensor RecordReader::elements(uint64_t offset, ScalarType dtype, int64_t count) const {
  return with_error_context("read", subject_, [&] {
    if (offset > source_->size()) reject_as_truncated("its tensors");
    const ByteRangePtr rest = uncompressed_range(source_, offset, source_->size() - offset);
    return dense_tensor(rest, 0, element_type(dtype), std::endian::little, count).read_storage();
  });
}

void write_records(const Records& records, bool as_zip, const Sink& sink) {
  if (!as_zip) {
    for (const auto& record : records) write_elements(record.second, sink);
    return;
  }
  ZipWriter zip(sink, "archive/");
  for (const auto& [name, elements] : records) zip.add_elements(name, elements);
  zip.finish();
}

void write_records(const Records& records, bool as_zip, const std::string& path) {
  with_error_context("write", path,
                     [&] { replace_file(path, [&](const Sink& sink) { write_records(records, as_zip, sink); }); });
}

}  // namespace wick::io

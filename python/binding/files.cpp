#include <wick/io.h>

#include "python/binding/callbacks.h"
#include "src/core/check.h"
#include "src/io/torch_records.h"

#include <nanobind/stl/pair.h>

#include <algorithm>

namespace wick::python {
namespace {

using io::RecordReader;

/// A file object gets and gives copies, since it could keep a view of a tensor's memory. This bounds their size.
constexpr size_t kPiece = size_t{1} << 20;

std::string path_of(const nb::bytes& path) {
  std::string text(path.c_str(), path.size());
  require_as(Error::Kind::Value, text.find('\0') == std::string::npos, "the path has a null byte; remove it");
  return text;
}

/// Each function of the reader that reads is called without the GIL.
io::Source::Read reader_calling(nb::callable read) {
  return [shared = share(std::move(read))](uint64_t offset, std::span<char> destination) {
    with_gil([&] {
      for (size_t done = 0; done < destination.size();) {
        const size_t wanted = std::min(kPiece, destination.size() - done);
        const auto piece = nb::cast<nb::bytes>(call_back(shared.get(), offset + done, wanted));
        require(piece.size() > 0 && piece.size() <= wanted, "it gave {} bytes for a read of {}; check that it is whole",
                piece.size(), wanted);
        std::copy_n(piece.c_str(), piece.size(), &destination[done]);
        done += piece.size();
      }
    });
  };
}

void write_to_path(const io::Records& records, bool as_zip, const nb::bytes& path) {
  const std::string name = path_of(path);
  const WithoutGil released;
  in_name_of("save", [&] { io::write_records(records, as_zip, name); });
}

void write_by_calls(const io::Records& records, bool as_zip, const nb::callable& write) {
  const WithoutGil released;
  io::write_records(records, as_zip, [&write](std::string_view bytes) {
    with_gil([&] {
      for (size_t done = 0; done < bytes.size(); done += kPiece) {
        call_back(write, nb::bytes(&bytes[done], std::min(kPiece, bytes.size() - done)));
      }
    });
  });
}

io::Records read_weights(const nb::bytes& path, bool is_mapped) {
  const std::string name = path_of(path);
  const WithoutGil released;
  return in_name_of("load", [&] { return is_mapped ? io::map(name) : io::load(name); }).pairs();
}

void bind_reader(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<RecordReader>(module, "RecordReader", "Reads the records of a file that `save` wrote.")
      .def(
          "__init__",
          [](RecordReader* self, const nb::bytes& path, bool is_mapped) {
            const std::string name = path_of(path);
            const WithoutGil released;
            in_name_of("load", [&] { new (self) RecordReader(name, is_mapped); });
          },
          "path"_a, "is_mapped"_a, "Opens or maps a file.")
      .def(
          "__init__",
          [](RecordReader* self, uint64_t size, nb::callable read) {
            in_name_of("load", [&] { new (self) RecordReader(size, reader_calling(std::move(read))); });
          },
          "size"_a, "read"_a, "Gets its bytes from `read(offset, count)`.")
      .def_prop_ro(
          "is_zip", [](const RecordReader& self) { return self.kind() == RecordReader::Kind::Zip; },
          "Whether it has PyTorch's present format.")
      .def_prop_ro(
          "is_stream", [](const RecordReader& self) { return self.kind() == RecordReader::Kind::Stream; },
          "Whether it starts with a pickle, as PyTorch's older format does.")
      .def("__contains__", &RecordReader::contains, "name"_a, "Whether the zip has this record.")
      .def(
          "record",
          [](const RecordReader& self, const std::string& name, ScalarType dtype, optional<int64_t> count) {
            return in_name_of("load", [&] { return self.record(name, dtype, count); });
          },
          "name"_a, "dtype"_a, "count"_a = nb::none(), nb::call_guard<WithoutGil>(),
          "The first `count` elements of a record of the zip, or all of them.")
      .def(
          "elements",
          [](const RecordReader& self, uint64_t offset, ScalarType dtype, int64_t count) {
            return in_name_of("load", [&] { return self.elements(offset, dtype, count); });
          },
          "offset"_a, "dtype"_a, "count"_a, nb::call_guard<WithoutGil>(), "The elements at a position in the file.");
}

}  // namespace

void bind_files(nb::module_& module) {
  using namespace nb::literals;
  bind_reader(module);
  module.def("write_records", write_to_path, "records"_a, "as_zip"_a, "path"_a,
             "Replaces a file with a zip of named tensors' elements, or with those elements alone.");
  module.def("write_records", write_by_calls, "records"_a, "as_zip"_a, "write"_a,
             "Gives the same bytes to `write`, piece by piece.");
  module.def("read_weights", read_weights, "path"_a, "is_mapped"_a,
             "The named tensors of a safetensors file, or of another that holds no pickle.");
}

}  // namespace wick::python

// Tells the formats of saved models apart, and writes one back.

#include "src/io/errors.h"
#include "src/io/formats.h"
#include "src/io/replace_file.h"
#include "src/io/torch_file.h"
#include "src/jit/exported/exported_file.h"
#include "src/jit/object.h"
#include "src/jit/script/script_file.h"

#include <algorithm>

namespace wick::jit {
namespace {

constexpr const char* kExportInstead =
    "in Python, save it with torch.export.save(torch.export.export(model, inputs), path)";

[[noreturn]] void reject_format(std::string_view what) { reject("it is {}; {}", what, kExportInstead); }

[[noreturn]] void reject_weights() {
  reject("it holds weights and no code, as a state dict or a pickled model does; read those with io::load, or {}",
         kExportInstead);
}

/// ONNX is a protocol buffer whose first field is a small version, and whose next is one of those up to the graph.
bool is_onnx(std::string_view start) {
  return start.size() > 2 && start[0] == '\x08' && start[1] > 0 && start[1] < ' ' &&
         std::string_view("\x12\x1a\x22\x28\x32\x3a\x42").find(start[2]) != std::string_view::npos;
}

void require_zip(const io::Source& source) {
  constexpr size_t kFlatbufferMark = 4;
  const std::string start = source.bytes(0, 2 * kFlatbufferMark);
  const std::string mark = source.bytes(kFlatbufferMark, 4);
  if (mark == "PTMF") reject_format("a model for PyTorch Mobile");
  if (mark == "ET12") reject_format("an ExecuTorch program for mobile devices");
  if (start.starts_with("\177ELF")) reject_format("a native library, such as AOTInductor compiles");
  if (is_onnx(start) && source.bytes(start.size(), 1) != "{") reject_format("an ONNX model");
  if (io::format_of(source) != io::Format::Zip) reject_weights();
}

[[noreturn]] void reject_other_zip(const io::Zip& zip) {
  const auto has_member_with = [&zip](std::string_view part) {
    return std::ranges::any_of(zip,
                               [part](const auto& member) { return member.key().find(part) != std::string::npos; });
  };
  if (has_member_with("data/aotinductor/")) reject_format("an AOTInductor package, which holds machine code");
  if (has_member_with(".data/extern_modules")) reject_format("a torch.package, which needs Python");
  if (has_member_with("/model.json")) reject_format("TorchScript from before PyTorch 1.3");
  if (io::find_checkpoint(zip) || has_member_with(".npy")) reject_weights();
  reject("it is a zip of {}, and no model; if one is among them, unpack it first", io::sample_of(zip.keys()));
}

Module read_model(const io::SourcePtr& source, optional<Device> device, ExtraFilesMap& extra_files) {
  require_zip(*source);
  const io::Zip zip = io::read_zip(source);
  optional<std::string> folder = find_exported_program(zip);
  const bool is_exported = folder.has_value();
  if (!is_exported) {
    folder = io::find_checkpoint(zip);
    if (!folder || !zip.contains(*folder + "constants.pkl")) reject_other_zip(zip);
    if (zip.contains(*folder + "bytecode.pkl")) reject_format("a model for PyTorch Mobile's lite interpreter");
  }
  const Module module = is_exported ? read_exported(zip, *folder, device) : read_script(zip, *folder, device);
  const std::string extras = *folder + module._ivalue()->type().program->folders.second;
  for (auto& [name, contents] : extra_files) {
    if (const io::ByteRangePtr* member = zip.find(extras + name)) contents = (*member)->bytes();
  }
  return module;
}

void write_model(const Module& module, const ExtraFilesMap& extra_files, const io::Sink& sink) {
  const Program& program = *module._ivalue()->type().program;
  io::ZipWriter zip(sink, program.folders.first);
  program.write(module, zip);
  for (const auto& [name, contents] : program.kept_members) zip.add(name, contents);
  for (const auto& [name, contents] : extra_files) zip.add(program.folders.second + name, contents);
  zip.add("byteorder", "little");
  zip.finish();
}

}  // namespace

Module load(const std::string& path, optional<Device> device, ExtraFilesMap& extra_files) {
  return in_name_of("jit::load", [&] {
    return io::with_error_context("read", path, [&] { return read_model(io::open_file(path), device, extra_files); });
  });
}

Module load(std::istream& stream, optional<Device> device, ExtraFilesMap& extra_files) {
  return in_name_of("jit::load", [&] {
    return io::with_error_context("read", "the stream",
                                  [&] { return read_model(io::BorrowedSource(stream).source(), device, extra_files); });
  });
}

Module load(const std::string& path, optional<Device> device) {
  ExtraFilesMap none;
  return load(path, device, none);
}

Module load(std::istream& stream, optional<Device> device) {
  ExtraFilesMap none;
  return load(stream, device, none);
}

void Module::save(const std::string& path, const ExtraFilesMap& extra_files) const {
  in_name_of("save", [&] {
    io::with_error_context("write", path, [&] {
      io::replace_file(path, [&](const io::Sink& sink) { write_model(*this, extra_files, sink); });
    });
  });
}

void Module::save(std::ostream& stream, const ExtraFilesMap& extra_files) const {
  in_name_of("save", [&] {
    io::with_error_context("write", "the stream", [&] {
      io::write_to_stream(stream, [&](const io::Sink& sink) { write_model(*this, extra_files, sink); });
    });
  });
}

}  // namespace wick::jit

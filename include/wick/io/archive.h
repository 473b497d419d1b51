#pragma once

#include <wick/core/function_ref.h>
#include <wick/core/ivalue.h>
#include <wick/core/ordered_dict.h>

#include <variant>

namespace wick {

/// Tensors under dotted names, as `Module::state_dict` lists them.
using StateDict = OrderedDict<std::string, Tensor>;

namespace nn {
class Module;
}

namespace io {
class ArchiveFile;
}

namespace detail {

class ArchiveReader;

/// This is a template only so that a program that uses no field does not spend time on compiling the variant.
template <class... Members>
struct FieldOf {
  const char* name;
  std::variant<Members*...> place;
};

}  // namespace detail

namespace serialize {

/// A member that is saved and loaded under a name. An undefined tensor is left out, and loads as undefined.
using Field = detail::FieldOf<bool, int, unsigned, int64_t, size_t, double, std::string, Tensor, std::vector<double>,
                              std::tuple<double, double>>;
using Fields = std::vector<Field>;

/// Collects tensors, plain values and nested archives for one safetensors file. It does not copy the tensors.
class WICK_API OutputArchive {
 public:
  /// These throw if the key is taken. `is_buffer` has no effect.
  void write(const std::string& key, const Tensor& tensor, bool is_buffer = false);
  /// `value` may be a tensor, a number, a string, or a list of numbers or of tensors.
  void write(const std::string& key, const IValue& value);
  /// Writes each key of `nested` with the prefix "`key`.".
  void write(const std::string& key, const OutputArchive& nested);
  void write(const Fields& fields);
  /// Removes the tensor or the plain value under a key, which may be dotted, if there is one.
  void erase(const std::string& key);

  /// Replaces the file as `io::save` does.
  void save_to(const std::string& path) const;
  void save_to(std::ostream& stream) const;
  /// `writer` returns the number of bytes that it took, which must be all that it was given.
  void save_to(const std::function<size_t(const void*, size_t)>& writer) const;

 private:
  OrderedDict<std::string, IValue> values_;
};

/// The contents of any file that `io::load` reads, with its plain values. A key may be dotted. `load_from` keeps a copy
/// of the bytes, so the archive does not depend on what becomes of the file.
class WICK_API InputArchive {
 public:
  /// Tensors that are read later go to `device`, if given. A stream is read to its end, and then rewound if it can be.
  void load_from(const std::string& path, optional<Device> device = nullopt);
  void load_from(std::istream& stream, optional<Device> device = nullopt);
  void load_from(const char* data, size_t size, optional<Device> device = nullopt);

  /// Gives `tensor` a copy of what was saved, with its sizes and dtype. A defined one keeps its identity and its
  /// device.
  void read(const std::string& key, Tensor& tensor, bool is_buffer = false) const;
  void read(const std::string& key, IValue& value) const;
  void read(const std::string& key, InputArchive& nested) const;
  /// Sets all the fields and calls `validate`. If anything throws, the fields get their old values back.
  void read(const Fields& fields, FunctionRef<void()> validate) const;
  void read(const Fields& fields) const;

  /// These return false where `read` would find nothing.
  bool try_read(const std::string& key, Tensor& tensor, bool is_buffer = false) const;
  bool try_read(const std::string& key, IValue& value) const;
  bool try_read(const std::string& key, InputArchive& nested) const;

  /// After this, a module that loads from this archive keeps those of its tensors that the archive lacks.
  void allow_missing_tensors() { allows_missing_ = true; }

  /// The keys that were written to this archive itself.
  std::vector<std::string> keys() const;
  /// Every tensor, nested ones too, as `io::load` gives them.
  StateDict tensors() const;
  /// The keys of those tensors. No elements are read.
  std::vector<std::string> tensor_keys() const;
  /// The name that error messages use for this archive: the file's name and, if it is nested, its key.
  std::string name() const;

 private:
  friend class nn::Module;
  friend class detail::ArchiveReader;

  void start(std::shared_ptr<io::ArchiveFile> file, optional<Device> device);
  [[noreturn]] void throw_missing(const std::string& key, const char* kind) const;

  std::shared_ptr<io::ArchiveFile> file_;
  std::string prefix_;
  optional<Device> device_;
  /// Set during `Module::load`: whether the file has a matching tensor for every tensor of the outermost module's tree.
  optional<bool> tree_fits_;
  bool allows_missing_ = false;
};

}  // namespace serialize

/// Opens an archive for `wick::load` and passes it to `use`. Unlike `load_from`, it makes no copy of the source.
class WICK_API detail::ArchiveReader {
 public:
  using Use = FunctionRef<void(serialize::InputArchive&)>;

  static void with(Use use, const std::string& path, optional<Device> device = nullopt);
  static void with(Use use, std::istream& stream, optional<Device> device = nullopt);
  static void with(Use use, const char* data, size_t size, optional<Device> device = nullopt);

 private:
  static void with(Use use, const std::shared_ptr<io::ArchiveFile>& file, optional<Device> device);
};

}  // namespace wick

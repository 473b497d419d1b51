#pragma once

#include <wick/core/ivalue.h>

#include "src/io/zip_writer.h"

#include <map>

namespace wick::io::pickle {

/// A tensor's whole storage, as a vector.
Tensor whole_storage(const Tensor& tensor);

/// Writes what `torch.load` and `torch.jit.load` read: a pickle of protocol 2 that names storages, and their elements.
class Pickler {
 public:
  /// Adds the items of a container, or the arguments of a call.
  using Items = FunctionRef<void()>;

  /// Whether tensors load on the devices that they are on now, or on the CPU.
  enum class Devices : bool { Cpu, Kept };
  explicit Pickler(Devices devices) : devices_(devices) {}

  /// Adds None, a number, a string, a tensor, or a list, a tuple or a dict of those.
  void add(const IValue& value);
  void add_tuple(Items items) { add_container("(", items, "t"); }
  void add_list(Items items) { add_container("](", items, "e"); }
  /// The items are keys and values in turn.
  void add_dict(Items items) { add_container("}(", items, "u"); }
  /// `function` and `type` have their modules, as in "torch.device".
  void add_call(std::string_view function, Items arguments);
  void add_object(std::string_view type, Items state);
  void add_enum_member(std::string_view type, const IValue& value);
  /// Calls `add` for the first use of `identity`, and refers to what it added for later ones.
  void add_shared(const void* identity, Items add);

  /// Writes NAME.pkl, and the storages in the folder NAME.
  void write(ZipWriter& zip, std::string_view name) const;

 private:
  void add_container(std::string_view before, Items items, std::string_view after);
  void add_global(std::string_view name);
  void add_tensor(const Tensor& tensor);

  Devices devices_;
  std::string bytes_ = "\x80\x02";
  uint64_t depth_ = 0;
  std::map<const void*, uint32_t> memo_;
  /// These are kept so that no later tensor has the address of one.
  std::vector<Tensor> tensors_;
  /// The position of a storage is its key.
  std::vector<Tensor> storages_;
  std::map<std::pair<const void*, ScalarType>, size_t> keys_;
};

/// Writes the zip of `torch.save`.
void write_torch_zip(const Pickler& pickler, const Sink& sink);

}  // namespace wick::io::pickle

#pragma once

#include "src/io/zip.h"
#include "src/jit/code.h"

namespace wick::jit {

/// One of an exported program's two sets of tensors: its state dict, or its constants.
class WeightSet {
 public:
  /// `stem` is such as "data/weights/model". The tensors are raw files that STEM_weights_config.json or its like lists,
  /// or in older archives are all in STEM.pt, as `torch.save` writes it.
  WeightSet(const io::Zip& zip, const std::string& folder, const std::string& stem, std::string_view kind,
            optional<Device> device);

  /// By their dotted names. Tied ones are one tensor.
  OrderedDict<std::string, Tensor> take_tensors() { return std::move(tensors_); }

  /// Writes the tensors of the same names, as they now are in `root`.
  void write(const Module& root, io::ZipWriter& zip) const;

 private:
  void read_listed(const io::Zip& zip, const std::string& folder, optional<Device> device);
  void write_listed(const Module& root, io::ZipWriter& zip) const;
  void write_pickled(const Module& root, io::ZipWriter& zip) const;

  std::string member_;
  bool is_state_;
  std::vector<std::string> names_;
  OrderedDict<std::string, Tensor> tensors_;
};

/// The tensor with a dotted name. Throws if there is none.
Tensor tensor_at(const Module& root, const std::string& name);

/// The parts of a dotted name, within the limit on nesting.
std::vector<std::string> split_name(const std::string& name);

}  // namespace wick::jit

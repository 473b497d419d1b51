// Saving and loading a module's tensors, through a state dict or an archive.

#include <wick/core/grad_mode.h>
#include <wick/nn/module.h>
#include <wick/ops/create.h>

#include "src/io/archive_file.h"
#include "src/io/errors.h"
#include "src/nn/quantized_layer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

namespace wick::nn {
namespace {

/// Old versions of PyTorch saved a number as a vector of one.
bool sizes_fit(IntArrayRef source, IntArrayRef target) {
  return source == target || (target.empty() && source.size() == 1 && source[0] == 1);
}

void describe_keys(std::string& report, const char* heading, const std::vector<std::string>& keys) {
  if (!keys.empty()) report += fmt::format("\n  {} {}: {}", keys.size(), heading, fmt::join(keys, ", "));
}

/// If an unexpected key is a missing key with a prefix, such as "module.", returns that prefix.
optional<std::string> stray_prefix(const IncompatibleKeys& keys) {
  if (keys.missing_keys.empty()) return nullopt;
  const std::string ending = '.' + keys.missing_keys[0];
  for (const std::string& key : keys.unexpected_keys) {
    if (key.ends_with(ending)) return key.substr(0, key.size() - ending.size() + 1);
  }
  return nullopt;
}

bool same_elements(const Tensor& a, const Tensor& b) {
  return a.is_alias_of(b) && a.storage_offset() == b.storage_offset() && a.scalar_type() == b.scalar_type() &&
         a.spec().same_layout(b.spec());
}

/// Copies each source to its target, as if all were read before any is written.
void copy_all(std::vector<std::pair<Tensor, Tensor>> copies) {
  const NoGradGuard no_grad;
  std::erase_if(copies, [](const auto& copy) { return same_elements(copy.first, copy.second); });
  std::unordered_set<const void*> written;
  for (const auto& [target, source] : copies) written.insert(target.storage().impl().data);
  for (auto& [target, source] : copies) {
    if (written.contains(source.storage().impl().data)) source = source.clone();
  }
  for (const auto& [target, source] : copies) target.copy_(source.reshape(target.sizes()));
}

/// A module's tensors, each with the key of the saved tensor to load into it.
using Targets = std::vector<std::pair<Tensor, std::string>>;

/// Finds, among some targets, one that a tensor is tied to.
class TiedTargets {
 public:
  explicit TiedTargets(const Targets& targets) {
    for (const auto& target : targets) by_address_.emplace(address_of(target.first), &target);
  }

  /// The key of the last such target, or null.
  const std::string* key_for(const Tensor& tensor) const {
    const std::string* key = nullptr;
    for (auto [each, end] = by_address_.equal_range(address_of(tensor)); each != end; ++each) {
      if (same_elements(each->second->first, tensor)) key = &each->second->second;
    }
    return key;
  }

 private:
  using Address = std::pair<const void*, int64_t>;
  static Address address_of(const Tensor& tensor) { return {&tensor.storage().impl(), tensor.storage_offset()}; }

  std::multimap<Address, const Targets::value_type*> by_address_;
};

/// What a state dict or a file has under a key.
struct SavedInfo {
  IntArrayRef sizes;
  /// Why it cannot be loaded whatever its sizes, if there is a reason.
  std::string problem{};
  ScalarType dtype = kFloat;
  /// Reads it, if it is a single number.
  std::function<double()> number{};
};

/// Why a saved tensor cannot go into a quantised layer, or a quantised one into this layer. It is empty if it can.
std::string quantization_problem(const SavedInfo& saved, const std::string& name, const Tensor& target) {
  if (name == kQuantizedVersionName && saved.sizes.empty() && saved.number() != quantized::kLayoutVersion) {
    return fmt::format("version {} of quantised weights, where this Wick reads version {}; upgrade it", saved.number(),
                       quantized::kLayoutVersion);
  }
  if (name != "weight" || saved.sizes.empty()) return {};
  const bool is_saved_quantized = quantized::has_layout(saved.sizes, saved.dtype);
  if (is_saved_quantized && (!quantized::is_quantized(target) || target.size(0) != saved.sizes[0])) {
    return fmt::format("quantised to {} bits; call quantize with those on the new model first",
                       quantized::Layout::of(saved.sizes).bits);
  }
  return !is_saved_quantized && quantized::is_quantized(target) ? "not quantised; load it before you call quantize"
                                                                : "";
}

using FindSaved = FunctionRef<optional<SavedInfo>(const std::string& key, const Tensor& target)>;

optional<SavedInfo> saved_info_in(io::ArchiveFile& file, const std::string& key) {
  const io::Entry* entry = file.find(key);
  if (entry == nullptr || !entry->is_tensor()) return nullopt;
  if (const auto* unreadable = entry->get_if<io::Unreadable>()) return SavedInfo{{}, unreadable->problem};
  const TensorSpec& spec = entry->tensor(key).spec;
  return SavedInfo{
      spec.sizes, {}, spec.dtype, [&file, key, entry] { return file.read(key, *entry, kCPU).item<double>(); }};
}

/// The module's parameters and buffers, including those that are not saved.
StateDict all_tensors_of(const Module& module) {
  StateDict tensors = module.named_parameters();
  tensors.update(module.named_buffers());
  return tensors;
}

/// Copying to a meta tensor would drop the weights without a word.
void require_memory_in(const Tensor& target, const std::string& key) {
  require(!target.is_meta(),
          "'{}' is on the meta device, and has no memory to copy into; use load_state_dict with assign = true, or call "
          "to_empty first",
          key);
}

/// Throws if a tensor is on the meta device, and neither it nor one that is tied to it is among the targets.
void require_none_left_on_meta(const Module& module, const Targets& targets) {
  const TiedTargets tied(targets);
  std::vector<std::string> left;
  for (const auto& tensor : all_tensors_of(module)) {
    if (tensor->is_meta() && tied.key_for(*tensor) == nullptr) left.push_back(tensor.key());
  }
  require(left.empty(),
          "{} would be left on the meta device, as buffers that are not persistent are in no state dict, and so {} is "
          "unchanged; name a real device where they are made, as in arange(n, kCPU), or pass strict = false and give "
          "them values with set_data",
          io::sample_of(left), module.name());
}

/// Makes each of a module's tensors take the memory of the weight that it, or a tensor tied to it, is to get.
void assign_all(const Module& module, const Targets& targets, const StateDict& weights) {
  const TiedTargets tied(targets);
  std::vector<std::pair<Tensor, Tensor>> assignments;
  for (const auto& tensor : all_tensors_of(module)) {
    const std::string* key = tied.key_for(*tensor);
    if (key != nullptr) assignments.emplace_back(*tensor, weights[*key].detach().view(tensor->sizes()).detach());
  }
  for (const auto& [target, source] : assignments) {
    if (target.scalar_type() != source.scalar_type() || target.device() != source.device())
      target.mutable_grad().reset();
    target.set_data(source);
  }
}

}  // namespace

/// Compares the saved tensors with a module's, and lists those that match, are missing or do not fit.
struct Module::Match {
  Match(const Module& module, bool recurse, FindSaved find) {
    Targets absent;
    module.for_each_saved(
        {}, recurse,
        [&](const Module& owner, const std::string& prefix, const std::string& name, const Tensor& target) {
          const std::string& key = *expected.insert(prefix + name).first;
          const optional<SavedInfo> info = find(key, target);
          if (!info) {
            (owner.may_be_missing(name) ? excused : absent).emplace_back(target, key);
          } else if (!info->problem.empty()) {
            mismatched.push_back(fmt::format("{} ({})", key, info->problem));
          } else if (const std::string problem = quantization_problem(*info, name, target); !problem.empty()) {
            mismatched.push_back(fmt::format("{} ({})", key, problem));
          } else if (!sizes_fit(info->sizes, target.sizes())) {
            mismatched.push_back(fmt::format("{} ({} for {})", key, describe(info->sizes), describe(target.sizes())));
          } else if (target.spec().may_overlap_itself()) {
            mismatched.push_back(key + " (expanded in the module)");
          } else {
            targets.emplace_back(target, key);
          }
        });
    // A tied weight is not missing if any of its names is present. Files often keep only one.
    const TiedTargets tied(targets);
    for (const auto& [target, key] : absent) {
      if (tied.key_for(target) == nullptr) keys.missing_keys.push_back(key);
    }
  }

  void note_unexpected(const std::vector<std::string>& saved) {
    for (const std::string& key : saved) {
      if (!expected.contains(key)) keys.unexpected_keys.push_back(key);
    }
  }

  /// Whether every tensor of the module can be loaded.
  bool fits() const { return mismatched.empty() && keys.missing_keys.empty(); }

  [[noreturn]] void reject_for(const std::string& source, const std::string& module) const {
    std::string report;
    describe_keys(report, "missing", keys.missing_keys);
    describe_keys(report, "unexpected", keys.unexpected_keys);
    describe_keys(report, "of the wrong shape or kind", mismatched);
    const optional<std::string> prefix = stray_prefix(keys);
    reject("{} does not fit {}, which is unchanged; {}{}", source, module,
           prefix               ? fmt::format("take the keys under \"{}\" with io::under", *prefix)
           : mismatched.empty() ? "build the model that was saved, or use load_state_dict with strict = false"
                                : "build the model that was saved, or erase the keys that differ",
           report);
  }

  Targets targets;
  /// The tensors that were not saved, and need not be. Each is a count that starts at zero.
  Targets excused;
  std::unordered_set<std::string> expected;
  IncompatibleKeys keys;
  /// Each key whose tensor does not fit, with the reason.
  std::vector<std::string> mismatched;
};

void Module::for_each_saved(const std::string& prefix, bool recurse, const SavedTensorVisitor& visit) const {
  for (const auto& tensors : {&parameters_, &buffers_}) {
    for (const auto& tensor : *tensors) {
      if (tensor->defined() && is_persistent(tensor.key())) visit(*this, prefix, tensor.key(), *tensor);
    }
  }
  if (!recurse) return;
  for (const auto& child : children_) (*child)->for_each_saved(prefix + child.key() + '.', true, visit);
}

bool Module::is_persistent(const std::string& name) const {
  return std::ranges::count(non_persistent_buffers_, name) == 0;
}
bool Module::may_be_missing(const std::string& /*name*/) const { return false; }

StateDict Module::state_dict() const {
  StateDict weights;
  for_each_saved(
      {}, true, [&](const Module& /*owner*/, const std::string& prefix, const std::string& name, const Tensor& tensor) {
        weights.insert(prefix + name, tensor.detach());
      });
  return weights;
}

IncompatibleKeys Module::load_state_dict(const StateDict& weights, bool strict, bool assign) {
  return in_name_of("load_state_dict", [&] {
    Match match(*this, /*recurse=*/true, [&](const std::string& key, const Tensor& target) -> optional<SavedInfo> {
      const Tensor* source = weights.find(key);
      if (source == nullptr) return nullopt;
      if (!source->defined()) return SavedInfo{{}, "undefined"};
      if (assign && target.requires_grad() && isIntegralType(source->scalar_type(), true)) {
        return SavedInfo{{}, describe(source->scalar_type()) + " for a parameter that requires grad"};
      }
      const auto number = [source] { return source->is_meta() ? quantized::kLayoutVersion : source->item<double>(); };
      return SavedInfo{source->sizes(), {}, source->scalar_type(), number};
    });
    match.note_unexpected(weights.keys());
    const bool keys_differ = !match.keys.missing_keys.empty() || !match.keys.unexpected_keys.empty();
    if (!match.mismatched.empty() || (strict && keys_differ)) match.reject_for("the state dict", name());

    if (!assign) {
      std::vector<std::pair<Tensor, Tensor>> copies;
      for (const auto& [target, key] : match.targets) {
        if (!weights[key].is_meta()) require_memory_in(target, key);
        copies.emplace_back(target, weights[key]);
      }
      copy_all(std::move(copies));
      return match.keys;
    }
    StateDict values = weights;
    for (const auto& [count, key] : match.excused) {
      if (!count.is_meta() || match.targets.empty()) continue;
      values.insert(key, zeros_like(count, weights[match.targets.front().second].device()));
      match.targets.emplace_back(count, key);
    }
    if (strict) require_none_left_on_meta(*this, match.targets);
    assign_all(*this, match.targets, values);
    return match.keys;
  });
}

void Module::save(serialize::OutputArchive& archive) const {
  for_each_saved({}, false,
                 [&](const Module& /*owner*/, const std::string& /*prefix*/, const std::string& name,
                     const Tensor& tensor) { archive.write(name, tensor.detach()); });
  for (const auto& child : children_) {
    serialize::OutputArchive nested;
    (*child)->save(nested);
    archive.write(child.key(), nested);
  }
}

void Module::load(serialize::InputArchive& archive) {
  if (archive.tree_fits_) return load_tensors_and_children(archive);
  check(archive.file_ != nullptr, "load", "the archive has no file; call its load_from first");
  io::ArchiveFile& file = *archive.file_;

  // This is the outermost module. If a tensor seems not to fit, a descendant's override may yet account for it.
  Match match(*this, /*recurse=*/true, [&](const std::string& key, const Tensor& /*target*/) {
    return saved_info_in(file, archive.prefix_ + key);
  });
  if (archive.allows_missing_) match.keys.missing_keys.clear();
  // The tensors go from the file straight into the module, so all checksums are verified before the first write.
  for (const auto& target : match.targets) {
    in_name_of("load", [&] { require_memory_in(target.first, target.second); });
    const std::string key = archive.prefix_ + target.second;
    const io::Entry& entry = *file.find(key);
    file.reading([&] { entry.tensor(key).range->verify(); });
  }
  serialize::InputArchive examined = archive;
  examined.tree_fits_ = match.fits();
  const StateDict tensors = match.fits() ? StateDict() : state_dict();
  std::vector<std::pair<Tensor, Tensor>> backups;
  for (const auto& tensor : tensors) backups.emplace_back(*tensor, tensor->clone());
  try {
    load_tensors_and_children(examined);
  } catch (const Error&) {
    copy_all(std::move(backups));
    if (match.fits()) throw;
    file.reading([&] { file.contents().require_no_hidden_weights(); });
    match.note_unexpected(archive.tensor_keys());
    in_name_of("load", [&] { match.reject_for(archive.name(), name()); });
  }
  if (archive.device_) to(*archive.device_);
  std::vector<std::string> children;
  for (const auto& child : children_) children.push_back(archive.prefix_ + child.key() + '.');
  file.note_module(children);
}

void Module::load_tensors_and_children(const serialize::InputArchive& archive) {
  io::ArchiveFile& file = *archive.file_;
  Match match(*this, /*recurse=*/false, [&](const std::string& key, const Tensor& /*target*/) {
    return saved_info_in(file, archive.prefix_ + key);
  });
  // In a tree that fits, what is missing here is tied to a tensor elsewhere.
  if (*archive.tree_fits_ || archive.allows_missing_) match.keys.missing_keys.clear();
  if (!match.fits()) in_name_of("load", [&] { match.reject_for(archive.name(), name()); });
  for (const auto& [target, name] : match.targets) {
    const NoGradGuard no_grad;
    const std::string key = archive.prefix_ + name;
    file.read_into(key, *file.find(key), target);
  }
  for (const auto& child : children_) {
    serialize::InputArchive nested = archive;
    nested.prefix_ += child.key() + '.';
    (*child)->load(nested);
  }
}

}  // namespace wick::nn

// A module's tensors to and from a state dict, and to and from an archive.

#include <wick/core/grad_mode.h>
#include <wick/nn/module.h>

#include "src/core/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace wick::nn {
namespace {

/// Old versions of PyTorch saved a number as a vector of one.
bool fits(const Tensor& source, const Tensor& target) {
  return source.sizes() == target.sizes() || (target.dim() == 0 && source.dim() == 1 && source.numel() == 1);
}

void describe_keys(std::string& report, const char* heading, const std::vector<std::string>& keys) {
  if (!keys.empty()) report += fmt::format("\n  {} {}: {}", keys.size(), heading, fmt::join(keys, ", "));
}

/// What stands before a missing key in an unexpected one, such as "module.", if there is such a pair.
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
  for (const auto& [target, source] : copies) written.insert(target.storage().data());
  for (auto& [target, source] : copies) {
    if (written.contains(source.storage().data())) source = source.clone();
  }
  for (const auto& [target, source] : copies) target.copy_(source.reshape(target.sizes()));
}

}  // namespace

/// How a state dict meets a module's tensors.
struct Module::Match {
  /// Whether every tensor of the module can be loaded.
  bool fits() const { return unfit.empty() && keys.missing_keys.empty(); }

  [[noreturn]] void reject_for(const std::string& source, const std::string& module) const {
    std::string report;
    describe_keys(report, "missing", keys.missing_keys);
    describe_keys(report, "unexpected", keys.unexpected_keys);
    describe_keys(report, "of the wrong shape", unfit);
    const optional<std::string> prefix = stray_prefix(keys);
    reject("{} does not fit {}, which is unchanged; {}{}", source, module,
           prefix          ? fmt::format("take the keys under \"{}\" with io::under", *prefix)
           : unfit.empty() ? "build the model that was saved, or use load_state_dict with strict = false"
                           : "build the model that was saved, or erase the keys that differ",
           report);
  }

  /// Each target, and its source.
  std::vector<std::pair<Tensor, Tensor>> copies;
  IncompatibleKeys keys;
  /// Each key whose tensor has the wrong shape, with the reason.
  std::vector<std::string> unfit;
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

bool Module::is_persistent(const std::string& name) const { return std::ranges::count(transient_buffers_, name) == 0; }
bool Module::may_be_missing(const std::string& /*name*/) const { return false; }

StateDict Module::state_dict() const {
  StateDict weights;
  for_each_saved(
      {}, true, [&](const Module& /*owner*/, const std::string& prefix, const std::string& name, const Tensor& tensor) {
        weights.insert(prefix + name, tensor.detach());
      });
  return weights;
}

IncompatibleKeys Module::load_state_dict(const StateDict& weights, bool strict) {
  return in_name_of("load_state_dict", [&] {
    Match match = match_tensors(weights, /*recurse=*/true);
    const bool keys_differ = !match.keys.missing_keys.empty() || !match.keys.unexpected_keys.empty();
    if (!match.unfit.empty() || (strict && keys_differ)) match.reject_for("the state dict", name());
    copy_all(std::move(match.copies));
    return match.keys;
  });
}

Module::Match Module::match_tensors(const StateDict& weights, bool recurse) const {
  std::vector<std::pair<Tensor, Tensor>> copies;
  std::vector<std::pair<std::string, Tensor>> absent;
  std::vector<std::string> unfit;
  std::unordered_set<std::string> expected;
  for_each_saved(
      {}, recurse, [&](const Module& owner, const std::string& prefix, const std::string& name, const Tensor& target) {
        const std::string& key = *expected.insert(prefix + name).first;
        const Tensor* source = weights.find(key);
        if (source == nullptr) {
          if (!owner.may_be_missing(name)) absent.emplace_back(key, target);
        } else if (!source->defined()) {
          unfit.push_back(key + " (undefined)");
        } else if (!fits(*source, target)) {
          unfit.push_back(fmt::format("{} ({} for {})", key, describe(source->sizes()), describe(target.sizes())));
        } else if (target.spec().may_overlap_itself()) {
          unfit.push_back(key + " (expanded in the module)");
        } else {
          copies.emplace_back(target, *source);
        }
      });

  IncompatibleKeys keys;
  // A tied weight is whole once any of its names is there, and files often keep only one.
  for (const auto& missing : absent) {
    const auto fills_it = [&missing](const auto& copy) { return same_elements(copy.first, missing.second); };
    if (std::ranges::none_of(copies, fills_it)) keys.missing_keys.push_back(missing.first);
  }
  for (const auto& weight : weights) {
    if (!expected.contains(weight.key())) keys.unexpected_keys.push_back(weight.key());
  }
  return {std::move(copies), std::move(keys), std::move(unfit)};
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
  if (archive.tree_fits_) return load_level(archive);
  // This is the outermost module. If a tensor seems not to fit, a descendant's override may yet account for it.
  const StateDict saved = archive.tensors();
  const Match match = match_tensors(saved, /*recurse=*/true);
  serialize::InputArchive examined = archive;
  examined.tree_fits_ = match.fits();
  const StateDict tensors = match.fits() ? StateDict() : state_dict();
  std::vector<std::pair<Tensor, Tensor>> backups;
  for (const auto& tensor : tensors) backups.emplace_back(*tensor, tensor->clone());
  try {
    load_level(examined);
  } catch (const Error&) {
    copy_all(std::move(backups));
    if (!match.fits()) in_name_of("load", [&] { match.reject_for(archive.name(), name()); });
    throw;
  }
  if (archive.device_) to(*archive.device_);
}

void Module::load_level(const serialize::InputArchive& archive) {
  StateDict own;
  for_each_saved(
      {}, false,
      [&](const Module& /*owner*/, const std::string& /*prefix*/, const std::string& name, const Tensor& /*tensor*/) {
        const IValue* saved = archive.find(name);
        if (saved != nullptr && saved->isTensor()) own.insert(name, saved->toTensor());
      });
  Match match = match_tensors(own, /*recurse=*/false);
  // In a tree that fits, what is missing here is tied to a tensor elsewhere.
  if (*archive.tree_fits_) match.keys.missing_keys.clear();
  if (!match.fits()) in_name_of("load", [&] { match.reject_for(archive.name(), name()); });
  copy_all(std::move(match.copies));
  for (const auto& child : children_) {
    serialize::InputArchive nested = archive;
    nested.prefix_ += child.key() + '.';
    (*child)->load(nested);
  }
}

}  // namespace wick::nn

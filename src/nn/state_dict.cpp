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

void Module::for_each_saved(const std::string& prefix, const SavedTensorVisitor& visit) const {
  for (const auto& tensors : {&parameters_, &buffers_}) {
    for (const auto& tensor : *tensors) {
      if (tensor->defined() && is_persistent(tensor.key())) visit(*this, prefix, tensor.key(), *tensor);
    }
  }
  for (const auto& child : children_) (*child)->for_each_saved(prefix + child.key() + '.', visit);
}

bool Module::is_persistent(const std::string& name) const { return std::ranges::count(transient_buffers_, name) == 0; }
bool Module::may_be_missing(const std::string& /*name*/) const { return false; }

StateDict Module::state_dict() const {
  StateDict weights;
  for_each_saved({}, [&](const Module& /*owner*/, const std::string& prefix, const std::string& name,
                         const Tensor& tensor) { weights.insert(prefix + name, tensor.detach()); });
  return weights;
}

IncompatibleKeys Module::load_state_dict(const StateDict& weights, bool strict) {
  return in_name_of("load_state_dict", [&] { return load_tensors(weights, "the state dict", strict, strict); });
}

IncompatibleKeys Module::load_tensors(const StateDict& weights, const std::string& source_name, bool needs_all,
                                      bool refuses_more) {
  std::vector<std::pair<Tensor, Tensor>> copies;
  std::vector<std::pair<std::string, Tensor>> absent;
  std::vector<std::string> unfit;
  std::unordered_set<std::string> expected;
  for_each_saved(
      {}, [&](const Module& owner, const std::string& prefix, const std::string& name, const Tensor& target) {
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

  if (!unfit.empty() || (needs_all && !keys.missing_keys.empty()) || (refuses_more && !keys.unexpected_keys.empty())) {
    std::string report;
    describe_keys(report, "missing", keys.missing_keys);
    describe_keys(report, "unexpected", keys.unexpected_keys);
    describe_keys(report, "of the wrong shape", unfit);
    const optional<std::string> prefix = stray_prefix(keys);
    reject("{} does not fit {}, which is unchanged; {}{}", source_name, name(),
           prefix          ? fmt::format("take the keys under \"{}\" with io::under", *prefix)
           : unfit.empty() ? "build the model that was saved, or use load_state_dict with strict = false"
                           : "build the model that was saved, or erase the keys that differ",
           report);
  }
  copy_all(std::move(copies));
  return keys;
}

void Module::save(serialize::OutputArchive& archive) const {
  for (const auto& tensors : {&parameters_, &buffers_}) {
    for (const auto& tensor : *tensors) {
      if (tensor->defined() && is_persistent(tensor.key())) archive.write(tensor.key(), tensor->detach());
    }
  }
  for (const auto& child : children_) {
    serialize::OutputArchive nested;
    (*child)->save(nested);
    archive.write(child.key(), nested);
  }
}

// The outermost module loads the tensors of the whole tree, so that a failure changes nothing. The children's own
// `load` is called all the same, as an override may have saved more.
void Module::load(serialize::InputArchive& archive) {
  if (!archive.is_applied_) {
    in_name_of("load", [&] { load_tensors(archive.tensors(), archive.name(), true, false); });
    if (archive.device_) to(*archive.device_);
  }
  for (const auto& child : children_) {
    serialize::InputArchive nested;
    if (!archive.try_read(child.key(), nested)) continue;
    nested.is_applied_ = true;
    (*child)->load(nested);
  }
}

}  // namespace wick::nn

#include <wick/core/warning.h>
#include <wick/io.h>

#include "src/io/checkpoint.h"
#include "src/io/errors.h"
#include "src/io/formats.h"
#include "src/io/npy.h"
#include "src/io/replace_file.h"

namespace wick::io {
namespace {

std::string with_dot(const std::string& prefix) {
  return prefix.empty() || prefix.ends_with('.') ? prefix : prefix + '.';
}

[[noreturn]] void reject_prefix(const std::string& prefix, const std::vector<std::string>& keys) {
  reject("no tensor's key starts with '{}'; choose a prefix of {}", prefix, sample_of(keys));
}

/// Throws an error that says why there are no tensors under a prefix. It returns only if the file holds nothing at all.
void explain_no_tensors(const Contents& contents, const std::string& prefix) {
  contents.require_no_hidden_weights();
  const std::vector<std::string> keys = contents.keys_under({});
  const Entry root{&contents.root()};
  // With no prefix, look at the only key if there is one, since an object that was saved alone is stored under it.
  const std::string key = !prefix.empty() ? prefix.substr(0, prefix.size() - 1) : keys.size() == 1 ? keys[0] : "";
  const Entry* asked = contents.find(key);
  for (const Entry* entry : {asked, prefix.empty() ? &root : nullptr}) {
    const std::string foreign = entry == nullptr ? "" : entry->describe_if_foreign();
    require(foreign.empty(),
            "it has {} where tensors belong; save tensors in Python, as torch.save(model.state_dict(), path) does",
            foreign);
  }
  if (!prefix.empty()) reject_prefix(key, keys);
  require(keys.empty(), "it has no tensors, but only {}; read plain values with serialize::InputArchive",
          sample_of(keys));
}

void warn_of_other_arrays(const Contents& contents, const std::string& prefix, const std::string& subject) {
  std::vector<std::string> keys;
  contents.for_each_array(prefix, [&](const std::string& key, const Entry& entry) {
    const auto* array = entry.get_if<OtherArray>();
    if (array != nullptr && array->may_hold_numbers) keys.push_back(prefix + key);
  });
  if (keys.empty()) return;
  const std::string message = fmt::format(
      "{} has arrays of records or objects, which were passed over: {}; to load their numbers, save them as plain "
      "arrays",
      subject, sample_of(keys));
  detail::warn_once(message, message);
}

StateDict weights_in(const char* op, const std::string& path, const std::string& prefix, Opener open) {
  const std::string start = with_dot(prefix);
  const Contents contents = in_name_of(op, [&] { return read_checkpoint(path, open); });
  StateDict weights = in_name_of(op, [&] {
    return with_error_context("read", path, [&] {
      const Listing listing = list_tensors(contents, start);
      if (listing.is_empty()) explain_no_tensors(contents, start);
      return read_tensors(listing, start);
    });
  });
  const std::string subject = fmt::format("{}: {}", op, path);
  if (weights.is_empty()) detail::warn_once(subject, subject + " has no tensors: it was saved with nothing in it");
  warn_of_other_arrays(contents, start, subject);
  return weights;
}

}  // namespace

StateDict load(const std::string& path, const std::string& prefix) {
  return weights_in("io::load", path, prefix, open_file);
}

StateDict map(const std::string& path, const std::string& prefix) {
  return weights_in("io::map", path, prefix, map_file);
}

StateDict under(const StateDict& weights, const std::string& prefix) {
  const std::string start = with_dot(prefix);
  StateDict found;
  for (const auto& weight : weights) {
    if (weight.key().starts_with(start)) found.insert(weight.key().substr(start.size()), *weight);
  }
  if (found.is_empty()) in_name_of("io::under", [&] { reject_prefix(prefix, weights.keys()); });
  return found;
}

void save(const StateDict& weights, const std::string& path) {
  in_name_of("io::save", [&] {
    serialize::OutputArchive archive;
    for (const auto& weight : weights) archive.write(weight.key(), *weight);
    archive.save_to(path);
  });
}

Tensor load_npy(const std::string& path) {
  return in_name_of("io::load_npy", [&] {
    return with_error_context("read", path, [&] {
      const SourcePtr source = open_file(path);
      require(format_of(*source) == Format::Npy, "it is not a .npy file; use io::load");
      const Contents contents = read_npy(source);
      const StoredTensor& array = contents.find(kSingleTensorKey)->tensor(kSingleTensorKey);
      return array.view_in(array.read_storage());
    });
  });
}

void save_npy(const Tensor& tensor, const std::string& path) {
  in_name_of("io::save_npy", [&] {
    with_error_context("write", path,
                       [&] { replace_file(path, [&tensor](const Sink& sink) { write_npy(tensor, sink); }); });
  });
}

}  // namespace wick::io

#include "src/io/pickle/flatten.h"

#include "src/io/limits.h"

namespace wick::io::pickle {
namespace {

/// How a dict's key reads in a dotted key. One that is neither text nor a number gives its position.
std::string spell_key(Object& key, size_t position) {
  if (const auto* text = key.get_if<Text>()) return std::string(text->bytes);
  if (const auto* integer = key.get_if<int64_t>()) return std::to_string(*integer);
  if (const auto* real = key.get_if<double>()) return fmt::format("{}", *real);
  if (const auto* flag = key.get_if<bool>()) return *flag ? "True" : "False";
  return fmt::format("#{}", position);
}

optional<IValue> as_numbers(const Objects& items) {
  std::vector<int64_t> integers;
  std::vector<double> reals;
  for (Object* item : items) {
    if (const auto* integer = item->get_if<int64_t>()) {
      integers.push_back(*integer);
      reals.push_back(static_cast<double>(*integer));
    } else if (const auto* real = item->get_if<double>()) {
      reals.push_back(*real);
    } else {
      return nullopt;
    }
  }
  return integers.size() == reals.size() ? IValue(std::move(integers)) : IValue(std::move(reals));
}

/// An object is listed once for each way to it, so a small pickle can hold a huge tree, or an endless one. Each visit
/// is therefore counted against the limits.
class Flattener {
 public:
  Contents list(Object& root) && {
    const bool has_keys = root.get_if<Mapping>() != nullptr || root.get_if<Sequence>() != nullptr;
    if (has_keys) {
      visit_members(root, "", 0);
    } else {
      visit(root, kLoneKey, 0);
    }
    return std::move(contents_);
  }

 private:
  void visit_members(Object& container, const std::string& prefix, uint64_t depth) {
    require_within("nesting", depth + 1, kMaxNesting);
    if (const auto* mapping = container.get_if<Mapping>()) {
      const Objects& items = mapping->items;
      for (size_t i = 0; i < items.size(); i += 2)
        visit(*items[i + 1], prefix + spell_key(*items[i], i / 2), depth + 1);
    } else {
      const Objects& items = container.as<Sequence>().items;
      for (size_t i = 0; i < items.size(); ++i) visit(*items[i], prefix + std::to_string(i), depth + 1);
    }
  }

  void visit(Object& object, const std::string& key, uint64_t depth) {
    count(1, key.size());
    // Python keeps the keys 1 and "1" apart. Only the loss of a tensor is worth an error.
    if (contents_.contains(key) && object.get_if<Tensor>() == nullptr && object.get_if<Mapping>() == nullptr &&
        object.get_if<Sequence>() == nullptr) {
      return;
    }
    const auto* sequence = object.get_if<Sequence>();
    if (sequence != nullptr) {
      count(sequence->items.size(), 0);
      if (optional<IValue> numbers = as_numbers(sequence->items)) return add_entry(contents_, key, {*numbers});
    }
    add_entry(contents_, key, entry_for(object));
    if (sequence != nullptr || object.get_if<Mapping>() != nullptr) visit_members(object, key + '.', depth);
  }

  Entry entry_for(Object& object) {
    if (const auto* tensor = object.get_if<Tensor>()) return {*tensor};
    if (const auto* flag = object.get_if<bool>()) return {*flag};
    if (const auto* integer = object.get_if<int64_t>()) return {*integer};
    if (const auto* real = object.get_if<double>()) return {*real};
    if (const auto* unreadable = object.get_if<Unreadable>()) return {{}, unreadable->problem};
    const auto* text = object.get_if<Text>();
    if (text == nullptr || text->is_binary) return {};
    count(0, text->bytes.size());
    return {std::string(text->bytes)};
  }

  void count(uint64_t objects, uint64_t text_bytes) {
    require_within("number of pickled objects", objects_ += objects, kMaxPickledObjects);
    require_within("size of keys and strings in bytes", text_bytes_ += text_bytes, kMaxHeaderBytes);
  }

  Contents contents_;
  uint64_t objects_ = 0;
  uint64_t text_bytes_ = 0;
};

}  // namespace

Contents flatten(Object& root) { return Flattener().list(root); }

}  // namespace wick::io::pickle

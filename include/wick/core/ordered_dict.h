#pragma once

#include <wick/core/array_ref.h>
#include <wick/core/error.h>

#include <unordered_map>
#include <utility>

namespace wick {

/// A map that keeps its items in the order in which they were inserted.
template <class Key, class Value>
class OrderedDict {
 public:
  /// A key and its value. `*` and `->` reach the value.
  class Item {
   public:
    Item(Key key, Value value) : pair_(std::move(key), std::move(value)) {}

    const Key& key() const { return pair_.first; }
    Value& value() { return pair_.second; }
    const Value& value() const { return pair_.second; }
    const std::pair<Key, Value>& pair() const { return pair_; }
    Value& operator*() { return value(); }
    const Value& operator*() const { return value(); }
    Value* operator->() { return &value(); }
    const Value* operator->() const { return &value(); }

   private:
    std::pair<Key, Value> pair_;
  };
  using Iterator = typename std::vector<Item>::iterator;
  using ConstIterator = typename std::vector<Item>::const_iterator;

  /// `key_description` is the word for a key in error messages, such as "parameter".
  explicit OrderedDict(std::string key_description = "key") : key_description_(std::move(key_description)) {}
  OrderedDict(std::initializer_list<Item> items) : OrderedDict() {
    for (const Item& item : items) insert(item.key(), item.value());
  }

  const std::string& key_description() const { return key_description_; }
  size_t size() const { return items_.size(); }
  bool is_empty() const { return items_.empty(); }
  bool contains(const Key& key) const { return positions_.contains(key); }

  Iterator begin() { return items_.begin(); }
  ConstIterator begin() const { return items_.begin(); }
  Iterator end() { return items_.end(); }
  ConstIterator end() const { return items_.end(); }

  /// The item at a position. Throws if there is none.
  Item& operator[](size_t position) { return items_[checked(position)]; }
  const Item& operator[](size_t position) const { return items_[checked(position)]; }
  Item& front() { return items_[checked(0)]; }
  const Item& front() const { return items_[checked(0)]; }
  Item& back() { return items_[checked(size() - 1)]; }
  const Item& back() const { return items_[checked(size() - 1)]; }

  /// The value of a key. Throws if there is none.
  Value& operator[](const Key& key) { return *items_[position_of(key)]; }
  const Value& operator[](const Key& key) const { return *items_[position_of(key)]; }

  /// The value of a key, or null.
  Value* find(const Key& key) { return const_cast<Value*>(std::as_const(*this).find(key)); }
  const Value* find(const Key& key) const {
    const auto found = positions_.find(key);
    return found == positions_.end() ? nullptr : &*items_[found->second];
  }

  /// Appends an item and returns its value. Throws if the key is taken.
  Value& insert(Key key, Value value) {
    WICK_CHECK(!contains(key), "the ", key_description_, " '", key, "' already exists; choose another name");
    items_.emplace_back(key, std::move(value));
    positions_.emplace(std::move(key), size() - 1);
    return *items_.back();
  }
  /// Inserts each item of `other`.
  void update(const OrderedDict& other) {
    for (const Item& item : other) insert(item.key(), item.value());
  }
  /// Removes an item. Throws if there is none.
  void erase(const Key& key) {
    const size_t position = position_of(key);
    positions_.erase(key);
    items_.erase(items_.begin() + static_cast<std::ptrdiff_t>(position));
    for (size_t i = position; i < size(); ++i) positions_[items_[i].key()] = i;
  }
  void clear() {
    positions_.clear();
    items_.clear();
  }
  void reserve(size_t capacity) {
    positions_.reserve(capacity);
    items_.reserve(capacity);
  }

  const std::vector<Item>& items() const { return items_; }
  std::vector<Key> keys() const {
    return collect<Key>([](const Item& item) { return item.key(); });
  }
  std::vector<Value> values() const {
    return collect<Value>([](const Item& item) { return item.value(); });
  }
  std::vector<std::pair<Key, Value>> pairs() const {
    return collect<std::pair<Key, Value>>([](const Item& item) { return item.pair(); });
  }

  friend bool operator==(const OrderedDict& a, const OrderedDict& b) { return a.pairs() == b.pairs(); }

 private:
  size_t checked(size_t position) const {
    if (position >= size()) detail::throw_bad_position(position, size());
    return position;
  }

  size_t position_of(const Key& key) const {
    const auto found = positions_.find(key);
    WICK_CHECK(found != positions_.end(), "there is no ", key_description_, " '", key,
               "'; keys() lists those there are");
    return found->second;
  }

  template <class Part, class Pick>
  std::vector<Part> collect(Pick pick) const {
    std::vector<Part> parts;
    parts.reserve(size());
    for (const Item& item : items_) parts.push_back(pick(item));
    return parts;
  }

  std::vector<Item> items_;
  std::unordered_map<Key, size_t> positions_;
  std::string key_description_;
};

}  // namespace wick

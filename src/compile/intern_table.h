#pragma once

#include <wick/core/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace wick::compiler {

/// Gives each distinct value a small number, so that a trace can store and compare numbers in place of values.
template <class Value>
class InternTable {
 public:
  const Value& operator[](uint32_t id) const { return values_[id]; }
  size_t size() const { return values_.size(); }

  /// The number of the value with that hash that `is_it` accepts. If there is none, `make()` is added.
  uint32_t intern(size_t hash, FunctionRef<bool(const Value&)> is_it, FunctionRef<Value()> make) {
    if (2 * values_.size() >= slots_.size()) grow();
    Slot& slot = probe(static_cast<uint32_t>(hash), is_it);
    if (slot.id == kEmpty) {
      values_.push_back(make());
      slot = {static_cast<uint32_t>(hash), static_cast<uint32_t>(values_.size() - 1)};
    }
    return slot.id;
  }

  void clear() {
    values_.clear();
    slots_.clear();
  }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;
  static constexpr size_t kFewestSlots = 64;

  struct Slot {
    uint32_t hash = 0;
    uint32_t id = kEmpty;
  };

  /// The value's slot, or the empty one in which it belongs.
  Slot& probe(uint32_t hash, FunctionRef<bool(const Value&)> is_it) {
    for (size_t position = hash;; ++position) {
      Slot& slot = slots_[position & (slots_.size() - 1)];
      if (slot.id == kEmpty || (slot.hash == hash && is_it(values_[slot.id]))) return slot;
    }
  }

  void grow() {
    std::vector<Slot> old(slots_.empty() ? kFewestSlots : 2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.id != kEmpty) probe(slot.hash, [](const Value& /*value*/) { return false; }) = slot;
    }
  }

  std::vector<Value> values_;
  /// An open-addressed hash table. Its size is a power of two, and it is at most half full.
  std::vector<Slot> slots_;
};

/// A list of values, most of which repeat earlier ones. It is filled again for each trace, mostly with the same values.
template <class Value>
struct InternedList {
  const Value& operator[](size_t position) const { return table[ids[position]]; }

  /// The number of the value that came next the last time, if there was one. Trying it first saves a lookup.
  const uint32_t* likely_next() const { return ids.size() < earlier_ids.size() ? &earlier_ids[ids.size()] : nullptr; }

  /// The table is kept, unless sizes that keep changing have made it large.
  void clear() {
    constexpr size_t kMostKeptValues = 1024;
    // A short graph break before a long trace must not make the long one's next call start from nothing.
    kept_earlier = !kept_earlier && 2 * ids.size() < earlier_ids.size();
    if (!kept_earlier) earlier_ids.swap(ids);
    ids.clear();
    if (table.size() <= kMostKeptValues) return;
    table.clear();
    earlier_ids.clear();
  }

  std::vector<uint32_t> ids;
  std::vector<uint32_t> earlier_ids;
  bool kept_earlier = false;
  InternTable<Value> table;
};

}  // namespace wick::compiler

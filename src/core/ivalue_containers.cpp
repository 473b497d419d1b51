// The generic list, the tuple and the dict that an IValue can hold.

#include <wick/core/ivalue.h>

#include "src/core/check.h"

#include <unordered_map>

namespace wick {
namespace {

using DictKey = std::variant<bool, int64_t, double, std::string>;

DictKey dict_key(const IValue& key) {
  if (key.isString()) return key.toStringRef();
  if (key.isInt()) return key.toInt();
  if (key.isDouble()) return key.toDouble();
  if (key.isBool()) return key.toBool();
  fail("GenericDict", "a key of type {} is not supported; use an integer, a real number, a bool or a string",
       key.tagKind());
}

IValue& element_at(const GenericList& list, size_t position) {
  if (position >= list.size()) detail::throw_bad_position(position, list.size());
  return list.elements()[position];
}

}  // namespace

List<IValue>::List() : elements_(std::make_shared<std::vector<IValue>>()) {}
List<IValue>::List(std::vector<IValue> elements) : List() { *elements_ = std::move(elements); }
List<IValue>::List(const List& other) noexcept = default;
GenericList& GenericList::operator=(const List& other) noexcept = default;
List<IValue>::~List() = default;

size_t GenericList::size() const { return elements_->size(); }
const IValue* GenericList::begin() const { return elements_->data(); }
const IValue* GenericList::end() const { return begin() + size(); }
IValue GenericList::get(size_t position) const { return element_at(*this, position); }
void GenericList::set(size_t position, IValue value) const { element_at(*this, position) = std::move(value); }
void GenericList::push_back(IValue value) const { elements_->push_back(std::move(value)); }
void GenericList::reserve(size_t capacity) const { elements_->reserve(capacity); }
std::vector<IValue> GenericList::vec() const { return *elements_; }
GenericList GenericList::copy() const { return vec(); }

ivalue::Tuple::Tuple(std::vector<IValue> elements) : elements_(std::move(elements)) {}
ivalue::Tuple::~Tuple() = default;

std::shared_ptr<ivalue::Tuple> ivalue::Tuple::create(std::vector<IValue> elements) {
  return std::make_shared<Tuple>(std::move(elements));
}

size_t ivalue::Tuple::size() const { return elements_.size(); }

struct GenericDict::Table {
  std::vector<Entry> entries;
  /// The position of each key in `entries`.
  std::unordered_map<DictKey, size_t> positions;
};

GenericDict::GenericDict() : table_(std::make_shared<Table>()) {}
GenericDict::GenericDict(const GenericDict& other) noexcept = default;
GenericDict& GenericDict::operator=(const GenericDict& other) noexcept = default;
GenericDict::~GenericDict() = default;

size_t GenericDict::size() const { return table_->entries.size(); }
const GenericDict::Entry* GenericDict::begin() const { return table_->entries.data(); }
const GenericDict::Entry* GenericDict::end() const { return begin() + size(); }

const GenericDict::Entry* GenericDict::find(const IValue& key) const {
  const auto found = table_->positions.find(dict_key(key));
  return found == table_->positions.end() ? end() : begin() + found->second;
}

IValue GenericDict::at(const IValue& key) const {
  const Entry* entry = find(key);
  if (entry == end()) fail("GenericDict", "there is no {} key '{}'; check contains first", key.tagKind(), str(key));
  return entry->value();
}

std::pair<const GenericDict::Entry*, bool> GenericDict::insert(IValue key, IValue value) const {
  if (const Entry* existing = find(key); existing != end()) return {existing, false};
  Entry& entry = table_->entries.emplace_back();
  entry.key_ = std::move(key);
  entry.value_ = std::move(value);
  table_->positions.emplace(dict_key(entry.key_), size() - 1);
  return {&entry, true};
}

std::pair<const GenericDict::Entry*, bool> GenericDict::insert_or_assign(IValue key, IValue value) const {
  const std::pair<const Entry*, bool> inserted = insert(std::move(key), {});
  table_->entries[inserted.first - begin()].value_ = std::move(value);
  return inserted;
}

size_t GenericDict::erase(const IValue& key) const {
  const auto removed = table_->positions.extract(dict_key(key));
  if (removed.empty()) return 0;
  for (auto& [other, position] : table_->positions) position -= position > removed.mapped() ? 1 : 0;
  table_->entries.erase(table_->entries.begin() + static_cast<ptrdiff_t>(removed.mapped()));
  return 1;
}

void GenericDict::clear() const { *table_ = {}; }

void GenericDict::reserve(size_t capacity) const { table_->entries.reserve(capacity); }

GenericDict GenericDict::copy() const {
  GenericDict copied;
  *copied.table_ = *table_;
  return copied;
}

}  // namespace wick

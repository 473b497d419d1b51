// The methods of dicts.

#include "src/core/check.h"
#include "src/jit/builtins/builtins.h"
#include "src/jit/python.h"

namespace wick::jit {
namespace {

using DictRef = const GenericDict&;

IValue value_for(DictRef dict, Value key) {
  if (!dict.contains(key)) reject("the dict has no key {}; check the inputs", python_repr(key));
  return dict.at(key);
}

template <class Pick>
std::vector<IValue> listed(DictRef dict, Pick pick) {
  std::vector<IValue> all;
  for (const GenericDict::Entry& entry : dict) all.emplace_back(std::invoke(pick, entry));
  return all;
}

IValue as_pair(const GenericDict::Entry& entry) { return ivalue::Tuple::create(entry.key(), entry.value()); }

}  // namespace

void define_dict_builtins(Builtins dicts) {
  dicts.add("len", [](DictRef dict) { return dict.size(); });
  dicts.add("__contains__", [](DictRef dict, Value key) { return dict.contains(key); });
  dicts.add("__getitem__", [](DictRef dict, Value key) { return value_for(dict, key); });
  dicts.add("get", [](DictRef dict, Value key, Value or_else) { return dict.contains(key) ? dict.at(key) : or_else; });
  dicts.add("keys", [](DictRef dict) { return listed(dict, &GenericDict::Entry::key); });
  dicts.add("values", [](DictRef dict) { return listed(dict, &GenericDict::Entry::value); });
  dicts.add("items", [](DictRef dict) { return listed(dict, as_pair); });
  dicts.add("copy dict", [](DictRef dict) { return dict.copy(); });

  dicts.add("_set_item", [](DictRef dict, Value key, Value value) { dict.insert_or_assign(key, value); });
  dicts.add("setdefault", [](DictRef dict, Value key, Value value) { return dict.insert(key, value).first->value(); });
  dicts.add("update", [](DictRef dict, DictRef more) {
    for (const GenericDict::Entry& entry : more) dict.insert_or_assign(entry.key(), entry.value());
  });
  dicts.add("pop Delete", [](DictRef dict, Value key, ArrayRef<IValue> or_else) {
    IValue value = dict.contains(key) || or_else.empty() ? value_for(dict, key) : or_else[0];
    dict.erase(key);
    return value;
  });
  dicts.add("clear", [](DictRef dict) { dict.clear(); });
}

}  // namespace wick::jit

// The methods of lists, and those that tuples share.

#include <wick/ops.h>

#include "src/io/errors.h"
#include "src/jit/builtins/builtins.h"
#include "src/jit/python.h"

#include <cmath>

namespace wick::jit {
namespace {

using ListRef = const GenericList&;

const IValue* find_in(ListRef list, Value wanted) {
  return std::ranges::find_if(list, [&wanted](Value each) { return python_equal(each, wanted); });
}

int64_t position_in(ListRef list, Value wanted) {
  const IValue* found = find_in(list, wanted);
  require(found != list.end(), "{} is not in the list; check the inputs", python_repr(wanted));
  return found - list.begin();
}

IValue remove_at(ListRef list, int64_t index) {
  const auto place = list.elements().begin() + static_cast<ptrdiff_t>(python_index(index, list.size()));
  IValue removed = std::move(*place);
  list.elements().erase(place);
  return removed;
}

GenericList extended(ListRef list, Value more) {
  for (IValue& each : elements_of(more).vec()) list.push_back(std::move(each));
  return list;
}

GenericList repeated(ListRef list, int64_t times) {
  const GenericList all;
  if (list.empty() || times <= 0) return all;
  io::require_memory(std::min<uint64_t>(times, (uint64_t{1} << 50) / list.size()) * list.size() * sizeof(IValue));
  for (int64_t i = 0; i < times; ++i) extended(all, list);
  return all;
}

GenericList sorted(ListRef list, bool descending) {
  std::ranges::stable_sort(
      list.elements(), [descending](Value a, Value b) { return descending ? python_less(b, a) : python_less(a, b); });
  return list;
}

/// Of two lists, or of the elements of one.
IValue extreme(ArrayRef<IValue> arguments, bool largest) {
  const GenericList choices = arguments.size() == 1 ? elements_of(arguments[0]) : GenericList(arguments.vec());
  require(!choices.empty(), "the list is empty; check the inputs");
  return largest ? *std::ranges::max_element(choices, python_less) : *std::ranges::min_element(choices, python_less);
}

void define_list_changes(Builtins& lists) {
  lists.add("append", [](ListRef list, Value element) {
    list.push_back(element);
    return list;
  });
  lists.add("_set_item", [](ListRef list, int64_t index, Value element) {
    list.set(python_index(index, list.size()), element);
    return list;
  });
  lists.add("insert", [](ListRef list, int64_t index, Value element) {
    const int64_t size = std::ssize(list);
    list.elements().insert(list.elements().begin() + std::clamp(index < 0 ? index + size : index, {}, size), element);
  });
  lists.add("extend add_", [](ListRef list, Value more) { return extended(list, more); });
  lists.add("mul_", [](ListRef list, int64_t times) {
    list.elements() = repeated(list, times).vec();
    return list;
  });
  lists.add("pop Delete", [](ListRef list, optional<int64_t> index) { return remove_at(list, index.value_or(-1)); });
  lists.add("remove", [](ListRef list, Value element) { remove_at(list, position_in(list, element)); });
  lists.add("clear", [](ListRef list) { list.elements().clear(); });
  lists.add("reverse", [](ListRef list) { std::ranges::reverse(list.elements()); });
  lists.add("sort", [](ListRef list, optional<bool> descending) { sorted(list, descending.value_or(false)); });
}

}  // namespace

void define_sequence_builtins(Builtins sequences) {
  using Bound = optional<int64_t>;
  define_list_changes(sequences);
  sequences.add("len", [](Value all) { return elements_of(all).size(); });
  sequences.add("__getitem__ select prim::TupleIndex", [](Value all, int64_t index) {
    if (all.isTuple()) return all.toTupleRef().elements()[python_index(index, all.toTupleRef().size())];
    const GenericList list = all.toList();
    return list.get(python_index(index, list.size()));
  });
  sequences.add("slice", [](ListRef list, Bound start, Bound end, Bound step) {
    const GenericList part;
    for (const size_t position : python_slice(list.size(), start, end, step)) part.push_back(list.get(position));
    return part;
  });
  sequences.add("list copy Size", [](Value all) { return elements_of(all).copy(); });
  sequences.add("add", [](ListRef a, Value b) { return extended(a.copy(), b); });
  sequences.add("mul", [](ListRef list, int64_t times) { return repeated(list, times); });
  sequences.add("sorted", [](ListRef list) { return sorted(list.copy(), false); });

  sequences.add("__contains__", [](ListRef list, Value element) { return find_in(list, element) != list.end(); });
  sequences.add("index", [](ListRef list, Value element) { return position_in(list, element); });
  sequences.add("count", [](ListRef list, Value element) {
    return std::ranges::count_if(list, [&element](Value each) { return python_equal(each, element); });
  });
  sequences.add("prim::min", [](ArrayRef<IValue> arguments) { return extreme(arguments, false); });
  sequences.add("prim::max", [](ArrayRef<IValue> arguments) { return extreme(arguments, true); });
  sequences.add("any", [](ListRef list) { return std::ranges::any_of(list, &IValue::toBool); });
  sequences.add("all", [](ListRef list) { return std::ranges::all_of(list, &IValue::toBool); });
  sequences.add("sum sym_sum", [](ListRef list) {
    const Operator add("add");
    IValue total = 0;
    for (Value each : list) total = add("sum", {std::array{total, each}, {}});
    return total;
  });

  sequences.add("_infer_size broadcast_shapes",
                [](const Dims& a, const Dims& b) { return (empty(a, kMeta) + empty(b, kMeta)).sizes().vec(); });
  sequences.add("_list_to_tensor",
                [](const Dims& integers) { return tensor(IntArrayRef(integers), TensorOptions(kInt).device(kCPU)); });
}

}  // namespace wick::jit

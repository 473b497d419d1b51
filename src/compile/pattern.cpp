#include "src/compile/pattern.h"

#include <algorithm>

namespace wick::compiler {
namespace {

std::vector<int64_t> anchors_of(const Trace& trace) {
  std::vector<int64_t> anchors(trace.buffer_count());
  for (BufferId buffer = 0; buffer < anchors.size(); ++buffer) anchors[buffer] = trace.anchor_of(buffer);
  return anchors;
}

}  // namespace

template <class Value>
Pattern::Symbols<Value>::Symbols(const InternedList<Value>& list, const Symbols* earlier) {
  // Two positions share a symbol if they did before, and their values are equal now.
  std::unordered_map<size_t, size_t> known;
  for (uint32_t position = 0; position < list.ids.size(); ++position) {
    const size_t before = earlier != nullptr ? earlier->symbol_at[position] : 0;
    const size_t symbol = known.try_emplace((before << 32) | list.ids[position], symbols.size()).first->second;
    if (symbol == symbols.size()) {
      const Symbol* const old = earlier != nullptr ? &earlier->symbols[before] : nullptr;
      symbols.push_back(
          {list[position], position, old != nullptr && (old->is_dynamic || old->value != list[position])});
    }
    symbol_at.push_back(symbol);
    first_at.push_back(symbols[symbol].first);
  }
}

template <class Value>
size_t Pattern::Symbols<Value>::mismatch(const InternedList<Value>& list) const {
  for (const Symbol& symbol : symbols) {
    if (!symbol.is_dynamic && symbol.value != list[symbol.first]) return symbol.first;
  }
  for (size_t position = 0; position < first_at.size(); ++position) {
    if (list.ids[position] != list.ids[first_at[position]]) return position;
  }
  return kNone;
}

template struct Pattern::Symbols<TracedShape>;
template struct Pattern::Symbols<TracedArguments>;

Pattern::Integers::Integers(const std::vector<int64_t>& list, const Integers* earlier)
    : values(list), masks(list.size(), -1) {
  for (size_t i = 0; earlier != nullptr && i < list.size(); ++i) {
    if (earlier->is_dynamic(i) || earlier->values[i] != list[i]) masks[i] = 0;
  }
}

size_t Pattern::Integers::mismatch(const std::vector<int64_t>& list) const {
  for (size_t i = 0; i < values.size(); ++i) {
    if (((list[i] ^ values[i]) & masks[i]) != 0) return i;
  }
  return kNone;
}

Pattern::Pattern(const Trace& trace, const Pattern* earlier)
    : structure(trace.structure()),
      shapes(trace.values().shapes, earlier != nullptr ? &earlier->shapes : nullptr),
      arguments(trace.values().arguments, earlier != nullptr ? &earlier->arguments : nullptr),
      offsets(trace.values().offsets, earlier != nullptr ? &earlier->offsets : nullptr),
      byte_counts(trace.values().byte_counts, earlier != nullptr ? &earlier->byte_counts : nullptr),
      numbers(trace.values().numbers, earlier != nullptr ? &earlier->numbers : nullptr),
      anchors(anchors_of(trace), earlier != nullptr ? &earlier->anchors : nullptr) {}

bool Pattern::fits(const Trace& trace) const {
  const bool has_same_counts = trace.launch_count() == arguments.symbol_at.size() &&
                               trace.buffer_count() == numbers.values.size() &&
                               trace.values().offsets.size() == offsets.values.size();
  return has_same_counts && has_sizes_of(trace) && has_numbers_of(trace) && structure == trace.structure();
}

bool Pattern::has_sizes_of(const Trace& trace) const {
  const TracedValues& values = trace.values();
  return shapes.mismatch(values.shapes) == kNone && arguments.mismatch(values.arguments) == kNone &&
         offsets.mismatch(values.offsets) == kNone && byte_counts.mismatch(values.byte_counts) == kNone;
}

bool Pattern::copy_dynamic_values(const Trace& trace, Graph& graph) const {
  const TracedValues& values = trace.values();
  bool has_changed = false;
  for (const ShapeId id : graph.dynamic.shapes) {
    const TracedShape& shape = values.shapes[shapes.symbols[id].first];
    has_changed |= !shape.is(graph.shapes[id].spec);
    graph.shapes[id].spec = shape.spec;
  }
  for (const size_t call : graph.dynamic.calls) {
    const std::vector<IValue>& now = values.arguments[arguments.symbols[call].first].values;
    has_changed = has_changed || (Key() << now) != (Key() << graph.calls[call].values);
    graph.calls[call].values = now;
  }
  for (const ViewId view : graph.dynamic.offsets) graph.views[view].offset = trace.offset_of(view);
  for (const BufferId buffer : graph.dynamic.temporaries) graph.buffers[buffer].nbytes = values.byte_counts[buffer];
  return has_changed;
}

}  // namespace wick::compiler

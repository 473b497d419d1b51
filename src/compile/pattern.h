#pragma once

#include "src/compile/trace.h"

// Note [Dynamic graphs]: a trace has a structure, and values: shapes, offsets, arguments and numbers. The first graph
// of a structure is static, and serves one set of values. When a later trace differs from it, the values that differ
// become dynamic: the next graph reads them from each trace that it serves. As in torch.compile, a size of 0 or 1
// belongs to the structure, so a prompt and a single token never share a graph.
//
// The layers of a model repeat their shapes. So the shapes that have been equal in every trace are one symbol, and a
// graph serves only traces in which they are still equal. A cache that grows then changes a few symbols in each call,
// however many layers there are. Arguments have symbols in the same way.

namespace wick::compiler {

/// The traces that one graph serves.
class Pattern {
 public:
  /// A list of values in which equal ones share a symbol.
  template <class Value>
  struct Symbols {
    struct Symbol {
      Value value;
      /// The first position that has it.
      uint32_t first;
      bool is_dynamic;
    };

    Symbols(const InternedList<Value>& list, const Symbols* earlier);
    /// The first position at which a list of the same length does not fit, or `kNone`.
    size_t mismatch(const InternedList<Value>& list) const;

    std::vector<Symbol> symbols;
    /// For each position: its symbol, and that symbol's first position.
    std::vector<uint32_t> symbol_at;
    std::vector<uint32_t> first_at;
  };

  /// A list of integers, each of which may be dynamic.
  struct Integers {
    Integers(const std::vector<int64_t>& list, const Integers* earlier);
    size_t mismatch(const std::vector<int64_t>& list) const;
    bool is_dynamic(size_t position) const { return masks[position] == 0; }

    std::vector<int64_t> values;
    /// -1 where the value must match, and 0 where it is dynamic.
    std::vector<int8_t> masks;
  };

  /// The narrowest pattern for this trace and all that `earlier` serves, if that is given. It must have the trace's
  /// structure.
  Pattern(const Trace& trace, const Pattern* earlier);

  /// Whether the trace fits. One that does not is usually told apart before its structure is compared.
  bool fits(const Trace& trace) const;

  // These two take a trace with the pattern's structure.

  /// Whether all but its literals fit.
  bool has_sizes_of(const Trace& trace) const;
  bool has_numbers_of(const Trace& trace) const { return numbers.mismatch(trace.values().numbers) == kNone; }

  /// Gives a graph that was made with this pattern the dynamic values of a trace that fits it. Returns whether a
  /// shape or an argument has changed.
  bool copy_dynamic_values(const Trace& trace, Graph& graph) const;

  const Key structure;
  const Symbols<TracedShape> shapes;
  const Symbols<TracedArguments> arguments;
  const Integers offsets;
  const Integers byte_counts;
  const Integers numbers;
  /// These never need to match. A dynamic one marks a tensor that moves within its storage, such as a table's row.
  const Integers anchors;
};

}  // namespace wick::compiler

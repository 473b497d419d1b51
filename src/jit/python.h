#pragma once

#include <wick/core/ivalue.h>

// Python's rules for values of any type.

namespace wick::jit {

/// The elements of a list or a tuple.
GenericList elements_of(const IValue& sequence);

bool python_equal(const IValue& a, const IValue& b);
/// For two numbers, two strings, or two sequences of those.
bool python_less(const IValue& a, const IValue& b);

std::string python_repr(const IValue& value);
/// As `python_repr`, but a string or a device is bare.
std::string python_str(const IValue& value);

/// The position that an index means, counting from the end if it is negative. Throws if there is none.
size_t python_index(int64_t index, size_t size);

/// The positions that a slice selects.
std::vector<size_t> python_slice(size_t size, optional<int64_t> start, optional<int64_t> end, optional<int64_t> step);

/// The length of a `range`.
int64_t python_range_length(int64_t start, int64_t end, int64_t step);

}  // namespace wick::jit

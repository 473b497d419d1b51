#pragma once

#include "src/io/cursor.h"
#include "src/io/pickle/object.h"

namespace wick::io::pickle {

/// The first byte of every pickle of protocol 2 and later.
inline constexpr char kFirstByte = '\x80';

/// Python's `persistent_load`: given a persistent id, it returns the object that is stored outside the pickle.
using Resolver = FunctionRef<Object*(Object& identity)>;

/// Builds the data of the pickle at `cursor`, of protocol 1 to 5, and moves past it. It runs nothing: see globals.h.
Object& unpickle(Cursor& cursor, Heap& heap, Resolver resolve);

}  // namespace wick::io::pickle

#pragma once

#include <wick/core/export.h>

// Note [Function table]
//
// Each public function is declared once, with one of these macros. In a program they expand to an ordinary prototype.
// src/call/table.cpp defines them otherwise and includes the same headers, which turns each declaration into a row of
// the table that `wick::call`, the reference and the tests read.

#ifndef WICK_FUNCTION

/// Declares a function. `overload` is ATen's name for this signature, such as ".Tensor", or "" for its default one.
/// The signature follows as `(parameters) -> Result`, with ATen's names and defaults for the parameters.
#define WICK_FUNCTION(name, overload, ...) WICK_API auto name __VA_ARGS__

/// Declares a method of `Tensor` in the same way. Its row takes `self` first.
#define WICK_METHOD(name, overload, ...) auto name __VA_ARGS__

/// These describe the function or the method that is declared next, with its other overloads and its in-place and
/// `_out` forms.
#define WICK_DOC(text) static_assert(true)
#define WICK_METHOD_DOC(text) static_assert(true)

/// Starts a header's section of the reference. `note` says what holds for all of its functions.
#define WICK_FAMILY(title, note) static_assert(true)

#endif

/// Follows the name of a parameter whose default only `wick::call` can use, since in C++ it would make calls ambiguous.
#define WICK_DEFAULT(value)

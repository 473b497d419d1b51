#pragma once

#include <wick/call.h>

// The two halves of `call`, for an interpreter that looks a name up once and calls it many times.

namespace wick {

/// The rows of a function such as "add". There are none if Wick lacks it.
WICK_API ArrayRef<const FunctionSchema*> overloads_of(std::string_view function);

/// `name` is for the error if none fits.
WICK_API IValue call_first_that_fits(std::string_view name, ArrayRef<const FunctionSchema*> candidates,
                                     ArrayRef<IValue> arguments, const KeywordArguments& keywords);

}  // namespace wick

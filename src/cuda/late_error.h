#pragma once

#include <wick/core/error.h>

namespace wick::detail {

/// What a wait for a GPU throws for a mistake that an earlier kernel has found.
class WICK_API LateError : public Error {
 public:
  using Error::Error;
};

}  // namespace wick::detail

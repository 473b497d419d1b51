#pragma once

#include "src/io/pickle/object.h"

namespace wick::io::pickle {

/// Lists the tensors and plain values under `root`. A key joins the dict keys and list positions that lead there with
/// dots. A list of numbers stays one value.
Contents flatten(Object& root);

}  // namespace wick::io::pickle

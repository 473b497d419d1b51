#pragma once

// For operators and devices that live outside the library: `Op` and its derivative, the pieces that rules are made
// of, `Backend`, the built-in primitives on which a backend registers its kernels, and backends for `compile`.

#include <wick/compile/backend.h>
#include <wick/dispatch/backend.h>
#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/ops.h>

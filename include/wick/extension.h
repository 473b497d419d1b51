#pragma once

// For operators and devices that live outside the library: `Op` and its derivative, the pieces that rules are made
// of, `Backend`, the built-in primitives on which a backend registers its kernels, and backends for `compile`.

#include <wick/compile/backend.h>
#include <wick/dispatch/backend.h>
#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/primitives/attention.h>
#include <wick/primitives/convolution.h>
#include <wick/primitives/copy.h>
#include <wick/primitives/create.h>
#include <wick/primitives/index.h>
#include <wick/primitives/loss.h>
#include <wick/primitives/matrix.h>
#include <wick/primitives/normalization.h>
#include <wick/primitives/optimizer.h>
#include <wick/primitives/pointwise.h>
#include <wick/primitives/pooling.h>
#include <wick/primitives/random.h>
#include <wick/primitives/rearrange.h>
#include <wick/primitives/reduce.h>
#include <wick/primitives/softmax.h>
#include <wick/primitives/sort.h>
#include <wick/primitives/view.h>

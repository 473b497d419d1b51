#pragma once

// A training loop, and what goes with one. docs/training.md describes them.

#include <wick/autograd/checkpoint.h>
#include <wick/train/callbacks.h>
#include <wick/train/fit.h>
#include <wick/train/history.h>
#include <wick/train/metrics.h>
#include <wick/train/summary.h>

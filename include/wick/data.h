#pragma once

// A dataset holds examples, a sampler picks those of each batch, transforms prepare them, and a loader drives all
// three.

#include <wick/data/chunks.h>
#include <wick/data/dataset.h>
#include <wick/data/example.h>
#include <wick/data/loader.h>
#include <wick/data/mnist.h>
#include <wick/data/samplers.h>
#include <wick/data/stateful.h>
#include <wick/data/transforms.h>

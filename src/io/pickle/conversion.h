#pragma once

#include "src/io/pickle/object.h"
#include "src/io/script_classes.h"

namespace wick::io::pickle {

/// The names of the parameters and buffers of a TorchScript class, or null if they are not known.
using ScriptState = FunctionRef<const Names*(const Global& type)>;

/// Names what lies under `root`: by dict keys, list positions and attributes, and in a module as its state dict does.
/// A list of numbers stays one value. Time and memory are linear in the number of objects, however they are shared.
Contents to_contents(Object& root, ScriptState script_state);

}  // namespace wick::io::pickle

#pragma once

// The library's own operators and kernels are registered by explicit calls and not by static initialisers, so that a
// static library needs no whole-archive flag.

namespace wick {

/// Registers the built-in operators and kernels, once. Every other registration comes later, so it cannot take a
/// built-in name.
void load_builtins();
/// Whether this thread is inside `load_builtins`.
bool is_loading_builtins();

/// Enters every built-in primitive in the registry.
void register_primitives();

namespace cpu {

void register_backend();

/// The function that registers the kernels of the instruction set in use. Throws if WICK_CPU_TARGET cannot be met.
using RegisterKernels = void (*)();
RegisterKernels choose_kernels();

}  // namespace cpu
}  // namespace wick

#pragma once

// Note [Registering kernels]: a source of kernels defines `void register_NAME_kernels()`, which puts them in their
// operators' slots. The build finds those functions (cmake/kernel_registration.cmake) and lists them in
// WICK_KERNEL_FAMILIES, so a new source needs no edit elsewhere. Written in a function, that macro calls them all.

#define WICK_FAMILY_ROW(name)       \
  void register_##name##_kernels(); \
  register_##name##_kernels();

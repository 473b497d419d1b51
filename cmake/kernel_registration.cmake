# Kernels are registered by explicit calls and not by static initialisers, so that a static library needs no
# whole-archive flag. This finds the functions to call, so that nobody keeps a list of them.

# wick_register_kernels(CALLER SOURCE...): finds each `void register_NAME_kernels() {` in the sources, and compiles CALLER with
# WICK_KERNEL_FAMILIES defined as `WICK_FAMILY_ROW(NAME)` for each of them.
function(wick_register_kernels caller)
  set(rows "")
  foreach(source IN LISTS ARGN)
    file(READ ${source} text)
    string(REGEX MATCHALL "\nvoid register_[a-z0-9_]+_kernels\\(\\) {" definitions "${text}")
    list(TRANSFORM definitions REPLACE "^\nvoid register_(.+)_kernels.*" "WICK_FAMILY_ROW(\\1)")
    string(APPEND rows ${definitions})
  endforeach()
  # An edit may add or remove such a function.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set_property(SOURCE ${caller} APPEND PROPERTY COMPILE_DEFINITIONS "WICK_KERNEL_FAMILIES=${rows}")
endfunction()

# Precompiled standard headers, which are a quarter of the time that a source takes.

# ccache passes over a source that has one, unless CCACHE_SLOPPINESS allows it, as the sanitizers' presets do. Even then
# a build as a subproject could not share its objects. clang-tidy and clangd cannot read g++'s.
set(wick_precompiles_by_default OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(wick_precompiles_by_default ON)
endif()
option(WICK_PRECOMPILE "Precompile the standard headers" ${wick_precompiles_by_default})

# wick_precompile(TARGET [HEADER...]): Wick's own headers are left out, so that editing one rebuilds only its users.
function(wick_precompile target)
  if(WICK_PRECOMPILE)
    set(standard algorithm array atomic bit chrono cmath functional map memory mutex numeric optional ostream span string
                 unordered_map variant vector)
    list(TRANSFORM standard REPLACE ".+" "<\\0>")
    target_precompile_headers(${target} PRIVATE ${standard} ${ARGN})
  endif()
endfunction()

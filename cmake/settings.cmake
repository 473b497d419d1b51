# The settings for all of Wick's code. They are scoped to its directory, so a parent project keeps its own.

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build libwick.so rather than libwick.a" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
elseif(NOT DEFINED BUILD_SHARED_LIBS)
  set(BUILD_SHARED_LIBS ON)
endif()

# Unoptimised kernels are too slow to use, so they take an explicit build type.
get_property(wick_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(NOT CMAKE_BUILD_TYPE AND NOT wick_multi_config)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  else()
    string(PREPEND CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS_RELEASE} ")
    set(wick_supplies_release_flags ON)
  endif()
endif()

# Generated sources have the same path from the top of the build whether or not Wick is a subproject, so ccache serves both.
set(wick_generated_dir ${CMAKE_BINARY_DIR}/wick-generated)

set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;$<$<BOOL:${WICK_WERROR}>:-Werror>>")
# By default g++ starts to collect its garbage at 128 MB, which takes 7% of a large unit's time.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=786432>)

# Sets `result` to an option that selects the optimisation `level`, and does nothing in a Debug or MinSizeRel build.
function(wick_optimization_option result level)
  set(${result} "$<$<NOT:$<CONFIG:Debug,MinSizeRel>>:${level}>" PARENT_SCOPE)
endfunction()

# One executable for each folder, test_FOLDER, made of every source file in it.

# What support/main.cpp returns when the processor lacks the instruction set that WICK_CPU_TARGET names, or
# the machine the GPU that WICK_TEST_DEVICE asks for.
set(wick_skip_code 77)

file(GLOB wick_support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${wick_support_sources})
target_link_libraries(test_support PUBLIC wick::wick GTest::gtest Threads::Threads)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC WICK_SKIP_CODE=${wick_skip_code})
# Optimising a test takes longer than running it unoptimised.
target_compile_options(test_support PUBLIC -O0)

# ccache passes over a source with a precompiled header unless CCACHE_SLOPPINESS allows it, as the scripts' does.
set(wick_precompiles_by_default OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND (NOT CMAKE_CXX_COMPILER_LAUNCHER OR "$ENV{CCACHE_SLOPPINESS}" MATCHES pch_defines))
  set(wick_precompiles_by_default ON)
endif()
option(WICK_PRECOMPILE "Precompile the headers that most tests include" ${wick_precompiles_by_default})
if(WICK_PRECOMPILE)
  target_precompile_headers(test_support PRIVATE <gtest/gtest.h> <filesystem> <fstream> <random> <thread> <wick/autograd.h>
                                                 <wick/nn.h> <wick/ops.h> <wick/optim.h>)
endif()

# These files are optimised all the same, because they touch every element of every sample.
set_source_files_properties(support/tensors.cpp ops/harness/placement.cpp kernels/gemm_test.cpp
                            PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
# So are these. They work on the references' own arrays and never on a tensor's memory, so a sanitizer would only slow them.
set_source_files_properties(ops/harness/array.cpp ops/harness/inputs.cpp ops/harness/random_checks.cpp ops/harness/row.cpp
                            ops/harness/trial.cpp ops/rows/reduce.cpp ops/rows/index.cpp ops/rows/sequence.cpp
                            ops/rows/statistics.cpp kernels/conv_reference.cpp
                            PROPERTIES COMPILE_OPTIONS "-O1;-fno-sanitize=all" SKIP_PRECOMPILE_HEADERS ON)

set_source_files_properties(support/source_path.cpp PROPERTIES COMPILE_DEFINITIONS WICK_ROOT="${PROJECT_SOURCE_DIR}"
                                                               SKIP_PRECOMPILE_HEADERS ON)
# The linker takes main.cpp from the archive only for a program that has no `main` of its own.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
wick_unity_build(test_support)

function(wick_add_test name folder filter)
  add_test(NAME ${name} COMMAND test_${folder} --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${wick_skip_code} TIMEOUT 900 ${ARGN})
endfunction()

# Suites with "Thread" in their name run apart, under the label `threading`, which is what TSan runs.
set(wick_threading_suite "^TEST(_F|_P)?\\([A-Za-z0-9]*Thread")
option(WICK_ONLY_THREADING_TESTS "Leave out the files of tests that have no threading suite" OFF)

# The arguments after `sources` are test properties.
function(wick_add_tests name folder sources)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} threaded REGEX ${wick_threading_suite})
    if(threaded)
      wick_add_test(${name} ${folder} -*Thread*.* ${ARGN})
      wick_add_test(${name}.threading ${folder} *Thread*.* LABELS threading ${ARGN})
      return()
    endif()
  endforeach()
  wick_add_test(${name} ${folder} * ${ARGN})
endfunction()

# Removes each file of tests that has no such suite from the list in `variable`.
function(wick_keep_threading_tests variable)
  foreach(source IN LISTS ${variable})
    file(STRINGS ${source} threaded REGEX ${wick_threading_suite})
    if(source MATCHES "_test\\.cpp$" AND NOT threaded)
      list(REMOVE_ITEM ${variable} ${source})
    endif()
  endforeach()
  return(PROPAGATE ${variable})
endfunction()

function(wick_add_test_program folder)
  add_executable(test_${folder} ${ARGN})
  target_link_libraries(test_${folder} PRIVATE test_support wick::torch fmt::fmt ZLIB::ZLIB)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP tests/${folder})
  wick_unity_build(test_${folder})
  if(WICK_PRECOMPILE)
    target_precompile_headers(test_${folder} REUSE_FROM test_support)
  endif()
endfunction()

foreach(folder core dispatch autograd ops kernels nn optim data io compile jit train oracle)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /io/samples/)
  if(WICK_ONLY_THREADING_TESTS)
    wick_keep_threading_tests(sources)
  endif()
  if(NOT sources)
    continue()
  endif()
  wick_add_test_program(${folder} ${sources})

  if(folder MATCHES "^(ops|kernels|compile|oracle)$")
    foreach(simd IN LISTS WICK_CPU_TARGETS)
      wick_add_tests(${folder}.${simd} ${folder} "${sources}" ENVIRONMENT WICK_CPU_TARGET=${simd})
    endforeach()
  else()
    wick_add_tests(${folder} ${folder} "${sources}")
  endif()
endforeach()
# The kernels that have a choice of instructions also run as they would on a processor without the newer ones.
foreach(simd IN LISTS WICK_CPU_TARGETS)
  if(NOT simd STREQUAL "portable")
    wick_add_test(kernels.${simd}.no_extensions kernels Quantized.*:Gemm.BFloat16*)
    set_property(TEST kernels.${simd}.no_extensions PROPERTY ENVIRONMENT WICK_CPU_TARGET=${simd} WICK_CPU_EXTENSIONS=0)
  endif()
endforeach()
target_link_libraries(test_train PRIVATE nlohmann_json::nlohmann_json)

add_executable(write_samples EXCLUDE_FROM_ALL io/samples/write.cpp)
target_link_libraries(write_samples PRIVATE wick::torch)

# scripts/fuzz compiles these itself. The target puts them in compile_commands.json, for editors and clang-tidy.
file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fuzz_targets PRIVATE test_support fmt::fmt)

add_subdirectory(programs)
add_subdirectory(docs)
add_subdirectory(compile_errors)

if(wick_has_cuda)
  file(GLOB sources CONFIGURE_DEPENDS cuda/*.cpp)
  wick_add_test_program(cuda ${sources})
  # These are skipped on a machine without a GPU.
  wick_add_test(gpu.ops ops Every*:OperatorTable.* ENVIRONMENT WICK_TEST_DEVICE=cuda)
  wick_add_test(gpu.oracle oracle Oracle.* ENVIRONMENT WICK_TEST_DEVICE=cuda)
  wick_add_test(gpu.compile compile RandomFunctions.* ENVIRONMENT WICK_TEST_DEVICE=cuda)
  wick_add_test(gpu.train train * ENVIRONMENT WICK_TEST_DEVICE=cuda)
  wick_add_test(gpu.cuda cuda * ENVIRONMENT WICK_TEST_DEVICE=cuda RUN_SERIAL ON)
  add_subdirectory(cuda_sim)
endif()
if(WICK_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(TARGET wick_distributed)
  add_subdirectory(distributed)
endif()

# The targets wick::wick and wick::torch.

find_package(Threads REQUIRED)
find_package(fmt 9 QUIET)
find_package(hwy 1.0 QUIET)
if(SKBUILD)
  find_library(ZLIB_LIBRARY NAMES libz.a z)
endif()
find_package(ZLIB QUIET)
find_package(nlohmann_json 3.11 QUIET)
foreach(package fmt hwy ZLIB nlohmann_json)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "Wick needs fmt 9, Highway 1.0, zlib and nlohmann-json 3.11, and CMake found no suitable "
                        "${package}. On Debian: apt install libfmt-dev libhwy-dev zlib1g-dev nlohmann-json3-dev")
  endif()
endforeach()

# KISS FFT's C++ class is one header. LAPACKE is loaded on first use, so only its header is needed here.
find_path(WICK_KISSFFT_INCLUDE_DIR kissfft/kissfft.hh)
find_path(WICK_LAPACKE_INCLUDE_DIR lapacke.h)
find_path(WICK_DLPACK_INCLUDE_DIR dlpack/dlpack.h)
mark_as_advanced(WICK_KISSFFT_INCLUDE_DIR WICK_LAPACKE_INCLUDE_DIR WICK_DLPACK_INCLUDE_DIR)
if(NOT WICK_KISSFFT_INCLUDE_DIR OR NOT WICK_LAPACKE_INCLUDE_DIR OR NOT WICK_DLPACK_INCLUDE_DIR)
  message(FATAL_ERROR "Wick needs the headers of KISS FFT, LAPACKE and DLPack. "
                      "On Debian: apt install libkissfft-dev liblapacke-dev libdlpack-dev")
endif()

# The settings for every file of the library.
function(wick_library_settings target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                       PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${WICK_KISSFFT_INCLUDE_DIR} ${WICK_LAPACKE_INCLUDE_DIR}
                                                      ${WICK_DLPACK_INCLUDE_DIR})
  # Fused multiply-adds are written out where they are wanted, so that results do not depend on the optimiser.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off -fno-math-errno
                                           -fno-trapping-math -fno-semantic-interposition -fno-plt>)
  # When g++ 12 vectorises straight-line code, it leaves out a rounding from double to float and back.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-tree-slp-vectorize>)
  target_link_libraries(${target} PRIVATE fmt::fmt hwy::hwy Threads::Threads)
  # The shared and the static library compile alike, so a compiler cache serves both.
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                             POSITION_INDEPENDENT_CODE ON DEFINE_SYMBOL "")
endfunction()

file(GLOB_RECURSE wick_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER wick_sources EXCLUDE REGEX "/src/distributed/[^/]*$")
file(GLOB wick_kernel_sources CONFIGURE_DEPENDS kernels/common/*.cpp kernels/cpu/*.cpp kernels/cpu/lapack/*.cpp
                                                 kernels/composed/*.cpp)
file(GLOB_RECURSE wick_simd_sources CONFIGURE_DEPENDS kernels/cpu/simd/*.cpp)

include(${CMAKE_CURRENT_LIST_DIR}/kernel_registration.cmake)
wick_register_kernels(kernels/cpu/register.cpp ${wick_kernel_sources})
wick_register_kernels(kernels/cpu/simd/register.cpp ${wick_simd_sources})

add_library(wick ${wick_sources} ${wick_kernel_sources})
add_library(wick::wick ALIAS wick)
wick_library_settings(wick)
target_link_libraries(wick PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# Packed relocations save 400 kB of the library, and time to load it. glibc reads them from 2.36 on.
include(CheckCXXSourceCompiles)
block()
  set(CMAKE_REQUIRED_LINK_OPTIONS LINKER:-z,pack-relative-relocs,--fatal-warnings)
  check_cxx_source_compiles("#include <features.h>\nstatic_assert(__GLIBC_PREREQ(2, 36), \"\");\nint main() {}" WICK_PACKS_RELOCATIONS)
endblock()

# The settings for a library that programs link.
function(wick_public_library target)
  # Before 1.0, each minor version may break the ABI.
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(BUILD_SHARED_LIBS)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    # --as-needed leaves out libhwy, which only Highway's debug assertions call and which takes 5 ms to load.
    # nodelete keeps the code of Wick's threads and handlers in place after a plugin that links it is closed.
    target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions,--as-needed,-z,nodelete,--version-script=${exports})
    target_link_options(${target} PRIVATE $<$<BOOL:${WICK_PACKS_RELOCATIONS}>:LINKER:-z,pack-relative-relocs>)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  endif()
endfunction()

wick_public_library(wick)
# Definitions go only to the sources that read them, so that ccache can share the other objects between configurations.
list(TRANSFORM WICK_CPU_TARGETS PREPEND WICK_HAS_ OUTPUT_VARIABLE wick_target_definitions)
list(TRANSFORM wick_target_definitions TOUPPER)
set_source_files_properties(kernels/cpu/backend.cpp PROPERTIES COMPILE_DEFINITIONS "${wick_target_definitions}")
set_source_files_properties(src/dispatch/cuda_module.cpp PROPERTIES COMPILE_DEFINITIONS
                            $<$<NOT:$<BOOL:${BUILD_SHARED_LIBS}>>:WICK_STATIC_LIBRARY>)
wick_unity_build(wick)

# wick::torch adds LibTorch's header names and namespaces.
add_library(wick_torch INTERFACE)
add_library(wick::torch ALIAS wick_torch)
set_target_properties(wick_torch PROPERTIES EXPORT_NAME torch)
include(${CMAKE_CURRENT_LIST_DIR}/libtorch_headers.cmake)
target_include_directories(wick_torch INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/wick/compat>
                                                $<BUILD_INTERFACE:${wick_libtorch_headers}>)
target_link_libraries(wick_torch INTERFACE wick)

# The kernels under kernels/cpu/simd are compiled once for each instruction set: see Note [SIMD targets].
foreach(simd IN LISTS WICK_CPU_TARGETS)
  add_library(wick_${simd} OBJECT ${wick_simd_sources})
  wick_library_settings(wick_${simd})
  wick_unity_build(wick_${simd})
  target_compile_definitions(wick_${simd} PRIVATE WICK_SIMD=${simd} HWY_COMPILE_ONLY_STATIC
                                                  HWY_BASELINE_TARGETS=${wick_highway_target_${simd}})
  target_sources(wick PRIVATE $<TARGET_OBJECTS:wick_${simd}>)
endforeach()

# Beside a vector instruction set, the portable kernels are only a fallback, and -O3 would triple their time to compile
# and their size.
if(TARGET wick_portable AND NOT WICK_CPU_TARGETS STREQUAL "portable")
  wick_optimization_option(wick_fallback_level -Os)
  target_compile_options(wick_portable PRIVATE ${wick_fallback_level})
endif()

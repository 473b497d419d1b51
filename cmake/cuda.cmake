# The CUDA backend: the module wick_cuda, which libwick loads on first use. Sets `wick_has_cuda`.

set(WICK_CUDA AUTO CACHE STRING "Build the CUDA backend: AUTO (if the toolkit and cuDNN are found), ON or OFF")
set_property(CACHE WICK_CUDA PROPERTY STRINGS AUTO ON OFF)
string(TOUPPER "${WICK_CUDA}" wick_cuda_choice)
set(wick_has_cuda OFF)

macro(wick_skip_cuda reason)
  if(wick_cuda_choice STREQUAL "AUTO")
    message(STATUS "Wick is built without CUDA because ${reason}.")
    return()
  endif()
  message(FATAL_ERROR "WICK_CUDA is ${WICK_CUDA}, but ${reason}.")
endmacro()

if(NOT WICK_CUDA)
  return()
endif()
if(NOT BUILD_SHARED_LIBS)
  wick_skip_cuda("a static library is CPU-only; pass -DBUILD_SHARED_LIBS=ON")
endif()

# The module is several times as large as the rest of a wheel, and takes minutes to compile.
if(SKBUILD AND wick_cuda_choice STREQUAL "AUTO")
  execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE wick_lacks_gpu OUTPUT_QUIET ERROR_QUIET)
  if(wick_lacks_gpu)
    wick_skip_cuda("this machine has no GPU; set WICK_CUDA=ON to build the module all the same")
  endif()
endif()

find_package(CUDAToolkit 13 QUIET)
if(NOT CUDAToolkit_FOUND)
  wick_skip_cuda("the CUDA toolkit, 13 or later, was not found; put nvcc on PATH, or set CUDAToolkit_ROOT")
endif()

# A pip wheel has no unversioned library name.
set(wick_cudnn_hints ${CUDNN_ROOT} $ENV{CUDNN_ROOT} ${CUDAToolkit_BIN_DIR}/..)
find_path(WICK_CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${wick_cudnn_hints} PATH_SUFFIXES include)
find_library(WICK_CUDNN_LIBRARY NAMES libcudnn.so.9 HINTS ${wick_cudnn_hints} PATH_SUFFIXES lib lib64)
mark_as_advanced(WICK_CUDNN_INCLUDE_DIR WICK_CUDNN_LIBRARY)
if(NOT WICK_CUDNN_INCLUDE_DIR OR NOT WICK_CUDNN_LIBRARY)
  wick_skip_cuda("cuDNN 9 was not found; install it, or set CUDNN_ROOT")
endif()

if(NOT CUDA_nvrtc_LIBRARY)
  wick_skip_cuda("the toolkit's NVRTC library was not found; install it")
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(ENV{CUDACXX} ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  wick_skip_cuda("nvcc cannot compile a test program; set CUDAHOSTCXX to a compiler that it supports")
endif()

# Enabling the language sets CMAKE_CUDA_ARCHITECTURES to nvcc's default, so a user's choice is read before.
set(wick_chosen_architectures ${CMAKE_CUDA_ARCHITECTURES})
if(NOT wick_chosen_architectures)
  set(wick_chosen_architectures $ENV{CUDAARCHS})
endif()
enable_language(CUDA)
if(wick_supplies_release_flags)
  string(PREPEND CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS_RELEASE} ")
endif()
if(NOT wick_chosen_architectures AND CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
  set(wick_chosen_architectures native)
elseif(NOT wick_chosen_architectures)
  # The oldest that CUDA 13 supports, with PTX that the driver compiles for any later one.
  set(wick_chosen_architectures 75)
endif()
set(WICK_CUDA_ARCHITECTURES "${wick_chosen_architectures}" CACHE STRING "The GPUs to compile for, such as 80;90 or native")

# CMake 3.25 does not know nvcc's option for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(wick_has_cuda ON)

# The settings for every file of the backend, and of its simulation.
function(wick_cuda_settings target)
  wick_library_settings(${target})
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${WICK_CUDNN_INCLUDE_DIR})
endfunction()

# Completes a module that has the kernels, with the host code and all but the CUDA runtime and cuBLAS.
function(wick_cuda_module target)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cuda_exports.map)
  wick_cuda_settings(${target})
  target_link_libraries(${target} PRIVATE wick_cuda_host wick ${WICK_CUDNN_LIBRARY} ${CUDA_nvrtc_LIBRARY})
  target_link_options(${target} PRIVATE LINKER:--as-needed,--version-script=${exports})
  # A sanitizer's runtime comes with the program.
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

file(GLOB_RECURSE wick_cuda_host_sources CONFIGURE_DEPENDS kernels/cuda/*.cpp kernels/common/*.cpp)
file(GLOB_RECURSE wick_cuda_device_sources CONFIGURE_DEPENDS kernels/cuda/*.cu)

wick_register_kernels(kernels/cuda/register.cpp ${wick_cuda_host_sources} ${wick_cuda_device_sources})

add_library(wick_cuda_host OBJECT ${wick_cuda_host_sources})
wick_cuda_settings(wick_cuda_host)
wick_unit(kernels/cuda LEVEL -O2 PATHS kernels/cuda)
# The simulation replaces these with the linker's --wrap, which applies only to calls from another unit.
set_source_files_properties(kernels/cuda/nccl/library.cpp kernels/cuda/cufft/library.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The headers that generated kernels include, as text for NVRTC.
set(wick_embedded "")
foreach(header include/wick/core/export.h include/wick/core/half.h kernels/common/cast.h kernels/common/formulas.h
               kernels/common/integer_math.h kernels/common/math_functions.h kernels/common/special_formulas.h
               kernels/common/special_functions.h kernels/cuda/device/index_divisor.cuh
               kernels/cuda/device/number.cuh kernels/cuda/device/packed.cuh
               kernels/cuda/fused/device/prelude.cuh kernels/cuda/fused/device/standard.cuh src/common/gelu.h)
  file(READ ${header} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  string(REGEX REPLACE "^include/" "" name ${header})
  string(APPEND wick_embedded "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${wick_generated_dir}/embedded/embedded_headers.inc CONTENT "@wick_embedded@" @ONLY)
target_include_directories(wick_cuda_host PRIVATE ${wick_generated_dir}/embedded)
wick_unity_build(wick_cuda_host)

add_library(wick_cuda MODULE ${wick_cuda_device_sources})
wick_cuda_module(wick_cuda)
# The pointwise kernels take as long as all the others, so the two compile side by side.
set_source_files_properties(kernels/cuda/pointwise.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
wick_unity_build(wick_cuda)
target_link_libraries(wick_cuda PRIVATE CUDA::cublas CUDA::cublasLt)
set_target_properties(wick_cuda PROPERTIES CUDA_ARCHITECTURES "${WICK_CUDA_ARCHITECTURES}" CUDA_STANDARD 20
                                           CUDA_RUNTIME_LIBRARY Static CUDA_VISIBILITY_PRESET hidden)
# As on the CPU, fused multiply-adds are written out where they are wanted. Without -Werror, calling a host function
# from a kernel's template would only be a warning.
target_compile_options(wick_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-fmad=false --expt-relaxed-constexpr --extended-lambda
                       -DFMT_USE_CONSTEXPR=1 -Xcompiler=-Wall,-Wextra
                       $<IF:$<BOOL:${WICK_WERROR}>,-Werror=all-warnings,-Werror=cross-execution-space-call>>)

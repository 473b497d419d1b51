# Which of the library's folders are compiled together, and how much each unit is optimised. A unit spends seconds on its
# headers, so there are few; none is so large that a build on many cores waits long for it. A folder that is not named here
# is a unit of its own, optimised as the build type says.

set(WICK_HOST_OPTIMIZATION "" CACHE STRING "An option, such as -Og, that replaces the level of all code but the kernels")

# wick_unit(NAME [LEVEL -ON] PATHS PATH...): a path is a source, or a folder with all below it. A later call overrides an
# earlier one.
function(wick_unit name)
  cmake_parse_arguments(unit "" LEVEL PATHS ${ARGN})
  list(TRANSFORM unit_PATHS APPEND /*.cpp REGEX "/[^./]+$")
  file(GLOB_RECURSE sources ${unit_PATHS})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  if(unit_LEVEL AND WICK_HOST_OPTIMIZATION)
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS ${WICK_HOST_OPTIMIZATION})
  elseif(unit_LEVEL)
    wick_optimization_option(option ${unit_LEVEL})
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS ${option})
  endif()
endfunction()

# Kernels need -O3, which unrolls and vectorises their loops. Those under simd/ are compiled for each instruction set.
set(simd kernels/cpu/simd)
wick_unit(kernels/cpu PATHS kernels/common kernels/cpu)
wick_unit(${simd}/others PATHS ${simd})
wick_unit(${simd}/pointwise PATHS ${simd}/pointwise.cpp ${simd}/convert.cpp)
wick_unit(${simd}/loops PATHS ${simd}/loops.cpp ${simd}/fourier ${simd}/attention ${simd}/recurrence)
wick_unit(${simd}/quantized PATHS ${simd}/quantized)
wick_unit(${simd}/products PATHS ${simd}/conv ${simd}/gemm ${simd}/fused ${simd}/convolution.cpp ${simd}/matrix.cpp)

# This code runs in each call of an operator, and is most of the time of a call on small tensors.
wick_unit(src/dispatch LEVEL -O3 PATHS src/core src/common src/dispatch src/autocast src/autograd src/cuda)
wick_unit(src/ops LEVEL -O3 PATHS src/ops)

# This code runs once for a layer or a step, which only the smallest models notice.
wick_unit(src/compile LEVEL -O2 PATHS src/compile)
wick_unit(src/nn LEVEL -O2 PATHS src/nn src/optim src/data)
wick_unit(src/distributed LEVEL -O2 PATHS src/distributed)

# This code leaves the work to operators and to the system.
wick_unit(src/ops/arrays LEVEL -O1 PATHS src/ops/arrays src/ops/math)
wick_unit(src/ops/layers LEVEL -O1 PATHS src/ops/layers src/autograd/transposes.cpp)
wick_unit(src/ops/linalg LEVEL -Os PATHS src/ops/linalg src/ops/fourier)
wick_unit(kernels/composed LEVEL -O1 PATHS kernels/composed)
wick_unit(kernels/cpu/lapack LEVEL -O2 PATHS kernels/cpu/lapack)
wick_unit(src/nn/instances LEVEL -Os PATHS src/nn/parameter_free_layer.cpp)
wick_unit(src/io LEVEL -O1 PATHS src/io src/train src/profiler)
wick_unit(src/jit/files LEVEL -Os PATHS src/jit)
wick_unit(src/call LEVEL -Os PATHS src/call src/ops/primitives.cpp)

# The interpreter runs many statements for each operator of a scripted model.
wick_unit(src/jit LEVEL -O2 PATHS src/jit/interpreter.cpp src/jit/object.cpp src/jit/operators.cpp src/jit/python.cpp
                                  src/call/call.cpp)

# These sources redefine a macro before they include the public headers, so no other may have included them first.
set_source_files_properties(src/call/table.cpp src/ops/primitives.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

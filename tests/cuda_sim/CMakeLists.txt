# libwick_cuda_sim.so: the CUDA backend's own sources, built for the host against stand-ins for NVIDIA's libraries.

find_package(Boost 1.74 CONFIG QUIET COMPONENTS context)
if(NOT Boost_FOUND)
  message(NOTICE "Wick skips the CUDA simulation because Boost.Context is missing. "
                 "Install it (on Debian: apt install libboost-context-dev).")
  return()
endif()

file(READ h100.json wick_h100_profile)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS h100.json)
file(CONFIGURE OUTPUT h100_profile.h CONTENT [[constexpr const char* kH100Profile = R"(@wick_h100_profile@)";]] @ONLY)

file(READ generated_code.h wick_generated_code)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS generated_code.h)
file(CONFIGURE OUTPUT generated_code.inc CONTENT [[R"header(@wick_generated_code@)header"]] @ONLY)

# The stand-ins that need neither cuDNN nor NVRTC.
add_library(cuda_stand_ins OBJECT cublas.cpp cufft.cpp fiber.cpp graphs.cpp launch.cpp memory.cpp queues.cpp runtime.cpp
                                  threads.cpp virtual_memory.cpp)
wick_cuda_settings(cuda_stand_ins)
target_link_libraries(cuda_stand_ins PUBLIC Boost::context)
target_sources(cuda_stand_ins PRIVATE cublas_lt.cpp gemm.cpp)
wick_unity_build(cuda_stand_ins)

# wick_simulate(SOURCE...): compiles .cu files as C++ in this directory. More optimisation would cost more than it saves.
function(wick_simulate)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
                              "-include;tests/cuda_sim/device_code.h;-fno-strict-aliasing;-Wno-unknown-pragmas;-O1")
endfunction()

wick_simulate(${wick_cuda_device_sources})
add_library(wick_cuda_sim MODULE ${wick_cuda_device_sources} counting.cpp cudnn.cpp cudnn_records.cpp nvrtc.cpp)
wick_cuda_module(wick_cuda_sim)
# driver.cpp says why the module takes the driver's name, and why that file is compiled alone.
target_sources(wick_cuda_sim PRIVATE cudnn_fusion.cpp driver.cpp)
set_source_files_properties(driver.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(wick_cuda_sim PRIVATE LINKER:-soname,libcuda.so.1)
target_include_directories(wick_cuda_sim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(wick_cuda_sim PRIVATE WICK_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(wick_cuda_sim PRIVATE cuda_stand_ins)
foreach(function Create SetStream BackendCreateDescriptor BackendDestroyDescriptor BackendSetAttribute
                 BackendGetAttribute BackendFinalize BackendExecute)
  target_link_options(wick_cuda_sim PRIVATE LINKER:--wrap=cudnn${function})
endforeach()
target_link_options(wick_cuda_sim PRIVATE LINKER:--wrap=nvrtcCreateProgram,--wrap=nvrtcGetCUBIN,--wrap=wick_cufft_function)
find_file(WICK_NCCL_HEADER nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${WICK_CUDNN_INCLUDE_DIR} NO_CMAKE_PATH)
mark_as_advanced(WICK_NCCL_HEADER)
if(WICK_NCCL_HEADER)
  target_sources(wick_cuda_sim PRIVATE nccl.cpp)
  target_link_options(wick_cuda_sim PRIVATE LINKER:--wrap=wick_nccl_function)
else()
  message(NOTICE "Wick skips the tests of its NCCL calls because nccl.h is missing.")
endif()
set_source_files_properties(${PROJECT_SOURCE_DIR}/kernels/cuda/pointwise.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
wick_unity_build(wick_cuda_sim)

# wick_add_simulated_test(NAME FOLDER FILTER [VARIABLE=VALUE...]): unlike on a GPU, a missing device is a failure here.
function(wick_add_simulated_test name folder filter)
  add_test(NAME cuda_sim.${name} COMMAND test_${folder} --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(cuda_sim.${name} PROPERTIES TIMEOUT 1800 ENVIRONMENT
    "WICK_TEST_DEVICE=cuda;WICK_CUDA_MODULE=$<TARGET_FILE:wick_cuda_sim>;CUDA_VISIBLE_DEVICES=0,1;${ARGN}")
endfunction()

# Without the cache, each tensor has margins of its own. With it, work stays queued for longer.
wick_add_simulated_test(ops ops EveryOperator.*:OperatorTable.* WICK_CUDA_CACHE=0)
wick_add_simulated_test(ops.large ops EveryThreadedOperator.* WICK_CUDA_CACHE=0)
wick_add_simulated_test(oracle oracle Oracle.* WICK_CUDA_CACHE=0)
wick_add_simulated_test(compile compile RandomFunctions.* WICK_CUDA_CACHE=0)
wick_add_simulated_test(kernels cuda CudaKernels.*:CudaProducts.*:CudaTraining.* WICK_CUDA_CACHE=0
                        WICK_SIM_MULTIPROCESSORS=132)
wick_add_simulated_test(fixed_segments cuda CudaMemory.*:CudaGraphs.*-*.Expands* WICK_CUDA_EXPANDABLE_SEGMENTS=0)
wick_add_simulated_test(train train *)
wick_add_simulated_test(backend cuda -CudaBillions.*)
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  wick_add_simulated_test(billions cuda CudaBillions.*)
endif()

# What full-size models ask of a GPU, which the simulation counts without running it.
file(GLOB sources CONFIGURE_DEPENDS ../cuda_budgets/*.cpp)
wick_add_test_program(cuda_budgets ${sources})
target_link_libraries(test_cuda_budgets PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(test_cuda_budgets PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(test_cuda_budgets wick_cuda_sim)
wick_add_simulated_test(budgets cuda_budgets * WICK_SIM_COUNT=1)

# The tests of the simulation itself, and of loading a module.
add_library(cuda_other_version MODULE other_version.cpp)
target_link_libraries(cuda_other_version PRIVATE wick::wick)
target_include_directories(cuda_other_version PRIVATE ${PROJECT_SOURCE_DIR})

wick_simulate(planted_faults_test.cu)
wick_add_test_program(cuda_sim loading_test.cpp planted_faults_test.cu)
target_sources(test_cuda_sim PRIVATE cublas_test.cpp)
target_include_directories(test_cuda_sim SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(test_cuda_sim PRIVATE cuda_stand_ins ${CMAKE_DL_LIBS})
target_compile_definitions(test_cuda_sim PRIVATE WICK_SIMULATED_MODULE="$<TARGET_FILE:wick_cuda_sim>"
                                                 WICK_OTHER_VERSION="$<TARGET_FILE:cuda_other_version>"
                                                 WICK_LIBRARY="$<TARGET_FILE:wick>")
add_dependencies(test_cuda_sim wick_cuda_sim cuda_other_version)
wick_add_test(cuda_sim.itself cuda_sim *)

# A sanitizer makes each dlopen its own, so cuDNN's RUNPATH no longer leads to cuDNN's other libraries.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES -fsanitize=)
  return()
endif()

# The simulation replaces the module's own lookups of cuFFT and NCCL, so this program has a copy of them.
set(lookups nvidia_libraries.cpp cufft/library.cpp nccl/library.cpp)
list(TRANSFORM lookups PREPEND ${PROJECT_SOURCE_DIR}/kernels/cuda/)
add_executable(wheels_program wheels/program.cpp ${lookups})
target_include_directories(wheels_program SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${WICK_CUDNN_INCLUDE_DIR})
target_link_libraries(wheels_program PRIVATE test_support fmt::fmt ${WICK_CUDNN_LIBRARY} ${CUDA_nvrtc_LIBRARY}
                                             ${CMAKE_DL_LIBS})
add_test(NAME cuda_sim.wheels COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wheels/run $<TARGET_FILE:wheels_program>
                                      ${CUDA_nvrtc_LIBRARY} ${WICK_CUDNN_LIBRARY})
set_tests_properties(cuda_sim.wheels PROPERTIES TIMEOUT 300 ENVIRONMENT
  "WICK_CUDA_MODULE=$<TARGET_FILE:wick_cuda_sim>;WICK_SIM_COUNT=1;CUDA_VISIBLE_DEVICES=0")

# libraries.py compiles the same sources against LibTorch.
file(GLOB cases CONFIGURE_DEPENDS cases/*.cpp)
add_executable(wick_bench EXCLUDE_FROM_ALL ${cases})
target_include_directories(wick_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(wick_bench PRIVATE wick::torch benchmark::benchmark)
wick_unity_build(wick_bench)

find_package(OpenBLAS CONFIG QUIET)
if(OpenBLAS_FOUND)
  add_executable(wick_limits EXCLUDE_FROM_ALL limits.cpp)
  target_include_directories(wick_limits SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(wick_limits PRIVATE wick::wick benchmark::benchmark ${OpenBLAS_LIBRARIES})
  # ISO C++ keeps a product and a sum apart unless it is told otherwise.
  target_compile_options(wick_limits PRIVATE -ffp-contract=fast)
endif()

add_executable(wick_files_bench EXCLUDE_FROM_ALL files.cpp)
target_link_libraries(wick_files_bench PRIVATE wick::wick)

add_executable(wick_streaming_bench EXCLUDE_FROM_ALL streaming.cpp)
target_link_libraries(wick_streaming_bench PRIVATE wick::wick)

add_executable(wick_exported_bench EXCLUDE_FROM_ALL exported.cpp)
add_executable(wick_twins_bench EXCLUDE_FROM_ALL exported_twins.cpp)
foreach(target wick_exported_bench wick_twins_bench)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE wick::torch)
endforeach()

if(TARGET wick_llama)
  add_executable(wick_language_model_bench EXCLUDE_FROM_ALL language_model.cpp)
  target_link_libraries(wick_language_model_bench PRIVATE wick_llama)
endif()

if(TARGET wick::distributed)
  add_executable(wick_distributed_bench EXCLUDE_FROM_ALL distributed.cpp)
  target_include_directories(wick_distributed_bench PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(wick_distributed_bench PRIVATE wick::torch wick::distributed)
endif()

# footprint.py compiles this program itself. The target puts it in compile_commands.json, for editors and clang-tidy.
add_library(wick_five_lines OBJECT EXCLUDE_FROM_ALL five_lines.cpp)
target_link_libraries(wick_five_lines PRIVATE wick::torch)

# scripts/gpu-bundle packs this one. It finds out at run time whether there is a GPU.
add_executable(wick_gpu_bench EXCLUDE_FROM_ALL gpu/cases.cpp gpu/main.cpp)
target_include_directories(wick_gpu_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(wick_gpu_bench PRIVATE wick::torch)
wick_unity_build(wick_gpu_bench)

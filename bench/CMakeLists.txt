# libraries.py compiles the same sources against LibTorch.
add_executable(wick_bench EXCLUDE_FROM_ALL cases.cpp)
target_include_directories(wick_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(wick_bench PRIVATE wick::torch benchmark::benchmark)

# footprint.py compiles this program itself. The target puts it in compile_commands.json, for editors and clang-tidy.
add_library(wick_five_lines OBJECT EXCLUDE_FROM_ALL five_lines.cpp)
target_link_libraries(wick_five_lines PRIVATE wick::torch)

# scripts/gpu-bundle packs this one. It finds out at run time whether there is a GPU.
add_executable(wick_gpu_bench EXCLUDE_FROM_ALL gpu/cases.cpp)
target_include_directories(wick_gpu_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(wick_gpu_bench PRIVATE wick::torch)

add_executable(tensor_basics tensor_basics.cpp)
target_link_libraries(tensor_basics PRIVATE wick::wick)

add_executable(linear_regression linear_regression.cpp)
target_link_libraries(linear_regression PRIVATE wick::wick)

add_executable(fashion_mnist fashion_mnist/flags.cpp fashion_mnist/main.cpp fashion_mnist/progress_bar.cpp)
target_link_libraries(fashion_mnist PRIVATE wick::torch CLI11::CLI11)
# Optimising CLI11 would only make the demo slower to build.
set_source_files_properties(fashion_mnist/flags.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(WICK_BUILD_TESTS)
  include(tests.cmake)
endif()

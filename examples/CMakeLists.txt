foreach(example tensor_basics linear_regression transformer_encoder custom_op custom_device)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE wick::wick)
endforeach()

add_executable(resnet18 resnet18/main.cpp)
target_link_libraries(resnet18 PRIVATE wick::torch)

add_executable(fashion_mnist fashion_mnist/flags.cpp fashion_mnist/main.cpp fashion_mnist/progress_bar.cpp)
target_link_libraries(fashion_mnist PRIVATE wick::torch CLI11::CLI11)
# Optimising CLI11 would only make the demo slower to build.
set_source_files_properties(fashion_mnist/flags.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(WICK_BUILD_TESTS)
  include(tests.cmake)
endif()

# A project that was written for LibTorch, and does not know of Wick.
cmake_minimum_required(VERSION 3.18)
project(libtorch_project CXX)

find_package(Torch 2.1 REQUIRED)
set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} ${TORCH_CXX_FLAGS}")
message(STATUS "Torch ${Torch_VERSION} is in ${TORCH_INSTALL_PREFIX}")

add_executable(by_variable main.cpp)
target_link_libraries(by_variable "${TORCH_LIBRARIES}")
set_property(TARGET by_variable PROPERTY CXX_STANDARD 14)

add_executable(by_target main.cpp)
target_link_libraries(by_target PRIVATE torch)
set_target_properties(by_target PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON)

# A project outside Wick. It takes Wick from WICK_SOURCE_DIR, from WICK_GIT_URL, or else from an installation.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

# Wick's targets must raise this to C++20.
set(CMAKE_CXX_STANDARD 17)

function(describe_settings result)
  get_directory_property(options COMPILE_OPTIONS)
  set(${result} "${CMAKE_BUILD_TYPE}|${CMAKE_CXX_FLAGS}|${CMAKE_CXX_STANDARD}|${BUILD_SHARED_LIBS}|${options}"
      PARENT_SCOPE)
endfunction()

describe_settings(before)
if(WICK_SOURCE_DIR)
  add_subdirectory(${WICK_SOURCE_DIR} wick)
elseif(WICK_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(wick GIT_REPOSITORY ${WICK_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(wick)
else()
  find_package(wick 0.1 REQUIRED)
endif()
describe_settings(after)

if(NOT before STREQUAL after)
  message(FATAL_ERROR "Wick changed this project's settings from '${before}' to '${after}'")
endif()
if(WICK_BUILD_TESTS OR WICK_BUILD_EXAMPLES OR WICK_BUILD_BENCHMARKS)
  message(FATAL_ERROR "Wick builds more than its library in a subproject")
endif()
get_target_property(type wick::wick TYPE)
if(NOT type STREQUAL EXPECTED_TYPE)
  message(FATAL_ERROR "wick::wick is a ${type}, not a ${EXPECTED_TYPE}")
endif()

add_executable(uses_wick uses_wick.cpp)
target_link_libraries(uses_wick PRIVATE wick::wick)

add_executable(uses_torch uses_torch.cpp)
target_link_libraries(uses_torch PRIVATE wick::torch)

add_executable(asks_for_cuda asks_for_cuda.cpp)
target_link_libraries(asks_for_cuda PRIVATE wick::wick)

option(EXPECTS_DISTRIBUTED "Whether this Wick has wick::distributed" ON)
if(EXPECTS_DISTRIBUTED)
  add_executable(uses_distributed uses_distributed.cpp)
  target_link_libraries(uses_distributed PRIVATE wick::distributed)
elseif(TARGET wick::distributed)
  message(FATAL_ERROR "wick::distributed is offered, though its library is not installed")
endif()

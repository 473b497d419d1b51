cmake_minimum_required(VERSION 3.25)
project(wick VERSION 0.1.0 DESCRIPTION "A small, fast tensor library with LibTorch's API" LANGUAGES CXX)

option(WICK_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WICK_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/library.cmake)

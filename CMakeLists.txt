cmake_minimum_required(VERSION 3.25)

file(STRINGS include/wick/version.h wick_version REGEX "^#define WICK_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM wick_version REPLACE "^.* " "")
list(JOIN wick_version . wick_version)
project(wick VERSION ${wick_version} DESCRIPTION "A small, fast tensor library with LibTorch's API" LANGUAGES CXX)

option(WICK_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WICK_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(WICK_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WICK_INSTALL "Add the install rules" ON)
option(WICK_WERROR "Treat warnings as errors" OFF)

include(cmake/settings.cmake)
include(cmake/library.cmake)

# Adds `directory` if `option` is on and `package` is present. The library builds without any of these packages.
function(wick_add_part option directory package debian_packages)
  if(NOT ${option} OR NOT EXISTS ${PROJECT_SOURCE_DIR}/${directory}/CMakeLists.txt)
    return()
  endif()
  find_package(${package} CONFIG QUIET)
  if(${package}_FOUND)
    add_subdirectory(${directory})
  else()
    message(WARNING "Wick skips ${directory}/ because ${package} is missing. "
                    "Install it (on Debian: apt install ${debian_packages}), or pass -D${option}=OFF.")
  endif()
endfunction()

if(WICK_BUILD_TESTS)
  enable_testing()
endif()
wick_add_part(WICK_BUILD_TESTS tests GTest "libgtest-dev libgmock-dev")
wick_add_part(WICK_BUILD_EXAMPLES examples CLI11 libcli11-dev)
wick_add_part(WICK_BUILD_BENCHMARKS bench benchmark libbenchmark-dev)

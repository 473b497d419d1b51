# The checks on the built library. tests/packaging/run checks the ways to consume it, which takes builds of its own.

if(BUILD_SHARED_LIBS)
  add_test(NAME packaging.exports
           COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:wick>
                                    -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
endif()

# Programs that use most of the headers' templates compile cleanly with each compiler, and after Qt's headers.
find_program(WICK_CLANG NAMES clang++-19 clang++)
find_program(WICK_GCC g++)
mark_as_advanced(WICK_CLANG WICK_GCC)
foreach(compiler CLANG GCC)
  if(NOT WICK_${compiler})
    continue()
  endif()
  string(TOLOWER ${compiler} name)
  # A compiler cache takes one source at a time.
  foreach(program examples/fashion_mnist/main examples/resnet18/main examples/custom_op examples/custom_device
                  examples/transformer_encoder examples/data_parallel tests/programs/custom_function
                  tests/programs/language_model)
    add_test(NAME packaging.headers.${name}.${program} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
             COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${WICK_${compiler}} -std=c++20 -fsyntax-only -Wall -Wextra -Werror
                     -Iinclude -Iinclude/wick/compat -I${wick_libtorch_headers} -Dslots=
                     -Dsignals=public -Demit= -Dforeach=Q_FOREACH -Dforever=Q_FOREVER ${program}.cpp)
  endforeach()
endforeach()

# This target puts the consumers in compile_commands.json, for editors and clang-tidy.
add_library(wick_consumers OBJECT EXCLUDE_FROM_ALL consumer/asks_for_cuda.cpp consumer/uses_distributed.cpp
                                                   consumer/uses_torch.cpp consumer/uses_wick.cpp
                                                   libtorch_project/main.cpp)
target_link_libraries(wick_consumers PRIVATE wick::torch)

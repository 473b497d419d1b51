# The checks on the built library. tests/packaging/run checks the ways to consume it, which takes builds of its own.

if(BUILD_SHARED_LIBS)
  add_test(NAME packaging.exports
           COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:wick>
                                    -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
endif()

# This target puts the consumers in compile_commands.json, for editors and clang-tidy.
add_library(wick_consumers OBJECT EXCLUDE_FROM_ALL consumer/asks_for_cuda.cpp consumer/uses_torch.cpp
                                                    consumer/uses_wick.cpp)
target_link_libraries(wick_consumers PRIVATE wick::torch)

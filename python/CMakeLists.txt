# The Python package. It is assembled in python/wick of the build directory, and pip installs it as wheel.cmake says.

if(NOT BUILD_SHARED_LIBS)
  message(FATAL_ERROR "The Python package needs the shared library; pass -DBUILD_SHARED_LIBS=ON.")
endif()
find_package(Python 3.10 REQUIRED GLOBAL COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT nanobind_DIR)
  message(FATAL_ERROR "The Python package needs nanobind: run ${Python_EXECUTABLE} -m pip install nanobind")
endif()
find_package(nanobind 3.1 CONFIG REQUIRED)

# The Python sources are links, so an edit needs no build.
set(package ${CMAKE_CURRENT_BINARY_DIR}/wick)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/wick wick/*)
list(FILTER entries EXCLUDE REGEX "^(_C|__pycache__)")
file(GLOB old_entries ${package}/*)
foreach(entry IN LISTS old_entries)
  if(IS_SYMLINK ${entry})
    file(REMOVE ${entry})
  endif()
endforeach()
file(MAKE_DIRECTORY ${package})
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/wick/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(wick_python NB_DOMAIN wick NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP ${sources})
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_target_properties(wick_python PROPERTIES OUTPUT_NAME _C LIBRARY_OUTPUT_DIRECTORY ${package} BUILD_RPATH $ORIGIN/lib
                                             INSTALL_RPATH $ORIGIN/lib VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(wick_python PRIVATE wick fmt::fmt)
target_include_directories(wick_python PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(wick_python SYSTEM PRIVATE ${WICK_DLPACK_INCLUDE_DIR})
# g++ 12 takes the contents of an empty optional for uninitialised, in nanobind's casters.
target_compile_options(wick_python PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
# Unlike a RUNPATH, an RPATH also serves what libwick loads, and LD_LIBRARY_PATH cannot put another libwick before it.
target_link_options(wick_python PRIVATE LINKER:--disable-new-dtags,--as-needed)

# The second unit has the code that runs in each call of an operator.
set(calls arguments errors function_objects functions gil indexing operators overrides sequences tensor tensor_object values)
list(TRANSFORM calls REPLACE .+ binding/\\0.cpp)
wick_unit(python/binding LEVEL -Os PATHS ./binding)
wick_unit(python/binding/calls LEVEL -O2 PATHS ${calls})
wick_unity_build(wick_python)

file(GLOB generator CONFIGURE_DEPENDS stubs/*.py stubs/*.pyi)
add_custom_command(OUTPUT ${package}/_C/__init__.pyi ${package}/_C/aten.pyi DEPENDS wick_python ${generator}
                   COMMAND ${CMAKE_COMMAND} -E env --modify PYTHONPATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}
                           ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/stubs ${package}/_C VERBATIM)
add_custom_target(wick_python_stubs ALL DEPENDS ${package}/_C/__init__.pyi)

include(lapack/lapack.cmake)
if(SKBUILD)
  include(wheel.cmake)
endif()

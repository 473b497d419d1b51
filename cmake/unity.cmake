# Unity builds: several sources are compiled as one unit, so that their headers are parsed, and their inline functions
# optimised, only once. Names in anonymous namespaces must therefore be unique within a unit.
#
# CMake's own UNITY_BUILD is not used for two reasons. It includes the sources by absolute path, so ccache could not share
# objects between clones, and it leaves out every source that has options of its own.

option(WICK_UNITY "Compile related sources together, which is several times faster" ON)

# wick_unity_build(TARGET): call it after the target's sources have been given their properties.
#
# Sources are joined if they have the same options, definitions and UNITY_GROUP, which defaults to their folder. A source
# with SKIP_UNITY_BUILD_INCLUSION is compiled alone.
function(wick_unity_build target)
  if(NOT WICK_UNITY)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.(cpp|cu)$")
  set(units "")
  foreach(source IN LISTS sources)
    foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS UNITY_GROUP SKIP_UNITY_BUILD_INCLUSION)
      get_property(${property} SOURCE ${source} PROPERTY ${property})
    endforeach()
    if(SKIP_UNITY_BUILD_INCLUSION)
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    if(NOT UNITY_GROUP)
      cmake_path(GET path PARENT_PATH UNITY_GROUP)
    endif()
    if(COMPILE_OPTIONS OR COMPILE_DEFINITIONS)
      string(MD5 digest "${COMPILE_OPTIONS};${COMPILE_DEFINITIONS}")
      string(SUBSTRING ${digest} 0 4 digest)
      string(APPEND UNITY_GROUP -${digest})
    endif()
    cmake_path(GET path EXTENSION LAST_ONLY extension)
    set(unit ${UNITY_GROUP}${extension})
    list(APPEND units ${unit})
    list(APPEND ${unit}_sources ${source})
    string(APPEND ${unit}_text "#include \"${path}\"\n")
  endforeach()

  get_target_property(sources ${target} SOURCES)
  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    set(file ${wick_generated_dir}/unity/${target}/${unit})
    file(CONFIGURE OUTPUT ${file} CONTENT "${${unit}_text}")
    list(GET ${unit}_sources 0 first)
    foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS LANGUAGE SKIP_PRECOMPILE_HEADERS)
      get_property(value SOURCE ${first} PROPERTY ${property})
      set_property(SOURCE ${file} PROPERTY ${property} ${value})
    endforeach()
    list(REMOVE_ITEM sources ${${unit}_sources})
    list(APPEND sources ${file})
  endforeach()
  set_target_properties(${target} PROPERTIES SOURCES "${sources}")
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # g++ takes an included source for a header, whose classes should not have members from an anonymous namespace.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endfunction()

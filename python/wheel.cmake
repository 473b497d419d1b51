# What a wheel has besides the Python sources: the module, its stubs, the libraries that it loads, and their licences.

install(TARGETS wick_python LIBRARY DESTINATION wick)
install(DIRECTORY ${package}/_C DESTINATION wick)

# A wheel cannot hold links, so the library's one file is named by its soname.
get_target_property(soversion wick SOVERSION)
set_target_properties(wick PROPERTIES VERSION ${soversion})
install(TARGETS wick LIBRARY DESTINATION wick/lib NAMELINK_SKIP)

# Debian has no static fmt.
get_target_property(fmt_type fmt::fmt TYPE)
if(fmt_type STREQUAL "SHARED_LIBRARY")
  install(FILES $<TARGET_FILE:fmt::fmt> DESTINATION wick/lib RENAME $<TARGET_SONAME_FILE_NAME:fmt::fmt>)
endif()

set(bundled libdlpack-dev libfmt-dev libhwy-dev libkissfft-dev nlohmann-json3-dev zlib1g-dev)
if(TARGET wick_lapack)
  install(TARGETS wick_lapack LIBRARY DESTINATION wick/lib)
  list(APPEND bundled liblapacke-dev libopenblas-dev)
endif()

if(wick_has_cuda)
  # NVIDIA's libraries come from its wheels if those are installed, and otherwise from where they were at the build.
  set_target_properties(wick_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                        INSTALL_RPATH "$ORIGIN;$ORIGIN/../../nvidia/cu13/lib;$ORIGIN/../../nvidia/cudnn/lib")
  install(TARGETS wick_cuda LIBRARY DESTINATION wick/lib)
endif()

# These are the licences of the very versions that are linked. Other systems than Debian's kin keep them elsewhere.
set(licenses ${SKBUILD_METADATA_DIR}/licenses/bundled)
foreach(name IN LISTS bundled)
  install(FILES /usr/share/doc/${name}/copyright DESTINATION ${licenses} RENAME ${name} OPTIONAL)
endforeach()
install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION ${licenses} OPTIONAL)
file(GLOB nanobind_license ${NB_DIR}-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_license} DESTINATION ${licenses} RENAME nanobind)
# nanobind's hash table has its licence only at the top of its headers.
file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h header)
string(FIND "${header}" "#ifndef" length)
string(SUBSTRING "${header}" 0 ${length} notice)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/robin-map "${notice}")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/robin-map DESTINATION ${licenses})

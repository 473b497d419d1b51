# What `cpack` makes: one archive with everything, and a Debian package for each component, so that only those who use CUDA
# or MPI install what those need.

set(CPACK_PACKAGE_CONTACT "The Wick authors")
set(CPACK_PACKAGE_FILE_NAME wick-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "Tensors, automatic differentiation, layers and optimizers for C++20.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES /\\.git/ "^${PROJECT_SOURCE_DIR}/(build(-[^/]*)?|models|run|\\.cache)/")

set(CPACK_GENERATOR TGZ)
find_program(WICK_DPKG_SHLIBDEPS dpkg-shlibdeps)
find_program(WICK_FILE file)
mark_as_advanced(WICK_DPKG_SHLIBDEPS WICK_FILE)
if(WICK_DPKG_SHLIBDEPS AND WICK_FILE)
  list(APPEND CPACK_GENERATOR DEB)
else()
  message(STATUS "cpack will make no Debian packages, because they need dpkg-dev and file.")
endif()

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_ENABLE_COMPONENT_DEPENDS ON)
# dpkg-shlibdeps adds the packages of the shared libraries that Wick's own load.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR})

set(CPACK_DEBIAN_WICK_PACKAGE_NAME wick)
set(CPACK_DEBIAN_WICK_PACKAGE_DEPENDS "g++ (>= 4:12), liblapacke")
set(CPACK_DEBIAN_WICK_PACKAGE_RECOMMENDS "cmake, make, pkgconf, libopenblas0")

set(CPACK_COMPONENT_DISTRIBUTED_DEPENDS wick)
set(CPACK_DEBIAN_DISTRIBUTED_DESCRIPTION "The library wick::distributed, which trains in many processes with MPI.")
set(CPACK_DEBIAN_DISTRIBUTED_PACKAGE_RECOMMENDS openmpi-bin)

# NVIDIA's libraries often come from an installer or from pip, where dpkg cannot see them, so they are no dependency.
set(CPACK_COMPONENT_CUDA_DEPENDS wick)
set(CPACK_DEBIAN_CUDA_DESCRIPTION "The CUDA backend. It needs NVIDIA's driver, CUDA 13 with NVRTC, and cuDNN 9.")
set(CPACK_DEBIAN_CUDA_PACKAGE_SHLIBDEPS OFF)

if(NOT BUILD_SHARED_LIBS)
  # A program links these itself.
  string(APPEND CPACK_DEBIAN_WICK_PACKAGE_DEPENDS ", libfmt-dev, libhwy-dev, zlib1g-dev")
  set(CPACK_DEBIAN_DISTRIBUTED_PACKAGE_DEPENDS libopenmpi-dev)
endif()

include(CPack)

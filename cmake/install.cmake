# The install rules. No installed file names the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Each component is a Debian package: see package.cmake.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME wick)
set(wick_config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/wick)
set(wick_pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set_target_properties(wick PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS wick EXPORT wick-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS wick_torch EXPORT wick-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/wick/compat)
if(wick_has_cuda)
  # libwick looks for it in its own directory. It remembers where cuBLAS and cuDNN are.
  set_target_properties(wick_cuda PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS wick_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT cuda)
endif()
if(TARGET wick_distributed)
  set_target_properties(wick_distributed PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS wick_distributed EXPORT wick-distributed-targets COMPONENT distributed)
  install(EXPORT wick-distributed-targets NAMESPACE wick:: DESTINATION ${wick_config_dir} COMPONENT distributed)
  list(JOIN MPI_CXX_LIBRARIES " " wick_mpi_libs)
endif()
install(DIRECTORY include/wick TYPE INCLUDE)
install(DIRECTORY ${wick_libtorch_headers}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/wick/compat)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/wick)

# find_package(wick)
configure_package_config_file(cmake/wick-config.cmake.in package/wick-config.cmake
                              INSTALL_DESTINATION ${wick_config_dir} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/wick-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT wick-targets NAMESPACE wick:: DESTINATION ${wick_config_dir})
install(FILES ${PROJECT_BINARY_DIR}/package/wick-config.cmake ${PROJECT_BINARY_DIR}/package/wick-config-version.cmake
        DESTINATION ${wick_config_dir})

# find_package(Torch), from where LibTorch keeps it.
file(STRINGS include/wick/compat/torch/version.h wick_torch_version REGEX "define TORCH_VERSION ")
string(REGEX MATCH "[0-9.]+" wick_torch_version "${wick_torch_version}")
configure_package_config_file(cmake/TorchConfig.cmake.in package/TorchConfig.cmake INSTALL_DESTINATION share/cmake/Torch
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR wick_config_dir NO_SET_AND_CHECK_MACRO)
configure_file(cmake/TorchConfigVersion.cmake.in package/TorchConfigVersion.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/TorchConfig.cmake ${PROJECT_BINARY_DIR}/package/TorchConfigVersion.cmake
        DESTINATION share/cmake/Torch)

# pkg-config
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE wick_includedir_from_libdir)
set(wick_private_libs "-lfmt -lhwy -lz -pthread")
if(NOT BUILD_SHARED_LIBS)
  # With only the archive installed, every link is static, with or without pkg-config's --static.
  set(wick_extra_libs ${wick_private_libs})
  set(wick_extra_mpi_libs ${wick_mpi_libs})
elseif(NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND NOT CMAKE_SKIP_INSTALL_RPATH)
  set(wick_extra_libs "-Wl,-rpath,\${libdir}")
endif()
function(wick_install_pkg_config name component)
  configure_file(cmake/${name}.pc.in package/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${name}.pc DESTINATION ${wick_pkgconfig_dir} COMPONENT ${component})
endfunction()
wick_install_pkg_config(wick wick)
wick_install_pkg_config(wick-torch wick)
if(TARGET wick_distributed)
  wick_install_pkg_config(wick-distributed distributed)
endif()

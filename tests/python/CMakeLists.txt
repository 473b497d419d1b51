# One test for each file, python.NAME, on the package that python/CMakeLists.txt assembles.

# wick_add_python_test(NAME ARGUMENTS PYTEST_ARGUMENT... [ENVIRONMENT VARIABLE=VALUE...])
function(wick_add_python_test name)
  cmake_parse_arguments(test "" "" "ARGUMENTS;ENVIRONMENT" ${ARGN})
  add_test(NAME python.${name} COMMAND Python::Interpreter -m pytest --quiet -p no:cacheprovider ${test_ARGUMENTS})
  set_property(TEST python.${name} PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python ${test_ENVIRONMENT})
  set_property(TEST python.${name} PROPERTY TIMEOUT 900)
endfunction()

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/test_(.*)\\.py$" \\1 name ${file})
  wick_add_python_test(${name} ARGUMENTS ${file})
endforeach()

if(TARGET wick_cuda_sim)
  wick_add_python_test(cuda_sim ARGUMENTS -m cuda ${CMAKE_CURRENT_SOURCE_DIR}
                       ENVIRONMENT WICK_TEST_DEVICE=cuda WICK_CUDA_MODULE=$<TARGET_FILE:wick_cuda_sim> CUDA_VISIBLE_DEVICES=0,1)
endif()

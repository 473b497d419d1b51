# Real MPI jobs on this machine.

wick_add_test_program(distributed optimizer_test.cpp world_test.cpp)
target_link_libraries(test_distributed PRIVATE wick::distributed)
wick_add_test(distributed.alone distributed *)

add_executable(failing_job failing/job.cpp)
target_link_libraries(failing_job PRIVATE test_support wick::distributed)

add_executable(stalling_job stalling/job.cpp)
target_link_libraries(stalling_job PRIVATE test_support wick::distributed MPI::MPI_CXX)
add_executable(binding_job binding/job.cpp)
target_link_libraries(binding_job PRIVATE test_support wick::distributed)

if(NOT MPIEXEC_EXECUTABLE)
  message(NOTICE "Wick skips the tests of several ranks because mpirun is missing (on Debian: apt install openmpi-bin).")
  return()
endif()

# wick_add_job(NAME COMMAND... [ENVIRONMENT VARIABLE=VALUE...]): Open MPI keeps to loopback, and frees too little for LSan.
function(wick_add_job name)
  cmake_parse_arguments(job "" "" ENVIRONMENT ${ARGN})
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                  OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_pml=ob1
                  OMPI_MCA_btl=self,vader LSAN_OPTIONS=detect_leaks=0 ${job_ENVIRONMENT})
  add_test(NAME ${name} COMMAND ${job_UNPARSED_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 PROCESSORS 2 ENVIRONMENT "${environment}")
endfunction()

set(mpirun ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
set(suite $<TARGET_FILE:test_distributed> --gtest_brief=1)
wick_add_job(distributed.2_ranks.threading ${mpirun} 2 ${suite})
wick_add_job(distributed.3_ranks ${mpirun} 3 ${suite} ENVIRONMENT OMPI_MCA_btl=self,tcp)
wick_add_job(distributed.failing ${CMAKE_CURRENT_SOURCE_DIR}/failing/run ${mpirun} 2 $<TARGET_FILE:failing_job>)
set(stalling ${CMAKE_CURRENT_SOURCE_DIR}/stalling/run)
wick_add_job(distributed.stalling ${stalling} mpi ${mpirun} 2 $<TARGET_FILE:stalling_job>)
wick_add_job(distributed.binding ${CMAKE_CURRENT_SOURCE_DIR}/binding/run ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:binding_job>)
set_tests_properties(distributed.binding PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(distributed.2_ranks.threading PROPERTIES LABELS threading)

if(TARGET wick_cuda_sim AND WICK_NCCL_HEADER)
  set(simulated WICK_TEST_DEVICE=cuda WICK_CUDA_MODULE=$<TARGET_FILE:wick_cuda_sim> CUDA_VISIBLE_DEVICES=0,1)
  wick_add_job(cuda_sim.distributed.nccl ${mpirun} 2 ${suite} ENVIRONMENT ${simulated} WICK_TEST_TRANSPORT=nccl)
  wick_add_job(cuda_sim.distributed.stalling ${stalling} nccl ${mpirun} 2 $<TARGET_FILE:stalling_job> ENVIRONMENT ${simulated})
  # The simulation has only two GPUs.
  wick_add_job(cuda_sim.distributed.mpi ${mpirun} 3 ${suite} ENVIRONMENT ${simulated} WICK_TEST_TRANSPORT=mpi)
endif()

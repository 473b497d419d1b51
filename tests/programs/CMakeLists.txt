# Programs as LibTorch's users write them. Each exits with 0 if it has learned. scripts/both-libraries builds them against
# LibTorch too.

set(wick_programs polynomial custom_function custom_dataset language_model dcgan)
if(EXISTS /usr/share/datasets/fashion-mnist)
  list(APPEND wick_programs mnist)
endif()

foreach(program IN LISTS wick_programs)
  add_executable(program_${program} ${program}.cpp)
  target_link_libraries(program_${program} PRIVATE wick::torch)
  target_compile_options(program_${program} PRIVATE -O0)
  add_test(NAME programs.${program} COMMAND program_${program} /usr/share/datasets/fashion-mnist)
endforeach()

# The examples leave the work to the library, so more optimisation would only make them slower to build.
wick_optimization_option(wick_example_level -O1)
add_compile_options(${wick_example_level})

foreach(example tensor_basics linear_regression transformer_encoder custom_op custom_device)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE wick::wick)
endforeach()

add_executable(resnet18 resnet18/main.cpp)
target_link_libraries(resnet18 PRIVATE wick::torch)

foreach(example fit fit_tones)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE wick::torch)
endforeach()

if(TARGET wick::distributed)
  add_executable(data_parallel data_parallel.cpp)
  target_link_libraries(data_parallel PRIVATE wick::torch wick::distributed)
endif()

add_executable(fashion_mnist fashion_mnist/flags.cpp fashion_mnist/main.cpp fashion_mnist/progress_bar.cpp)
target_link_libraries(fashion_mnist PRIVATE wick::torch CLI11::CLI11)

add_executable(run_model run_model.cpp)
target_link_libraries(run_model PRIVATE wick::wick CLI11::CLI11)

# Makes the target wick_LIBRARY, if that library is present.
function(wick_find_example_library library header debian_package examples)
  find_library(WICK_${library}_LIBRARY ${library})
  find_path(WICK_${library}_INCLUDE_DIR ${header} PATH_SUFFIXES ${library})
  mark_as_advanced(WICK_${library}_LIBRARY WICK_${library}_INCLUDE_DIR)
  if(NOT WICK_${library}_LIBRARY OR NOT WICK_${library}_INCLUDE_DIR)
    message(NOTICE "Wick skips ${examples} because ${library} is missing (on Debian: apt install ${debian_package}).")
    return()
  endif()
  add_library(wick_${library} INTERFACE)
  target_include_directories(wick_${library} SYSTEM INTERFACE ${WICK_${library}_INCLUDE_DIR})
  target_link_libraries(wick_${library} INTERFACE ${WICK_${library}_LIBRARY})
endfunction()

function(wick_add_example_with example)
  file(GLOB sources CONFIGURE_DEPENDS ${example}/*.cpp)
  add_executable(${example} ${sources})
  target_link_libraries(${example} PRIVATE wick::torch CLI11::CLI11 ${ARGN})
endfunction()

wick_find_example_library(stb stb_image.h libstb-dev classify_image)
if(TARGET wick_stb)
  wick_add_example_with(classify_image wick_stb)
endif()

wick_find_example_library(utf8proc utf8proc.h libutf8proc-dev "embed_text, generate_text and fine_tune")
if(TARGET wick_utf8proc)
  add_library(wick_utf8 STATIC utf8.cpp)
  target_include_directories(wick_utf8 PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(wick_utf8 PUBLIC wick::torch wick_utf8proc)
  wick_add_example_with(embed_text wick_utf8)

  file(GLOB llama_sources CONFIGURE_DEPENDS llama/*.cpp)
  add_library(wick_llama STATIC ${llama_sources})
  target_link_libraries(wick_llama PUBLIC wick_utf8 PRIVATE nlohmann_json::nlohmann_json)
  wick_unity_build(wick_llama)
  wick_add_example_with(generate_text wick_llama)
  wick_add_example_with(fine_tune wick_llama ZLIB::ZLIB)
endif()

# Optimising CLI11 would only make these slower to build.
set_source_files_properties(fashion_mnist/flags.cpp classify_image/main.cpp embed_text/main.cpp generate_text/main.cpp
                            fine_tune/main.cpp run_model.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(WICK_BUILD_TESTS)
  include(tests.cmake)
endif()

# Runs `example` with the remaining arguments, and checks its exit status and that its output matches `pattern`.
function(wick_add_example_test name example status pattern)
  add_test(NAME examples.${name}
           COMMAND sh -c [["$@" 2>&1; echo "exit status $?"]] sh $<TARGET_FILE:${example}> ${ARGN})
  set_tests_properties(examples.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}.*exit status ${status}\n"
                                                   TIMEOUT 900)
endfunction()

wick_add_example_test(tensor_basics tensor_basics 0 "CPUIntType.*wick] add\\(.*wick] conv")
wick_add_example_test(linear_regression linear_regression 0 "The loss is 0\\.000[0-9]+ after")
wick_add_example_test(custom_op custom_op 0 "agree with finite differences.*step 300: loss 0\\.000")
wick_add_example_test(custom_device custom_device 0 "4 of 4 answers are right, on fpga:0.*board ran [1-9]")
wick_add_example_test(fit_tones fit_tones 0 "L-BFGS: +440\\.0 Hz and 659\\.0 Hz, with an error of 0\\.02")

# The tutorial's program is built from the page itself, so that what readers paste is what is tested.
set(wick_tutorial ${PROJECT_SOURCE_DIR}/docs/tutorial.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${wick_tutorial})
file(READ ${wick_tutorial} wick_tutorial_text)
string(REGEX REPLACE ".*\n```cpp\n(.*\n}\n)```\n.*" "\\1" wick_tutorial_program "${wick_tutorial_text}")
file(CONFIGURE OUTPUT tutorial.cpp CONTENT "@wick_tutorial_program@" @ONLY)
add_executable(tutorial ${CMAKE_CURRENT_BINARY_DIR}/tutorial.cpp)
target_link_libraries(tutorial PRIVATE wick::torch)
wick_add_example_test(tutorial tutorial 0
                      "15  51.* is 6.*untrained: [1-4][0-9.]*%.*20: loss 0\\.0.*: (9[7-9]|100).*gives the same outputs")

set(wick_is_fast_build OFF)
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(wick_is_fast_build ON)
  wick_add_example_test(transformer_encoder transformer_encoder 0 "step 300: loss 0\\.0.*(99[0-9]|1000) of 1000")
  wick_add_example_test(resnet18 resnet18 0 "has 11689512 parameters.*step 1: loss [67]\\..*step 6: loss [0-2]\\.")
  wick_add_example_test(resnet18.compiled resnet18 0 "step 1: loss [67]\\..*step 6: loss [0-2]\\." --compile)
endif()

wick_add_example_test(fashion_mnist.help fashion_mnist 0 "--epochs.*--device.*--data" --help)
wick_add_example_test(fashion_mnist.bad_epochs fashion_mnist 2 "--epochs" --epochs 0)
wick_add_example_test(fashion_mnist.bad_device fashion_mnist 1 "abacus" --device abacus)
wick_add_example_test(fashion_mnist.no_data fashion_mnist 1 "cannot find .*train-images.*apt install"
                      --data ${CMAKE_CURRENT_SOURCE_DIR})

set(wick_samples ${PROJECT_SOURCE_DIR}/tests/jit/files)
set(wick_array ${PROJECT_SOURCE_DIR}/tests/io/files/float32.npy)
wick_add_example_test(run_model.describe run_model 0 "table: Dict.'a': float32.2.., .*mode: str = 'fast'.*15 parameters"
                      ${wick_samples}/structured.exported.pt2 --describe)
wick_add_example_test(run_model.outputs run_model 0 "output_0.npy: result.0..0..0., int64.*median of 2 calls"
                      ${wick_samples}/language.scripted.pt ${wick_array} 3 --time 2 --compile -o run_model_outputs)
wick_add_example_test(run_model.wrong_input run_model 1 "input x must be float32.s[0-9]+, 4., not float32.2, 3."
                      ${wick_samples}/classifier.exported.pt2 ${wick_array})

if(TARGET classify_image)
  set(wick_weights ${PROJECT_SOURCE_DIR}/tests/io/files/tied.safetensors)
  wick_add_example_test(classify_image.no_image classify_image 1 "cannot read the image" ${wick_weights} ${wick_weights})
endif()
if(TARGET embed_text)
  wick_add_example_test(embed_text.no_model embed_text 1 "folder with none of" ${CMAKE_CURRENT_SOURCE_DIR} "a sentence")
  string(ASCII 233 wick_latin_1_letter)
  string(ASCII 255 254 wick_utf_16_mark)
  string(ASCII 239 187 191 wick_utf_8_mark)
  # Each file is refused before the model is looked for.
  function(wick_add_text_test name text pattern)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt "${text}")
    wick_add_example_test(embed_text.${name} embed_text 1 "${pattern}" model --file ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt)
  endfunction()
  wick_add_text_test(latin_1 "tea\r\n\rcaf${wick_latin_1_letter}\n" "line 3 of .* is not UTF-8.*0xe9.*Latin-1")
  wick_add_text_test(utf_16 "${wick_utf_16_mark}ab" "line 1 of .* is UTF-16")
  wick_add_text_test(blank "${wick_utf_8_mark}\r\n \t\n\n" "there are no sentences")
endif()

if(TARGET generate_text)
  # Each of these is refused before any weights are looked for.
  function(wick_add_config_test name config pattern)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name}/config.json "${config}")
    wick_add_example_test(generate_text.${name} generate_text 1 "${pattern}" ${CMAKE_CURRENT_BINARY_DIR}/${name} --raw Hi)
  endfunction()
  wick_add_config_test(other_model [[{"model_type": "gpt2"}]] "model_type is .gpt2., and only .llama.")
  wick_add_config_test(scaled_rope [[{"rope_scaling": {"factor": 8}}]] "rope_scaling is ..factor.:8.")
  wick_add_config_test(cut_config [[{"model_type": ]] "config.json: .*parse error")
  wick_add_example_test(generate_text.no_model generate_text 1 "cannot read .*get-models" nowhere Hi)
  wick_add_example_test(generate_text.no_prompt generate_text 1 "the prompt is empty" nowhere)
  wick_add_example_test(generate_text.latin_1 generate_text 1 "line 3 of .* is not UTF-8" nowhere
                        --file ${CMAKE_CURRENT_BINARY_DIR}/latin_1.txt)
  wick_add_example_test(generate_text.bad_top_p generate_text 2 "--top-p: nan is not from 0 to 1" nowhere Hi --top-p nan)
  wick_add_example_test(fine_tune.bad_rank fine_tune 2 "--rank: 0 is not 1 or more" nowhere text --rank 0)
endif()

add_executable(precision ${PROJECT_SOURCE_DIR}/tests/models/precision.cpp)
target_include_directories(precision PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(precision PRIVATE wick::torch)

set(wick_fashion_mnist_data /usr/share/datasets/fashion-mnist)
if(NOT EXISTS ${wick_fashion_mnist_data})
  message(WARNING "Wick skips the tests that train on Fashion-MNIST because ${wick_fashion_mnist_data} is missing. "
                  "Install it (on Debian: apt install dataset-fashion-mnist).")
  return()
endif()

wick_add_example_test(fashion_mnist.short fashion_mnist 0 "images/s.*test accuracy [7-9][0-9]\\."
                      --epochs 1 --limit 2500)

wick_add_example_test(fashion_mnist.compiled fashion_mnist 0 "images/s.*test accuracy [7-9][0-9]\\."
                      --epochs 1 --limit 2500 --compile)

add_test(NAME examples.fashion_mnist.resumes
         COMMAND ${PROJECT_SOURCE_DIR}/tests/models/resume $<TARGET_FILE:fashion_mnist>)

if(wick_is_fast_build)
  wick_add_example_test(fashion_mnist.accuracy fashion_mnist 0 "Final test accuracy 9[0-9]\\.")
  wick_add_example_test(precision precision 0 "Half: 9" ${wick_fashion_mnist_data})
  add_test(NAME examples.fit COMMAND ${PROJECT_SOURCE_DIR}/tests/models/interrupt $<TARGET_FILE:fit>)
  if(TARGET data_parallel AND COMMAND wick_add_job)
    wick_add_job(examples.data_parallel ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:data_parallel>)
    set_tests_properties(examples.data_parallel PROPERTIES PASS_REGULAR_EXPRESSION "val_accuracy 0\\.(8[5-9]|9)")
  endif()
endif()

find_package(Catch2 REQUIRED)

add_library(wick_test_runner OBJECT kernels/checker_test.cpp main.cpp support.cpp)
target_link_libraries(wick_test_runner PUBLIC wick::wick Catch2::Catch2)
# Only the reference loops gain more from optimising than it costs to compile.
target_compile_options(wick_test_runner PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)

add_executable(wick_tests
  assignments/grader_test.cpp
  assignments/handout_test.cpp
  autograd/cpu_paths_test.cpp
  autograd/engine_test.cpp
  autograd/errors_test.cpp
  autograd/mixed_precision_test.cpp
  autograd/op_table.cpp
  autograd/op_table_test.cpp
  autograd/reference.cpp
  autograd/special_values_test.cpp
  book/book_test.cpp
  data/bpe_test.cpp
  data/class_folders_test.cpp
  data/dataset_test.cpp
  data/distort_test.cpp
  data/images_test.cpp
  data/pictures_test.cpp
  data/published_tokenizer_test.cpp
  data/texts_test.cpp
  data/windows_test.cpp
  kernels/builtins_test.cpp
  kernels/half_test.cpp
  kernels/ladders_test.cpp
  kernels/team_test.cpp
  nn/compressed_layers_test.cpp
  nn/convolution_test.cpp
  nn/decoder_test.cpp
  nn/layers_test.cpp
  nn/module_test.cpp
  nn/observer_test.cpp
  nn/prune_test.cpp
  nn/quant_test.cpp
  nn/training_test.cpp
  nn/transformer_test.cpp
  optim/optim_test.cpp
  report/plot_test.cpp
  report/report_test.cpp
  tensor/checkpoint_test.cpp
  tensor/pytorch_file_test.cpp
  tensor/random_test.cpp
  tensor/safetensors_test.cpp
  tensor/tensor_test.cpp
  tools/compression_test.cpp
  tools/debugger_test.cpp
  tools/download_test.cpp
  tools/llm_test.cpp
  tools/texts_test.cpp
  tools/wick_test.cpp
  workflows/fit_test.cpp
  workflows/fuzz_test.cpp
  workflows/onnx_test.cpp
  workflows/published_test.cpp
  workflows/text_test.cpp
  workflows/training_test.cpp
  workflows/workflows_test.cpp)
wick_add_kernels(wick_tests kernels/own_kernels.cu)
wick_add_sim_kernels(wick_tests kernels/faults.cu)
target_link_libraries(wick_tests PRIVATE wick_test_runner wick_book nlohmann_json::nlohmann_json
                                         "${STB_LIBRARY}" "${MINIZIP_LIBRARY}")
add_dependencies(wick_tests wick)
target_precompile_headers(wick_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/catch.h>)
set_source_files_properties(autograd/reference.cpp PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(autograd/reference.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

foreach(folder report kernels tensor autograd nn optim data workflows tools book assignments)
  add_test(NAME ${folder} COMMAND wick_tests --warn NoAssertions "[${folder}]")
endforeach()

add_test(NAME assignments.install COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}"
         --component classroom --prefix "${PROJECT_BINARY_DIR}/classroom")
set_tests_properties(assignments.install PROPERTIES FIXTURES_SETUP classroom)
set_tests_properties(assignments PROPERTIES FIXTURES_REQUIRED classroom)

add_test(NAME debugger COMMAND wick_tests --warn NoAssertions "[debugger]")

# Clang and GCC place their hooks differently, so the faulty kernels also go through Clang.
# It names their file differently when the build folder is far from the source, as it is told here.
find_program(CLANG NAMES clang++ clang++-14)
if(CLANG)
  set(script "${PROJECT_SOURCE_DIR}/cmake/compile_for_sim.sh")
  add_custom_command(OUTPUT faults_clang.o DEPFILE faults_clang.d DEPENDS "${script}" VERBATIM
    COMMAND bash "${script}" "${CLANG}" -std=c++20 -fPIC -DWICK_SIM_KERNELS "-I${PROJECT_SOURCE_DIR}"
            -fdebug-compilation-dir=/elsewhere
            -MD -MF faults_clang.d -o faults_clang.o -c -x c++ "${CMAKE_CURRENT_SOURCE_DIR}/kernels/faults.cu")
  add_executable(checker_clang faults_clang.o)
  target_link_libraries(checker_clang PRIVATE wick_test_runner)
  add_test(NAME checker.clang COMMAND checker_clang)
endif()

add_test(NAME cuda COMMAND wick_tests --cuda "[devices]")
set_tests_properties(cuda PROPERTIES SKIP_RETURN_CODE 77)

foreach(name IN LISTS WICK_TUTORIALS)
  add_test(NAME tutorial.${name} COMMAND ${name} --quick --out out/${name})
  add_test(NAME tutorial.${name}.sim COMMAND ${name} --device sim --out out/${name}.sim)
endforeach()

# No listing is stale, no link is broken, and the tutorials print what their chapters show.
add_test(NAME book.pages COMMAND book_tool check --outputs)
set_tests_properties(book.pages PROPERTIES COST 1000)  # the longest, so it starts first

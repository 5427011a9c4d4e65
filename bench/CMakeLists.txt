add_executable(bench cases.cpp checker.cpp inference.cpp limit.cpp llm.cpp main.cpp memory.cpp
  op_list.cpp ops.cpp peer.cpp random_glm.cpp tokenizer.cpp turns.cpp verb_inputs.cpp verbs.cpp)
add_dependencies(bench wick)
target_link_libraries(bench PRIVATE wick::wick wick_simd CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(bench PRIVATE "HWY_DISABLED_TARGETS=~(WICK_TARGETS|HWY_AVX3_ZEN4)")
set_source_files_properties(main.cpp random_glm.cpp verbs.cpp PROPERTIES COMPILE_OPTIONS -Og)

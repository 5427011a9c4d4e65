add_executable(bench cases.cpp checker.cpp inference.cpp limit.cpp main.cpp memory.cpp peer.cpp tokenizer.cpp turns.cpp)
target_link_libraries(bench PRIVATE wick::wick wick_simd CLI11::CLI11)
target_compile_definitions(bench PRIVATE "HWY_DISABLED_TARGETS=~(WICK_TARGETS|HWY_AVX3_ZEN4)")
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

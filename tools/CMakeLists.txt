add_executable(wick
  chat.cpp eval.cpp
  export.cpp
  forward.cpp
  generate.cpp
  inspect.cpp
  main.cpp
  predict.cpp
  prune.cpp
  quantize.cpp
  tokenize.cpp
  train.cpp
  verb.cpp)
target_link_libraries(wick PRIVATE wick::wick CLI11::CLI11 nlohmann_json::nlohmann_json)
# All the work is in the library. Here, optimising would only make the build slower.
target_compile_options(wick PRIVATE -O0)
target_precompile_headers(wick PRIVATE <CLI/CLI.hpp> <nlohmann/json.hpp>)
target_compile_definitions(wick PRIVATE WICK_VERSION="${PROJECT_VERSION}")

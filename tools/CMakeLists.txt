add_executable(wick
  chat.cpp
  eval.cpp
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
# All the work is in the library, so more optimising would only make the build slower. With none,
# the linker would give the library these files' slow copies of std::string and its kin.
target_compile_options(wick PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)
target_precompile_headers(wick PRIVATE <CLI/CLI.hpp> <nlohmann/json.hpp>)
target_compile_definitions(wick PRIVATE WICK_VERSION="${PROJECT_VERSION}")

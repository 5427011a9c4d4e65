wick_add_folder(workflows USES report nn optim data SOURCES
  calibrate.cpp
  chat.cpp
  divergence_guard.cpp
  evaluate.cpp
  fit.cpp
  fit_plots.cpp
  generate.cpp
  images.cpp
  model.cpp
  model_config.cpp
  model_folder.cpp
  onnx.cpp
  onnx_graph.cpp
  op_profile.cpp
  perplexity.cpp
  predict.cpp
  prune_blocks.cpp
  published/config.cpp
  published/copy.cpp
  published/load.cpp
  published/weights.cpp
  quantize_layers.cpp
  run_folder.cpp
  run_options.cpp
  sensitivity.cpp
  stored_layers.cpp
  task.cpp
  training.cpp
  weights_summary.cpp)
# These spend their time on files. Optimising their JSON code would only make the build slower.
set_source_files_properties(model_config.cpp onnx.cpp onnx_graph.cpp op_profile.cpp
  published/config.cpp published/copy.cpp run_folder.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(wick_workflows SYSTEM PRIVATE "${PROTOZERO_FOLDER}")
target_link_libraries(wick_workflows PRIVATE ${WICK_JSON})

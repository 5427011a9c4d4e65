wick_add_folder(tensor USES kernels SOURCES
  checkpoint.cpp
  checkpoint_writers.cpp
  create.cpp
  files.cpp
  foreign_dtype.cpp
  index.cpp
  json_text.cpp
  ladders.cpp
  map.cpp
  pickle.cpp
  print.cpp
  product.cpp
  pytorch_file.cpp
  random.cpp
  reduce.cpp
  safetensors.cpp
  sequences.cpp
  shape.cpp
  stored_tensor.cpp
  tensor.cpp
  views.cpp
  zip.cpp)
target_link_libraries(wick_tensor PRIVATE ${WICK_JSON} "${MINIZIP_LIBRARY}" ZLIB::ZLIB)
set_source_files_properties(files.cpp
  PROPERTIES COMPILE_DEFINITIONS "WICK_ROOT=\"${PROJECT_SOURCE_DIR}\"")

wick_add_folder(data USES tensor SOURCES
  batches.cpp
  bpe.cpp
  bpe_file.cpp
  bpe_train.cpp
  bpe_words.cpp
  class_folders.cpp
  csv.cpp
  dataset.cpp
  digit.cpp
  distort.cpp
  grey_image.cpp
  images.cpp
  ink.cpp
  labelled_texts.cpp
  picture_file.cpp
  pictures.cpp
  sources.cpp
  strokes.cpp
  text.cpp
  tokenizer.cpp
  vocabulary.cpp
  windows.cpp)
target_link_libraries(wick_data
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB "${CSV_LIBRARY}" "${PCRE2_LIBRARY}"
          "${STB_LIBRARY}" "${EXIF_LIBRARY}")

wick_add_folder(data USES tensor SOURCES
  added_tokens.cpp
  batches.cpp
  bpe.cpp
  bpe_file.cpp
  bpe_settings.cpp
  bpe_train.cpp
  bpe_words.cpp
  chatglm_template.cpp
  chatglm_tokenizer.cpp
  chatml_template.cpp
  class_folders.cpp
  csv.cpp
  dataset.cpp
  digit.cpp
  distort.cpp
  grey_image.cpp
  images.cpp
  ink.cpp
  labelled_texts.cpp
  labels.cpp
  picture_file.cpp
  pictures.cpp
  published_tokenizer.cpp
  sources.cpp
  strokes.cpp
  text.cpp
  tokenizer.cpp
  tokenizer_file.cpp
  vocabulary.cpp
  windows.cpp)
target_link_libraries(wick_data
  PRIVATE ${WICK_JSON} ZLIB::ZLIB "${CSV_LIBRARY}" "${PCRE2_LIBRARY}"
          "${STB_LIBRARY}" "${EXIF_LIBRARY}" "${SENTENCEPIECE_LIBRARY}")

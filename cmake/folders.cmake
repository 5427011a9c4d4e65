# One target per folder, and the warnings that all of them are compiled with.

# Designated initialisers leave out fields on purpose, and CUDA's indices are unsigned.
set(warnings -Wall -Wextra -Wno-missing-field-initializers)
if(WICK_WARNINGS_AS_ERRORS)
  list(APPEND warnings -Werror)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

# fmt has GCC optimise its own functions even in a debug build. gdb then takes the whole file for
# optimised, and stops at a function before its arguments are in place.
add_compile_options($<$<AND:$<CONFIG:Debug>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-fno-var-tracking>)

# wick_add_folder(tensor USES kernels SOURCES ...) makes the library wick_tensor. Its files may
# include only from the folders that it uses and from those that they use, or the build stops.
function(wick_add_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;SOURCES")
  add_library(wick_${name} STATIC ${arg_SOURCES})
  target_include_directories(wick_${name}
    PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>" $<INSTALL_INTERFACE:include/wick>)
  target_compile_features(wick_${name} PUBLIC cxx_std_20)

  # On Arm the compiler would fuse a * b + c, and 0.1 * 10 - 1 would not be 0 as it is in PyTorch.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64" AND NOT name STREQUAL kernels)
    target_compile_options(wick_${name} PRIVATE -ffp-contract=off)
  endif()

  set(visible ${name})
  foreach(used IN LISTS arg_USES)
    target_link_libraries(wick_${name} PUBLIC wick_${used})
    get_target_property(inherited wick_${used} WICK_VISIBLE_FOLDERS)
    list(APPEND visible ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set_target_properties(wick_${name} PROPERTIES WICK_VISIBLE_FOLDERS "${visible}")

  list(JOIN visible "|" visible)
  add_custom_command(TARGET wick_${name} PRE_LINK VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}" "-DVISIBLE=(${visible})"
            -P "${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake")
endfunction()

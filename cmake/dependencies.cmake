# The libraries that wick builds on. `./run` installs them.

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS context)
find_package(nlohmann_json REQUIRED)
set(WICK_JSON $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)  # only headers, so an install needs none
find_package(ZLIB REQUIRED)
find_library(MINIZIP_LIBRARY minizip REQUIRED)
find_package(CLI11 REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(PROTOZERO_FOLDER protozero/pbf_writer.hpp REQUIRED)
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
find_library(SENTENCEPIECE_LIBRARY sentencepiece REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)

# libbacktrace comes with GCC, in a folder that Clang does not search for headers.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a
                OUTPUT_VARIABLE gcc_library OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(gcc_folder "${gcc_library}" DIRECTORY)
find_library(BACKTRACE_LIBRARY backtrace HINTS "${gcc_folder}" REQUIRED)
find_file(BACKTRACE_HEADER backtrace.h HINTS "${gcc_folder}/include" REQUIRED)

# Highway's integer dot products need 1.2, which is newer than Debian 12's and Ubuntu 24.04's.
find_package(hwy 1.2 CONFIG QUIET)
if(NOT hwy_FOUND)
  message(STATUS "No Highway 1.2 or newer is installed: fetching it")
  include(FetchContent)
  foreach(part CONTRIB EXAMPLES INSTALL TESTS)
    set(HWY_ENABLE_${part} OFF CACHE BOOL "")
  endforeach()
  set(HWY_FORCE_STATIC_LIBS ON CACHE BOOL "")
  FetchContent_Declare(highway GIT_REPOSITORY https://github.com/google/highway.git
                       GIT_TAG 1.2.0 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(highway)
  # Its warnings are not ours.
  set_target_properties(hwy PROPERTIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${highway_SOURCE_DIR}")
  if(NOT TARGET hwy::hwy)
    add_library(hwy::hwy ALIAS hwy)
  endif()
endif()

set(WICK_CARRIED_LIBRARIES hwy::hwy)  # those of which an install has a copy

if(WICK_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(WICK_CUDA AND CUDAToolkit_FOUND)
  # A toolkit refuses host compilers that are newer than itself. That must not stop the build.
  if(NOT WICK_HAS_CUDA)
    file(WRITE "${PROJECT_BINARY_DIR}/probe.cu" "#include <vector>\n__global__ void probe() {}\n")
    execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -std=c++20 -c probe.cu
                    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}"
                    RESULT_VARIABLE nvcc_failed OUTPUT_QUIET ERROR_VARIABLE nvcc_errors)
  endif()
  if(nvcc_failed)
    message(WARNING "nvcc does not work here, so cuda is left out. A newer toolkit may help.\n"
                    "${nvcc_errors}")
  endif()
endif()
if(WICK_CUDA AND CUDAToolkit_FOUND AND NOT nvcc_failed)
  set(WICK_HAS_CUDA ON CACHE INTERNAL "")
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}" CACHE FILEPATH "")
  # Code for this machine's GPU if nvcc knows it. Else for a T4, with PTX that the driver compiles
  # on first use for any newer GPU.
  execute_process(COMMAND nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE own_gpu ERROR_QUIET)
  execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --list-gpu-code OUTPUT_VARIABLE known_gpus)
  string(REGEX REPLACE "[^0-9]" "" own_gpu "${own_gpu}")
  if(NOT known_gpus MATCHES "sm_${own_gpu}\n")
    set(own_gpu 75)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${own_gpu} CACHE STRING "The GPUs to compile for")
  wick_enable_cuda()
  # The static runtime lets a program start on a machine that has no driver.
  list(APPEND WICK_CARRIED_LIBRARIES CUDA::cudart_static)
  message(STATUS "Devices: cpu, sim, cuda (toolkit ${CUDAToolkit_VERSION})")
else()
  set(WICK_HAS_CUDA OFF CACHE INTERNAL "")
  message(STATUS "Devices: cpu, sim (cuda needs CUDA Toolkit 12 or newer)")
endif()

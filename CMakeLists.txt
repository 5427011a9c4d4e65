cmake_minimum_required(VERSION 3.22)
project(wick VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A small deep-learning framework to read and step through")

option(WICK_CUDA "Build the cuda device where a CUDA toolkit is installed" ON)
option(WICK_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Without a build type, CMake would not optimise, and the kernels would crawl.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()

include(cmake/gpu_kernels.cmake)
include(cmake/dependencies.cmake)
include(cmake/folders.cmake)

# Each folder may use those before it. docs/architecture.md explains them.
add_subdirectory(report)
add_subdirectory(kernels)
add_subdirectory(tensor)
add_subdirectory(autograd)
add_subdirectory(nn)
add_subdirectory(optim)
add_subdirectory(data)
add_subdirectory(workflows)
add_library(wick::wick ALIAS wick_workflows)
set_target_properties(wick_workflows PROPERTIES EXPORT_NAME wick)

add_subdirectory(assignments)
add_subdirectory(tools)
include(cmake/install.cmake)

# A project that fetches wick needs no more, and a student's handout has no more.
if(PROJECT_IS_TOP_LEVEL AND EXISTS "${PROJECT_SOURCE_DIR}/tutorials")
  add_subdirectory(tutorials)
  add_subdirectory(bench)
  add_subdirectory(book)
  enable_testing()
  add_subdirectory(tests)
endif()

# A user's project. check.sh builds it outside the checkout.
cmake_minimum_required(VERSION 3.22)
project(mine CXX)

if(WICK_URL)
  include(FetchContent)
  FetchContent_Declare(wick GIT_REPOSITORY "${WICK_URL}" GIT_TAG "${WICK_TAG}")
  FetchContent_MakeAvailable(wick)
else()
  find_package(wick 0.1 REQUIRED)
endif()

add_executable(mine main.cpp)
target_link_libraries(mine PRIVATE wick::wick)
wick_add_kernels(mine cube.cu)

# What assignments are built with: the kit that their tests link, and the program `classroom`, which
# builds, checks and grades them. `./run install DIR` puts these and the library into one folder.

add_library(wick_kit STATIC kit/expect.cpp kit/main.cpp)
target_link_libraries(wick_kit PUBLIC wick_nn wick_optim)

add_executable(classroom
  grader/assignment.cpp
  grader/grader.cpp
  grader/main.cpp
  grader/process.cpp
  grader/reports.cpp
  grader/student.cpp
  grader/test_program.cpp
  grader/toolchain.cpp
  grader/verify.cpp)
target_link_libraries(classroom
  PRIVATE wick_tensor CLI11::CLI11 nlohmann_json::nlohmann_json "${CSV_LIBRARY}")
# It spends its time waiting for the compiler.
target_compile_options(classroom PRIVATE -O0)

# In the order in which they are linked.
set(targets wick_kit wick_nn wick_optim wick_autograd wick_tensor wick_kernels wick_report)
add_custom_target(classroom_library DEPENDS classroom ${targets})

set(definitions)
if(WICK_HAS_CUDA)
  set(definitions -DWICK_HAS_CUDA)
endif()
set(own_libraries ${targets} ${WICK_CARRIED_LIBRARIES})
list(TRANSFORM own_libraries REPLACE ".+" "$<TARGET_FILE_NAME:\\0>")
set(system_libraries $<TARGET_LINKER_FILE:fmt::fmt> $<TARGET_FILE:Boost::context>
  "${BACKTRACE_LIBRARY}" "${MINIZIP_LIBRARY}" ${ZLIB_LIBRARIES} -pthread -ldl -lrt)

# grader/toolchain.cpp reads this.
foreach(list definitions own_libraries system_libraries)
  list(TRANSFORM ${list} REPLACE ".+" "\"\\0\"")
  list(JOIN ${list} ", " ${list})
endforeach()
file(GENERATE OUTPUT toolchain.json CONTENT "{
  \"compiler\": \"${CMAKE_CXX_COMPILER}\",
  \"definitions\": [${definitions}],
  \"own_libraries\": [${own_libraries}],
  \"system_libraries\": [${system_libraries}]
}
")

add_library(wick_tutorial STATIC support/digits.cpp support/ladder_table.cpp tutorial.cpp)
target_link_libraries(wick_tutorial PUBLIC wick::wick PRIVATE CLI11::CLI11)
# Reading flags takes no time, but optimising the code that does it would.
target_compile_options(wick_tutorial PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)

# A .cpp file makes the program NAME. A .cu file makes NAME for sim, and NAME_cuda beside it, so
# that an edit does not wait for nvcc unless a GPU is asked for. Sets `programs`.
function(add_program name source library)
  set(programs ${name})
  add_executable(${name})
  if(source MATCHES "\\.cpp$")
    target_sources(${name} PRIVATE "${source}")
  else()
    wick_add_sim_kernels(${name} "${source}")
    if(WICK_HAS_CUDA)
      add_executable(${name}_cuda "${source}")
      list(APPEND programs ${name}_cuda)
    endif()
  endif()
  foreach(program IN LISTS programs)
    target_link_libraries(${program} PRIVATE ${library})
  endforeach()
  set(programs ${programs} PARENT_SCOPE)
endfunction()

# Every other source file here is a tutorial.
file(GLOB sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cpp *.cu)
list(REMOVE_ITEM sources tutorial.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_program(${name} ${source} wick_tutorial)
  list(APPEND names ${name})
endforeach()
add_custom_target(all_tutorials DEPENDS ${names})
set(WICK_TUTORIALS ${names} PARENT_SCOPE)

# A reader's own file, with a main() of its own. `./run FILE` sets this.
set(WICK_EXPERIMENT "" CACHE STRING "A .cpp or .cu file to build against the library")
if(EXISTS "${WICK_EXPERIMENT}")
  add_program(experiment "${WICK_EXPERIMENT}" wick::wick)
  set_target_properties(${programs} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_options(experiment PRIVATE -Wno-error)
endif()

# Adds a .cu file to a target for `sim` alone. CMake gives a file one language, so the host
# compiler gets a twin: a .cpp file that includes it.
function(wick_add_sim_kernels target source)
  get_filename_component(path "${source}" ABSOLUTE)
  string(MAKE_C_IDENTIFIER "${source}" name)
  set(twin "${CMAKE_CURRENT_BINARY_DIR}/sim/${name}.cpp")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile_for_sim.sh")
  file(CONFIGURE OUTPUT "${twin}" CONTENT "#include \"${path}\"\n")
  target_sources(${target} PRIVATE "${twin}")
  set_source_files_properties("${twin}" PROPERTIES
    COMPILE_DEFINITIONS WICK_SIM_KERNELS OBJECT_DEPENDS "${script}" SKIP_PRECOMPILE_HEADERS ON)
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "bash;${script}")
endfunction()

# This and the next are macros, because CMake enables a language only in the scope that asks.
macro(wick_enable_cuda)
  enable_language(CUDA)
  # CMake before 3.25.2 does not know how to ask nvcc for C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endmacro()

# wick_add_kernels(target a.cu b.cu) builds each file for `sim` and, with a toolkit, for `cuda`.
macro(wick_add_kernels target)
  foreach(wick_source IN ITEMS ${ARGN})
    wick_add_sim_kernels(${target} "${wick_source}")
  endforeach()
  if(WICK_HAS_CUDA)
    wick_enable_cuda()
    target_sources(${target} PRIVATE ${ARGN})
    set_target_properties(${target} PROPERTIES CUDA_STANDARD 20)
  endif()
endmacro()

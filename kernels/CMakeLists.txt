set(families attention elementwise index matmul narrow norm optimizer quant random reduce rotary
  softmax sparse window)
list(TRANSFORM families APPEND /cpu.cpp OUTPUT_VARIABLE cpu_sources)
list(TRANSFORM families APPEND /gpu.cu OUTPUT_VARIABLE gpu_sources)

set(sim_sources barriers checker counters hooks profile regions scheduler symbols)
list(TRANSFORM sim_sources REPLACE ".+" "runtime/sim/\\0.cpp")

wick_add_folder(kernels USES report SOURCES
  ${sim_sources}
  ${cpu_sources}
  elementwise/spans.cpp
  runtime/cpu/instruction_set.cpp
  runtime/cpu/parallel.cpp
  runtime/cpu/team.cpp
  runtime/device.cpp
  runtime/dtype.cpp
  runtime/memory.cpp)
wick_add_kernels(wick_kernels ${gpu_sources}
  elementwise/transpose.cu matmul/ladder.cu matmul/pipelined.cu reduce/ladder.cu softmax/ladder.cu)
target_link_libraries(wick_kernels
  PUBLIC fmt::fmt
  PRIVATE $<BUILD_INTERFACE:wick_simd> Threads::Threads Boost::context "${BACKTRACE_LIBRARY}" ${CMAKE_DL_LIBS})

foreach(library IN LISTS WICK_CARRIED_LIBRARIES)
  target_link_libraries(wick_kernels PRIVATE $<BUILD_INTERFACE:${library}>)
  get_target_property(is_imported ${library} IMPORTED)
  if(is_imported)
    get_target_property(file ${library} LOCATION)
    get_filename_component(file "${file}" NAME)
  else()
    set(file libhwy.a)  # the fetched Highway
  endif()
  target_link_libraries(wick_kernels INTERFACE $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/wick/${file}>)
endforeach()

# The simulator is as fast in a debug build, and gdb can read its threads in a release build. A
# hook's frame has to stand while the checker runs, because it leads to the kernel's line.
set_source_files_properties(${sim_sources} PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(runtime/sim/scheduler.cpp PROPERTIES COMPILE_OPTIONS "-O2;-g")
set_source_files_properties(runtime/sim/hooks.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-optimize-sibling-calls")
# ASan would take the marks that a dropped fiber leaves on its stack for overflows.
set_property(SOURCE ${sim_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=address)
set_source_files_properties(runtime/sim/symbols.cpp PROPERTIES COMPILE_DEFINITIONS
  "WICK_ROOT=\"${PROJECT_SOURCE_DIR}\";WICK_BACKTRACE_HEADER=\"${BACKTRACE_HEADER}\"")

if(WICK_HAS_CUDA)
  target_sources(wick_kernels PRIVATE runtime/cuda/driver.cpp matmul/cublas.cpp)
  target_compile_definitions(wick_kernels PUBLIC WICK_HAS_CUDA)
  # fmt 9 turns constexpr off for nvcc, and then does not compile as C++20.
  if(fmt_VERSION VERSION_LESS 11)
    target_compile_definitions(wick_kernels PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:FMT_USE_CONSTEXPR=1>)
  endif()
  # Where the toolkit is not on the loader's path, this is how dlopen finds cuBLAS.
  target_link_options(wick_kernels INTERFACE "$<HOST_LINK:LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}>")
else()
  target_sources(wick_kernels PRIVATE runtime/cuda/no_toolkit.cpp)
endif()

# Every instruction set costs a pass of the compiler, so the cpu kernels are built for the ones
# that differ most: AVX-512, AVX2 and SSE2, or NEON. Only the integer kernels gain from VNNI,
# and only the products from the bf16 instructions.
add_library(wick_simd INTERFACE)
target_link_libraries(wick_simd INTERFACE hwy::hwy)
target_compile_definitions(wick_simd INTERFACE
  HWY_WANT_AVX3_DL
  "WICK_TARGETS=(HWY_AVX3|HWY_AVX2|HWY_SSE2|HWY_NEON|HWY_NEON_WITHOUT_AES|HWY_EMU128|HWY_SCALAR)")
target_compile_options(wick_simd INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>)
# Highway's GetIndex picks from a file's own list of sets. A debug build does not inline it, and the
# linker would keep one copy for all files, so each list gets a name of its own for it.
function(wick_compile_for list_name more_targets)
  set_property(SOURCE ${ARGN} PROPERTY COMPILE_DEFINITIONS
    "HWY_DISABLED_TARGETS=~(WICK_TARGETS|${more_targets})" GetIndex=GetIndexIn${list_name})
endfunction()
wick_compile_for(Usual 0 ${cpu_sources})
wick_compile_for(Vnni HWY_AVX3_DL quant/cpu.cpp)
wick_compile_for(Bf16 HWY_AVX3_ZEN4 attention/cpu.cpp matmul/cpu.cpp)
wick_compile_for(All "HWY_AVX3_DL|HWY_AVX3_ZEN4" runtime/cpu/instruction_set.cpp)

# These leave their plain loops to the compiler's vectoriser.
set_source_files_properties(elementwise/spans.cpp random/cpu.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
set_source_files_properties(elementwise/cpu.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
# Without these, GCC keeps the integer tile's sums in memory and runs at a third of the speed.
set_source_files_properties(quant/cpu.cpp
  PROPERTIES COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter;-fno-tree-coalesce-vars>")
# Many loops ask whether their array is bf16. This asks once, and compiles a loop for each answer.
set_property(SOURCE elementwise/cpu.cpp matmul/cpu.cpp window/cpu.cpp
  APPEND PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-funswitch-loops>)

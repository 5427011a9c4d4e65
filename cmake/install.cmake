# `cmake --install` and CPack. An install can be moved, and needs neither the sources nor the build.
#
#   bin/             wick, classroom
#   include/wick/    the headers
#   lib/wick/        the libraries, with Highway and the CUDA runtime, which a system may not have
#   lib/cmake/wick/  for find_package(wick)
#   share/wick/      the digits, the book, the manual, the script for gdb
#
# The component `classroom` is the part that assignments need.

set(classroom_folders report kernels tensor autograd nn optim)
foreach(folder IN LISTS classroom_folders ITEMS data workflows)
  if(folder IN_LIST classroom_folders)
    set(component classroom)
  else()
    set(component rest)
  endif()
  install(TARGETS wick_${folder} EXPORT wick DESTINATION lib/wick COMPONENT ${component})
  install(DIRECTORY ${folder} DESTINATION include/wick COMPONENT ${component}
          FILES_MATCHING PATTERN *.h PATTERN mnist EXCLUDE)
endforeach()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME rest)
set_target_properties(wick classroom PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/wick")
if(WICK_HAS_CUDA)
  set_property(TARGET wick APPEND PROPERTY INSTALL_RPATH "${CUDAToolkit_LIBRARY_DIR}")
endif()
install(TARGETS wick DESTINATION bin)
install(DIRECTORY data/mnist DESTINATION share/wick/data)

include(CMakePackageConfigHelpers)
configure_file(cmake/wick-config.cmake.in wick-config.cmake @ONLY)
write_basic_package_version_file(wick-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT wick FILE wick-targets.cmake NAMESPACE wick:: DESTINATION lib/cmake/wick)
install(FILES "${PROJECT_BINARY_DIR}/wick-config.cmake" "${PROJECT_BINARY_DIR}/wick-config-version.cmake"
              cmake/gpu_kernels.cmake cmake/installed_root.cpp DESTINATION lib/cmake/wick)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME classroom)
foreach(library IN LISTS WICK_CARRIED_LIBRARIES)
  get_target_property(type ${library} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    install(IMPORTED_RUNTIME_ARTIFACTS ${library} DESTINATION lib/wick)
  else()
    install(FILES $<TARGET_FILE:${library}> DESTINATION lib/wick)
  endif()
endforeach()
install(TARGETS wick_kit DESTINATION lib/wick)
install(DIRECTORY assignments/kit DESTINATION include/wick/assignments FILES_MATCHING PATTERN *.h)
install(DIRECTORY docs tools/gdb DESTINATION share/wick PATTERN __pycache__ EXCLUDE)
install(DIRECTORY book DESTINATION share/wick FILES_MATCHING PATTERN *.md PATTERN *.svg
        PATTERN output EXCLUDE PATTERN theme EXCLUDE PATTERN tool EXCLUDE)
install(FILES LICENSE "${PROJECT_BINARY_DIR}/assignments/toolchain.json" DESTINATION share/wick)
install(FILES cmake/compile_for_sim.sh DESTINATION lib/cmake/wick)
# Last, so that an install that has this program is complete.
install(TARGETS classroom DESTINATION bin)

if(PROJECT_IS_TOP_LEVEL)
  execute_process(COMMAND bash -c [[source cmake/setup.sh && IFS=, && echo -n "${WICK_PACKAGES[*]}"]]
                  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE CPACK_DEBIAN_PACKAGE_DEPENDS)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The wick project")
  set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
  include(CPack)
endif()

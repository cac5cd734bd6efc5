add_subdirectory(frontend)
add_subdirectory(spirv)
add_subdirectory(library)
add_subdirectory(analysis)
add_subdirectory(specialize)
add_subdirectory(vectorize)
add_subdirectory(workgroup)
add_subdirectory(device_enqueue)
add_subdirectory(check)
add_subdirectory(debug)
add_subdirectory(jit)
add_subdirectory(launch)

add_library(trefoil-compiler SHARED entry_point.cpp)
target_link_libraries(trefoil-compiler PRIVATE trefoil_frontend)
# Loading time is mostly relocations and page faults, hence the packed and pruned layout.
target_link_options(trefoil-compiler PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--gc-sections,--as-needed,--wrap=__cxa_atexit
  LINKER:-z,pack-relative-relocs,-z,nodelete,-z,noexecstack)
# A sanitizer's functions are in the executable, and its reports need the line tables.
if(NOT TREFOIL_SANITIZE)
  target_link_options(trefoil-compiler PRIVATE LINKER:--no-undefined
    # Debian's LLVM brings debug information that makes its valgrind give up on the whole process.
    $<$<CONFIG:Release>:LINKER:--strip-debug>)
endif()
set_property(TARGET trefoil-compiler PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS trefoil-compiler LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

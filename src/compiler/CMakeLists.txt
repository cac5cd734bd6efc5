# The rooms of the compiler, each with the rooms whose headers it may include.

# What all stages share.
trefoil_compiler_room(support)
trefoil_compiler_room(target)
trefoil_compiler_room(ir)
trefoil_compiler_room(host)
trefoil_compiler_room(analysis   USES ir)
trefoil_compiler_room(library    USES host ir support)

# The stages, in the order in which a kernel passes through them.
trefoil_compiler_room(frontend   USES ir library support)
trefoil_compiler_room(spirv      USES ir library support)
trefoil_compiler_room(link       USES ir library support)
trefoil_compiler_room(prepare    USES analysis host ir target)
trefoil_compiler_room(specialize USES analysis ir prepare)
trefoil_compiler_room(plan       USES analysis ir target)
trefoil_compiler_room(reshape    USES analysis ir plan target)
trefoil_compiler_room(workgroup  USES analysis host ir plan)
trefoil_compiler_room(vectorize  USES analysis ir target)
trefoil_compiler_room(lower      USES ir target)
trefoil_compiler_room(jit        USES host ir lower support)

# Running several launches together.
trefoil_compiler_room(footprint  USES analysis ir prepare specialize support)
trefoil_compiler_room(fuse       USES footprint ir support)

# The tools.
trefoil_compiler_room(check      USES host ir prepare)
trefoil_compiler_room(debug      USES ir support workgroup)
trefoil_compiler_room(explain    USES analysis host ir plan support target)
trefoil_compiler_room(profile    USES explain support)

trefoil_compiler_room(driver     USES support target ir host analysis frontend spirv link prepare
                                      specialize plan reshape workgroup vectorize lower jit footprint
                                      fuse check debug explain profile)

target_link_libraries(trefoil_support PRIVATE Threads::Threads)
# The disk cache tells builds of the driver apart by this note.
target_link_options(trefoil_support INTERFACE LINKER:--build-id)
target_link_libraries(trefoil_host PRIVATE trefoil_opencl_headers)
target_link_libraries(trefoil_library PRIVATE trefoil_builtins)
include(frontend/Clang.cmake)
include(spirv/Tools.cmake)

add_library(trefoil-compiler SHARED allocation_hooks.cpp library_entry.cpp)
target_link_libraries(trefoil-compiler PRIVATE trefoil_driver)
# Loading time is mostly relocations and page faults, hence the packed and pruned layout.
target_link_options(trefoil-compiler PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--gc-sections,--as-needed,--wrap=__cxa_atexit
  LINKER:-z,nodelete,-z,noexecstack)
# glibc reads packed relocations from 2.36 on.
include(CheckSymbolExists)
check_symbol_exists(DT_RELR elf.h TREFOIL_LIBC_HAS_RELR)
if(TREFOIL_LIBC_HAS_RELR)
  target_link_options(trefoil-compiler PRIVATE LINKER:-z,pack-relative-relocs)
endif()
# Every function that has a hook is wrapped.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS allocation_hooks.cpp)
file(STRINGS allocation_hooks.cpp hooks REGEX "^TREFOIL_HOOK")
string(REGEX MATCHALL "TREFOIL_HOOK\\([A-Za-z0-9_]+" hooks "${hooks}")
list(TRANSFORM hooks REPLACE "TREFOIL_HOOK\\(" "LINKER:--wrap=")
target_link_options(trefoil-compiler PRIVATE ${hooks})
# A sanitizer's functions are in the executable, and its reports need the line tables.
if(NOT TREFOIL_SANITIZE)
  target_link_options(trefoil-compiler PRIVATE LINKER:--no-undefined
    # Debian's LLVM brings debug information that makes its valgrind give up on the whole process.
    $<$<CONFIG:Release>:LINKER:--strip-debug>)
endif()
set_property(TARGET trefoil-compiler PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS trefoil-compiler LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

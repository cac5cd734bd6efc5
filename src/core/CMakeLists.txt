set(TREFOIL_COMPILER_LIBRARY libtrefoil-compiler.so CACHE STRING
    "The compiler library that the driver loads, relative to the driver's own folder")

find_package(nlohmann_json REQUIRED)

add_library(trefoil_core STATIC
  allocation_users.cpp allocations.cpp block_launch.cpp callbacks.cpp child_graph.cpp
  command_buffer.cpp commands.cpp compiler_library.cpp context.cpp device.cpp device_queue.cpp
  error.cpp event.cpp failure_report.cpp image.cpp image_format.cpp kernel.cpp kernel_arguments.cpp
  kernel_times.cpp layout.cpp memory.cpp object.cpp parent_work.cpp pipe.cpp program.cpp queue.cpp
  settings.cpp timeline.cpp trace.cpp trace_file.cpp trap_watch.cpp)
target_include_directories(trefoil_core PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(trefoil_core PUBLIC
  trefoil_runtime trefoil_opencl_headers fmt::fmt ${CMAKE_DL_LIBS})
target_link_libraries(trefoil_core PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(compiler_library.cpp PROPERTIES
  COMPILE_DEFINITIONS TREFOIL_COMPILER_LIBRARY="${TREFOIL_COMPILER_LIBRARY}")
set_source_files_properties(compiler_library.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(trefoil_core PRIVATE
  <CL/cl.h> <algorithm> <atomic> <fmt/core.h> <functional> <memory> <mutex> <optional> <span>
  <string> <vector>)

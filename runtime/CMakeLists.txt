find_package(TBB REQUIRED)

# Everything on the host side links this, so that TREFOIL_SANITIZE reaches it and nothing else.
add_library(trefoil_sanitizers INTERFACE)
if(TREFOIL_SANITIZE)
  # The two checks left out need type information that kernels and the compiler do not export.
  set(flags -fsanitize=${TREFOIL_SANITIZE} -fno-sanitize=function,vptr -fno-sanitize-recover=all)
  target_compile_options(trefoil_sanitizers INTERFACE ${flags} -O1 -gline-tables-only)
  target_link_options(trefoil_sanitizers INTERFACE ${flags})
endif()

add_library(trefoil_runtime STATIC
  kernel_work.cpp machine.cpp partition.cpp replay.cpp run_now.cpp scheduler.cpp side_by_side.cpp
  storage.cpp task_graph.cpp transfer.cpp workers.cpp)
target_include_directories(trefoil_runtime PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(trefoil_runtime
  PUBLIC trefoil_contract trefoil_sanitizers
  PRIVATE TBB::tbb Threads::Threads)
if(TREFOIL_SANITIZE MATCHES thread)
  # ThreadSanitizer cannot see how the prebuilt TBB hands its task objects between threads.
  set_source_files_properties(workers.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()

find_package(TBB REQUIRED)

add_library(trefoil_runtime STATIC
  head_start.cpp kernel_work.cpp machine.cpp partition.cpp replay.cpp run_now.cpp scheduler.cpp
  side_by_side.cpp storage.cpp task_graph.cpp transfer.cpp workers.cpp)
target_include_directories(trefoil_runtime PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(trefoil_runtime
  PUBLIC trefoil_contract trefoil_sanitizers
  PRIVATE TBB::tbb Threads::Threads)
if(TREFOIL_SANITIZE MATCHES thread)
  # ThreadSanitizer cannot see how the prebuilt TBB hands its task objects between threads.
  set_source_files_properties(workers.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()

find_package(SPIRV-Headers REQUIRED CONFIG)
find_package(SPIRV-Tools REQUIRED CONFIG)
find_program(TREFOIL_LLVM_SPIRV llvm-spirv-15 REQUIRED)
find_program(TREFOIL_SPIRV_OPT spirv-opt REQUIRED)
find_program(TREFOIL_PRLIMIT prlimit REQUIRED)

trefoil_compiler_stage(trefoil_spirv
  SOURCES binary.cpp bypass.cpp bypassed.cpp conventions.cpp declarations.cpp environment.cpp
          expand_arithmetic.cpp expand_data.cpp expand_enqueue.cpp expand_image.cpp expand_pipe.cpp
          expand_work_item.cpp external_tool.cpp handles.cpp normalize.cpp producer_faults.cpp
          specialization_constants.cpp spirv_reader.cpp
  USES trefoil_jit trefoil_library)
target_link_libraries(trefoil_spirv PRIVATE SPIRV-Headers::SPIRV-Headers SPIRV-Tools-static)
foreach(program TREFOIL_LLVM_SPIRV TREFOIL_SPIRV_OPT TREFOIL_PRLIMIT)
  target_compile_definitions(trefoil_spirv PRIVATE ${program}="${${program}}")
endforeach()

# Script: writes OUTPUT, a C++ file that defines the KernelFiles NAME from the list FILES.
set(code "#include \"common/kernel_files.h\"\n\nextern const KernelFiles ${NAME} = {\n")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND code "{\"${name}\", R\"embedded(#line 1 \"${name}\"\n${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}};\n")

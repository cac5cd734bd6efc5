// Puts a file into the library's read-only data, where it costs nothing until it is read.
#pragma once

#include <llvm/ADT/StringRef.h>

/// Defines `llvm::StringRef function()`, which gives the file's bytes. A null byte follows them.
#define TREFOIL_EMBED(function, path)                                                              \
  asm(".pushsection .rodata." #function ", \"a\"\n"                                                \
      ".balign 16\n" #function "Begin: .incbin \"" path "\"\n" #function "End: .byte 0\n"          \
      ".popsection");                                                                              \
  extern "C" [[gnu::visibility("hidden")]] const char function##Begin[], function##End[];          \
  llvm::StringRef function() {                                                                     \
    return {function##Begin, static_cast<size_t>(function##End - function##Begin)};                \
  }

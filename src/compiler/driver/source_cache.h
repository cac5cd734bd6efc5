// Lets a build whose source, options and headers are unchanged skip Clang.
#pragma once

#include "compiler/frontend/include_files.h"
#include "compiler/frontend/source_build.h"
#include "compiler/support/disk_cache.h"

namespace trefoil::compiler {

struct BuildProduct {
  std::string binary;
  std::string log;
  DiskObservations observations;
};

std::optional<BuildProduct> findBuild(const DiskCache &cache, const SourceBuild &build);
void storeBuild(const DiskCache &cache, const SourceBuild &build, BuildProduct &product);

} // namespace trefoil::compiler

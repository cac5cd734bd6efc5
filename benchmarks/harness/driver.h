#pragma once

#include <string>
#include <vector>

struct Driver {
  std::string name;
  std::string icdFile; ///< If empty, the first platform that the loader finds.
  std::string preload; ///< For LD_PRELOAD.
};

/// Reads the options NAME=ICD-file and NAME=library. With no driver named, gives the loader's own.
std::vector<Driver> parseDrivers(const std::vector<std::string> &drivers,
                                 const std::vector<std::string> &preloads);

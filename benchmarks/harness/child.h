// Child processes keep drivers, their threads, their caches and their crashes apart.
#pragma once

#include "harness/driver.h"
#include "harness/figures.h"

#include <functional>
#include <sys/types.h>

/// A private folder that starts empty, holds a driver's caches, and is removed at the end.
class CacheFolder {
public:
  CacheFolder();
  ~CacheFolder();
  CacheFolder(const CacheFolder &) = delete;
  CacheFolder &operator=(const CacheFolder &) = delete;

  std::string path;
};

/// This program, run with `--probe -` and `options` on one driver. It sleeps between requests.
/// The process starts at the first request, and again after a failure or a last request.
class Child {
public:
  Child(Driver driver, std::vector<std::string> options);
  ~Child();

  /// If the child fails, says so on stderr and returns no figures.
  Figures ask(const std::string &probe);
  /// Like `ask`, but the process must then end cleanly too. Its cache stays.
  Figures askLast(const std::string &probe);

private:
  void start();
  /// Returns the process's wait status.
  int stop();
  Figures fail(const std::string &probe, int status) const;

  Driver driver;
  std::vector<std::string> options;
  CacheFolder cache;
  pid_t process = 0;
  int socket = -1;
};

/// The child's half: answers the parent's requests until there are no more.
void serveParent(const std::function<Figures(const std::string &)> &probe);

/// One line of a name and a value for each figure.
std::string toText(const Figures &figures);

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

/// The part of CLI11 that these programs use. Its header is slow to compile, so one file has it.
class CommandLine {
public:
  explicit CommandLine(const std::string &description);
  ~CommandLine();

  void option(const std::string &name, std::string &value, const std::string &help);
  void option(const std::string &name, std::vector<std::string> &values, const std::string &help);
  void option(const std::string &name, int &value, int least, int most, const std::string &help);
  void option(const std::string &name, double &value, double least, double most,
              const std::string &help);
  void flag(const std::string &name, bool &value, const std::string &help);

  /// Parses the arguments, calls `program` and returns its exit code. Bad arguments and exceptions
  /// are reported on stderr, and give 2.
  int run(int argc, char **argv, const std::function<int()> &program);

private:
  std::unique_ptr<CLI::App> app;
};

/// The options that both applications have.
struct ApplicationOptions {
  explicit ApplicationOptions(CommandLine &commandLine);

  std::string platform;
  std::string output = ".";
  int seed = 5;
  int runs = 5;
};

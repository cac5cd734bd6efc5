// Helpers for tests that build programs.
#pragma once

#include "support/cl_test.h"

#include <filesystem>
#include <fstream>
#include <random>

namespace trefoil::test {

/// A folder that is removed with all its contents.
class TemporaryFolder {
public:
  TemporaryFolder() {
    std::string name = testing::TempDir() + "trefoil-test-XXXXXX";
    if (!mkdtemp(name.data())) throw std::runtime_error("cannot create " + name);
    path = name;
  }
  TemporaryFolder(const TemporaryFolder &) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  void write(const std::filesystem::path &name, std::string_view text) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << text;
  }

  std::filesystem::path path;
};

inline std::string readFile(const std::filesystem::path &path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline std::string repeat(std::string_view text, size_t times) {
  std::string repeated;
  for (size_t index = 0; index < times; ++index)
    repeated += text;
  return repeated;
}

/// The same sequence in every run, unless --gtest_random_seed chooses another.
inline std::mt19937 seededRandom() { return std::mt19937(GTEST_FLAG_GET(random_seed)); }

/// Up to `longest` of the pieces, drawn at random.
inline std::string randomText(std::mt19937 &random, const std::vector<std::string> &pieces,
                              size_t longest) {
  std::string text;
  for (size_t left = random() % (longest + 1); left > 0; --left)
    text += pieces[random() % pieces.size()];
  return text;
}

class ProgramTest : public ClTest {
public:
  /// The source of `kernel void k(global int *out)`.
  static std::string kernelWith(const std::string &body) {
    return "kernel void k(global int *out) { " + body + " }";
  }

  /// Runs one work-item of such a kernel, and gives out[0].
  static cl_int resultOf(cl_program program) {
    auto out = zeros<cl_int>(1);
    run(kernelNamed(program, "k"), {.global = 1}, out);
    return read(out)[0];
  }
  static cl_int resultOf(const std::string &source, const std::string &options = "") {
    return resultOf(buildProgram(source, options));
  }
  static cl_int valueOf(const std::string &expression, const std::string &options = "") {
    return resultOf(kernelWith("out[0] = " + expression + ";"), options);
  }

  static cl_int tryBuild(cl_program program, const std::string &options = "") {
    return clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
  }

  static Program compile(const std::string &source,
                         const std::vector<std::pair<const char *, std::string>> &headers = {},
                         const std::string &options = "") {
    std::vector<Program> owners;
    std::vector<cl_program> programs;
    std::vector<const char *> names;
    for (const auto &[name, text] : headers) {
      programs.push_back(owners.emplace_back(createProgram(text)));
      names.push_back(name);
    }
    Program object = createProgram(source);
    check(clCompileProgram(object, 0, nullptr, options.c_str(), headers.size(),
                           headers.empty() ? nullptr : programs.data(),
                           headers.empty() ? nullptr : names.data(), nullptr, nullptr));
    return object;
  }

  static Program tryLink(const std::vector<cl_program> &inputs, const char *options,
                         cl_int &status) {
    return Program(clLinkProgram(context(), 0, nullptr, options, inputs.size(), inputs.data(),
                                 nullptr, nullptr, &status));
  }
  static Program link(const std::vector<cl_program> &inputs, const char *options = "") {
    cl_int status = CL_SUCCESS;
    Program program = tryLink(inputs, options, status);
    check(status);
    return program;
  }

  static std::string binaryOf(cl_program program) {
    std::string binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
    char *address = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof address, &address, nullptr));
    return binary;
  }

  static Program tryLoad(const std::string &binary, cl_int &status) {
    cl_device_id target = device();
    const size_t size = binary.size();
    const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
    return Program(
        clCreateProgramWithBinary(context(), 1, &target, &size, &bytes, nullptr, &status));
  }

  static Program load(const std::string &binary) {
    cl_int status = CL_SUCCESS;
    Program program = tryLoad(binary, status);
    check(status);
    return program;
  }

  static Program loadAndBuild(const std::string &binary) {
    Program program = load(binary);
    check(tryBuild(program));
    return program;
  }
};

} // namespace trefoil::test

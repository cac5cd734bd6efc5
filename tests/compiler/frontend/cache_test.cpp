// These tests use the compiler library's own interface: a process gives the driver one set of
// settings, and each test needs a cache of its own.
#include "compiler/frontend/program_test.h"

#include "contract/compiler.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include <map>
#include <thread>

namespace trefoil::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::SizeIs;

struct BuildCache : testing::Test {
  /// Stands for a new process.
  std::unique_ptr<Compiler> startCompiler() const {
    void *library = dlopen(TREFOIL_COMPILER, RTLD_LAZY);
    if (!library) throw std::runtime_error(dlerror());
    return std::unique_ptr<Compiler>(
        reinterpret_cast<CreateCompiler>(dlsym(library, kCreateCompilerSymbol))(&settings));
  }

  /// The name of the source's one kernel, or the log if the build fails.
  std::string kernelName(const std::string &source, const std::string &options = "") const {
    const std::unique_ptr<Compiler> compiler = startCompiler();
    const BuildResult result = compiler->build(source, options);
    return result.program ? result.program->kernels()[0]->signature().name : result.log;
  }

  /// A miss replaces its entry by a new file, so a hit is known by the inode that stays.
  std::map<fs::path, ino_t> entries() const {
    std::map<fs::path, ino_t> found;
    std::error_code missing;
    for (const auto &entry : fs::directory_iterator(settings.cacheDirectory, missing))
      if (struct stat status;
          entry.path().filename() != ".trefoil-tally" && stat(entry.path().c_str(), &status) == 0)
        found[entry.path()] = status.st_ino;
    return found;
  }

  const TemporaryFolder top;
  CompilerSettings settings{.cacheDirectory = top.path / "cache/trefoil", .cacheBytes = 1 << 30};
  const std::string plain = "kernel void plain() {}";
  const std::string including = "#include \"name.h\"\nkernel void NAME() {}";
  const std::string directories = fmt::format("-I {0}/first -I {0}/second", top.path.string());
};

TEST_F(BuildCache, SecondBuildUsesTheEntryAndKeepsTheWarnings) {
  top.write("second/name.h", "#warning kept\n#define NAME a");
  ASSERT_EQ(kernelName(including, directories), "a");
  const auto stored = entries();
  EXPECT_THAT(stored, SizeIs(1));
  EXPECT_THAT(startCompiler()->build(including, directories).log, HasSubstr("warning: kept"));
  EXPECT_EQ(entries(), stored);
}

TEST_F(BuildCache, OptionsArePartOfTheKey) {
  EXPECT_EQ(kernelName("kernel void NAME() {}", "-DNAME=a"), "a");
  EXPECT_EQ(kernelName("kernel void NAME() {}", "-DNAME=b"), "b");
}

TEST_F(BuildCache, EmbeddedHeadersArePartOfTheKey) {
  const std::unique_ptr<Compiler> compiler = startCompiler();
  for (const std::string name : {"a", "b"}) {
    const EmbeddedHeader header{"name.h", "#define NAME " + name};
    const BuildResult object = compiler->compile(including, "", {&header, 1});
    EXPECT_EQ(compiler->link({&object.program, 1}, "").program->kernels()[0]->signature().name,
              name);
  }
}

TEST_F(BuildCache, EditedHeaderIsReadAgainWhateverItsDate) {
  top.write("second/name.h", "#define NAME a");
  const auto date = fs::last_write_time(top.path / "second/name.h");
  ASSERT_EQ(kernelName(including, directories), "a");
  top.write("second/name.h", "#define NAME b");
  fs::last_write_time(top.path / "second/name.h", date);
  EXPECT_EQ(kernelName(including, directories), "b");
  fs::remove(top.path / "second/name.h");
  EXPECT_THAT(kernelName(including, directories), HasSubstr("'name.h' file not found"));
}

TEST_F(BuildCache, NewHeaderShadowsTheOneThatWasUsed) {
  top.write("second/name.h", "#define NAME a");
  ASSERT_EQ(kernelName(including, directories), "a");
  top.write("first/name.h", "#define NAME b");
  EXPECT_EQ(kernelName(including, directories), "b");
  fs::remove(top.path / "first/name.h");
  ASSERT_EQ(kernelName(including, directories), "a");
  top.write("first/name.h", "#define NAME c");
  EXPECT_EQ(kernelName(including, directories), "c");
}

TEST_F(BuildCache, SourceThatReadsTheClockIsNotStored) {
  for (const std::string macro : {"__DATE__", "__TIME__", "__TIMESTAMP__"})
    EXPECT_EQ(kernelName("constant char when[] = " + macro + ";" + plain), "plain");
  EXPECT_THAT(entries(), SizeIs(0));
}

TEST_F(BuildCache, DamagedEntryIsRebuilt) {
  ASSERT_EQ(kernelName(plain), "plain");
  const fs::path entry = entries().begin()->first;
  const std::string intact = readFile(entry);
  std::mt19937 random = seededRandom();
  for (int round = 0; round < 100; ++round) {
    std::string damaged = intact;
    const size_t place = random() % intact.size();
    if (round % 2)
      damaged.resize(place);
    else
      damaged[place] ^= static_cast<char>(1 + random() % 255);
    top.write(entry, damaged);
    ASSERT_EQ(kernelName(plain), "plain");
    ASSERT_EQ(readFile(entry), intact);
  }
}

TEST_F(BuildCache, EntryUnderAnotherNameIsNotUsed) {
  ASSERT_EQ(kernelName(plain), "plain");
  const fs::path entry = entries().begin()->first;
  fs::remove(entry);
  ASSERT_EQ(kernelName("kernel void other() {}"), "other");
  fs::rename(entries().begin()->first, entry);
  EXPECT_EQ(kernelName(plain), "plain");
}

TEST_F(BuildCache, EntriesArePrivateAndOthersAreNotTrusted) {
  ASSERT_EQ(kernelName(plain), "plain");
  const auto stored = entries();
  const fs::path entry = stored.begin()->first;
  EXPECT_EQ(fs::status(settings.cacheDirectory).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(entry).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(kernelName(plain), "plain");
  EXPECT_NE(entries(), stored);
}

TEST_F(BuildCache, UnusableDirectoryCostsOnlyTime) {
  top.write("cache", "a file, where a directory should be");
  EXPECT_EQ(kernelName(plain), "plain");
}

TEST_F(BuildCache, SizeStaysBoundedAndEntriesInUseSurvive) {
  settings.cacheBytes = 64 << 10;
  top.write("cache/trefoil/notes.txt", "not an entry");
  ASSERT_EQ(kernelName(plain), "plain");
  const auto first = entries();
  for (int index = 0; index < 50; ++index) {
    kernelName(fmt::format("kernel void k{}() {{}}", index));
    kernelName(plain);
    ASSERT_THAT(entries(), SizeIs(testing::Le(settings.cacheBytes / 4096)));
  }
  EXPECT_THAT(entries(), testing::IsSupersetOf(first));
}

TEST_F(BuildCache, ConcurrentBuildsShareAndPruneOneDirectory) {
  settings.cacheBytes = 32 << 10;
  std::array<std::jthread, 4> builders;
  for (std::jthread &builder : builders)
    builder = std::jthread([&] {
      for (int index = 0; index < 30; ++index) {
        const std::string name = fmt::format("k{}", index % 10);
        EXPECT_EQ(kernelName("kernel void " + name + "() {}"), name);
      }
    });
}

TEST_F(BuildCache, UnknownCpuFailsTheBuildByName) {
  settings.cpu = "abacus";
  EXPECT_THAT(kernelName(plain), HasSubstr("abacus"));
}

} // namespace
} // namespace trefoil::test

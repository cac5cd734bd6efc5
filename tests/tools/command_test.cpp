#include "tools/shell_test.h"

#include <csignal>

namespace trefoil::test {
namespace {

using Command = ShellTest;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST_F(Command, AWrongCommandLineNamesTheCauseAndDoesNothing) {
  save("k.cl", "kernel void k(global int *v, char c) { *v = c; }");
  const std::pair<const char *, const char *> cases[] = {
      {"", "Usage"},
      {"cache clean", "clean"},
      {"run --check", "PROGRAM"},
      {"run --trace no/folder/t.json -- touch ran", "no/folder/t.json"},
      {"run --trace --check touch ran", "--trace: give a file"},
      {"compile missing.cl", "missing.cl: No such file"},
      {"compile .", "Is a directory"},
      {"compile k.cl -o k.cl", "would replace k.cl"},
      {"compile k.cl --options -cl-nonsense", "-cl-nonsense"},
      {"compile k.cl other.cl", "other.cl"},
      {"compile k.cl -S --global 8x0", "--global"},
      {"compile k.cl -S --kernel other", "it has: k"},
      {"compile k.cl -S --arg n=3", "argument n"},
      {"compile k.cl -S --arg c=256", "256 does not fit the 8 bits of c"},
      {"compile k.cl -S --arg c=-129", "-129 does not fit"},
      {"compile k.cl --kernel k", "requires --explain or --assembly"}};
  for (const auto &[arguments, cause] : cases) {
    const Outcome outcome = shell(fmt::format("trefoil {}", arguments));
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
  EXPECT_FALSE(exists(folder / "ran"));
}

TEST_F(Command, TheManualHasEveryOptionOfTheHelp) {
  std::string manual = shell("trefoil manual").out;
  std::erase(manual, '\\');
  std::istringstream help(
      shell("for c in info run compile scale cache; do trefoil $c --help; done").out);
  int options = 0;
  for (std::string word; help >> word;)
    if (word.starts_with("--") && ++options) EXPECT_THAT(manual, HasSubstr(word));
  EXPECT_GT(options, 10);
}

TEST_F(Command, ScaleHasARowForEachPowerOfTwoAndForAllThreads) {
  const Outcome outcome = shell("TREFOIL_THREADS=3 trefoil scale --seconds 0");
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.out,
              ContainsRegex(R"(\| +1 \|( +1.00 \|){5} +[0-9.]+ \|.)"
                            R"(\| +2 \|( +[0-9.]+ \|){6}.\| +3 \|( +[0-9.]+ \|){6}.$)"));
}

TEST_F(Command, InfoShowsSettingsAsTheyTakeEffect) {
  const Outcome outcome = shell("TREFOIL_THREADS=3 TREFOIL_EFFORT=9 trefoil info");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(ContainsRegex("Compute units +3\n"),
                                 ContainsRegex(R"(TREFOIL_THREADS +3 \(default: 0\))"),
                                 ContainsRegex("TREFOIL_EFFORT +0\n")));
  EXPECT_EQ(outcome.errors, "Trefoil: ignoring TREFOIL_EFFORT=9; use 0 to 2\n");
}

TEST_F(Command, TheRemedyOfInfoWorksInTheLayoutOfThePackage) {
  const std::filesystem::path libraries = folder / "it's usr/lib/" MULTIARCH "/trefoil";
  create_directories(folder / "it's usr/bin");
  copy(COMMAND_FOLDER "/trefoil", folder / "it's usr/bin");
  EXPECT_THAT(shell("it*/bin/trefoil info").errors, HasSubstr("the driver is missing"));

  create_directories(libraries);
  copy(BUILD_FOLDER "/lib/libtrefoil.so", libraries);
  EXPECT_THAT(shell("it*/bin/trefoil info").out, HasSubstr("does not find this driver"));
  EXPECT_THAT(shell("trefoil run -- it*/bin/trefoil info").out, HasSubstr("another installation"));
  EXPECT_THAT(
      shell("eval \"$(it*/bin/trefoil info | grep -o 'export .*')\"; it*/bin/trefoil info").out,
      HasSubstr("The loader finds this driver"));
}

TEST_F(Command, RunGivesTheProgramTheDriverItsArgumentsAndItsSettings) {
  EXPECT_EQ(shell("trefoil run -- subject platform").out, "Trefoil\n");
  EXPECT_EQ(shell("trefoil run -- printf %s. --check '' 'a b' -- '[x,y]' info ++").out,
            "--check..a b.--.[x,y].info.++.");
  EXPECT_EQ(shell("trefoil run --debug --perf printenv TREFOIL_DEBUG TREFOIL_PERF").out,
            "on\non\n");
  EXPECT_THAT(shell("trefoil run --explain -- subject correct").errors, HasSubstr("append"));
}

TEST_F(Command, RunWithTuneTriesOtherPlansEvenForTinyLaunches) {
  EXPECT_THAT(shell("trefoil run --explain --tune -- subject many-launches").errors,
              HasSubstr("append: trial "));
  EXPECT_THAT(shell("trefoil run --explain -- subject many-launches").errors,
              AllOf(HasSubstr("append: width "), Not(HasSubstr("candidate"))));
}

TEST_F(Command, RunEndsAsTheProgramEnds) {
  for (const char *option : {"", "--check", "--profile"}) {
    const auto statusOf = [&](const char *program) {
      return shell(fmt::format("exec trefoil run {} -- {}", option, program)).status;
    };
    EXPECT_EQ(statusOf("sh -c 'exit 42'"), 42);
    EXPECT_EQ(statusOf("sh -c 'kill -TERM $$'"), -SIGTERM);
    EXPECT_EQ(statusOf("./missing"), 127);
    EXPECT_EQ(statusOf("/"), 126);
  }
}

TEST_F(Command, RunAsGpuChangesOnlyTheTypeOfTheDevice) {
  const std::string command = "TREFOIL_THREADS=2 trefoil run {} -- subject names-types";
  EXPECT_EQ(shell(fmt::format(fmt::runtime(command), "")).out,
            "CPU: 0 0, GPU: -1 -1, default: 0 0, types 2 2, vendor Trefoil\n");
  EXPECT_EQ(shell(fmt::format(fmt::runtime(command), "--as-gpu")).out,
            "CPU: -1 -1, GPU: 0 0, default: 0 0, types 4 4, vendor Trefoil\n");
  EXPECT_EQ(shell("TREFOIL_AS_GPU=on trefoil info").status, 0);
}

TEST_F(Command, RunShowsTheDeviceToSyclUnlessTheUserHasAList) {
  const std::string command = "trefoil run printenv SYCL_DEVICE_ALLOWLIST";
  EXPECT_EQ(shell("env -u SYCL_DEVICE_ALLOWLIST " + command).out, "BackendName:opencl\n");
  EXPECT_EQ(shell("SYCL_DEVICE_ALLOWLIST=DeviceType:cpu " + command).out, "DeviceType:cpu\n");
}

TEST_F(Command, RunForwardsASignalToTheProgram) {
  save("program.sh", "trap 'exit 7' TERM; kill -TERM $PPID; while sleep 0.01; do :; done");
  EXPECT_EQ(shell("trefoil run --check -- sh program.sh").status, 7);
}

TEST_F(Command, ProfileLeavesAProgramsSignalsAndOutputAlone) {
  const Outcome outcome = shell("trefoil run --profile -- subject watches-signals");
  EXPECT_EQ(outcome.out, "urgent 2, ticks true, slept true, blocked 1, pending 0\n");
  EXPECT_THAT(outcome.errors, ContainsRegex("%  <source>:3: for "));
}

TEST_F(Command, ProfileCountsProcessesHoweverTheyEnd) {
  const Outcome outcome = shell("TMPDIR=$PWD exec trefoil run --profile subject forks is-killed");
  EXPECT_EQ(outcome.status, -SIGKILL);
  EXPECT_THAT(outcome.errors, ContainsRegex(" 3  append\n"));
  EXPECT_EQ(shell("find . -name 'record-*'").out, "");
  EXPECT_EQ(shell("trefoil run --profile true").errors, "trefoil: true ran no kernel\n");
}

TEST_F(Command, CheckFailsForAKernelsFaultInAnyProcess) {
  EXPECT_EQ(shell("trefoil run --check -- subject correct replays").status, 0);
  EXPECT_EQ(shell("trefoil run --check -- subject faulty-replays").status, 1);
  EXPECT_EQ(
      shell("TREFOIL_CHECK_LOG=mine trefoil run --check -- sh -c 'cd /; subject faulty; true'")
          .status,
      1);
  EXPECT_THAT(contents("mine"), HasSubstr("append"));
}

TEST_F(Command, CheckExplainsAFailedCallButPasses) {
  const Outcome outcome = shell("trefoil run --check -- subject probes");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors, HasSubstr("clRetainKernel: CL_INVALID_KERNEL"));
}

TEST_F(Command, CompileNamesTheFileInItsMessagesAndKeepsAnOldBinary) {
  save("my kernels/k.cl", "kernel void k() {\n  oops;\n}");
  save("k.bin", "old");
  const Outcome outcome = shell("trefoil compile 'my kernels/k.cl' -o k.bin");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("my kernels/k.cl:2:3: error:"));
  EXPECT_EQ(contents("k.bin"), "old");
}

TEST_F(Command, CompileWritesABinaryThatRuns) {
  save("my kernels/beside.h", "#define BESIDE 100");
  save("more headers/far.h", "#define FAR 20");
  save("my kernels/k.cl", "\xEF\xBB\xBF#include \"beside.h\"\r\n#include <far.h>\r\n"
                          "kernel void k(global TYPE *v) { *v = BESIDE + FAR + sizeof TEXT + N; }");
  const Outcome outcome =
      shell(R"(trefoil compile -D 'TYPE=unsigned int' -DTEXT='"a b"' -I 'more headers' )"
            R"('my kernels/k.cl' --options '-cl-std=CL3.0 -DN=1000' -o k.bin)");
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(outcome.out + outcome.errors, "");

  const std::string binary = contents("k.bin");
  const size_t size = binary.size();
  const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
  cl_int status = CL_SUCCESS;
  const Program program(clCreateProgramWithBinary(context(), 1, std::array{device()}.data(), &size,
                                                  &bytes, nullptr, &status));
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const auto result = zeros<cl_uint>(1);
  run(kernelNamed(program, "k"), {.global = 1}, result);
  EXPECT_THAT(read(result), testing::ElementsAre(1124));
}

TEST_F(Command, CompileTakesMacrosInTheirOrderAndAFolderThatEndsInABackslash) {
  save("odd\\/checks.h", "#if R != 2 || defined(GONE)\n#error\n#endif");
  save("k.cl", "#include <checks.h>\nkernel void k() {}");
  const Outcome outcome =
      shell(R"(trefoil compile k.cl -DR=3 -UR -DR=2 -D GONE -U GONE -I 'odd\')");
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
}

TEST_F(Command, CompileShowsCodeForEveryKindOfArgumentAndRunsNothing) {
  save("k.cl", R"(typedef struct { int a[9]; } Big;
    typedef sampler_t Sampler;
    kernel void odd(Big big, char c, local int *l, constant int *k, read_only image3d_t image,
                    Sampler s, write_only pipe int p, queue_t q, global float4 *out) {
      printf("%d!\n", 77 * 11);
      out[get_global_id(1)] = read_imagef(image, s, (int4)(big.a[c], *l, *k, 0));
    }
    kernel void lookup(global float *out, global int *index, global float *table) {
      out[get_global_id(0)] = table[index[get_global_id(0)]];
    })");
  const Outcome all = shell("trefoil compile -cl-std=CL2.0 k.cl -w --assembly");
  ASSERT_EQ(all.status, 0) << all.errors;
  EXPECT_THAT(all.out, AllOf(HasSubstr("# odd: global size 1024x1024,"), HasSubstr(".text"),
                             HasSubstr("# lookup: global size 1048576,"), Not(HasSubstr("847!"))));
  EXPECT_THAT(shell("TREFOIL_VECTOR_WIDTH=8 trefoil compile k.cl --options -cl-std=CL2.0 --explain "
                    "--kernel lookup --global 4096 --local 64")
                  .out,
              AllOf(HasSubstr("global size 4096, local size 64"), ContainsRegex("k.cl:9.*gather"),
                    Not(HasSubstr("odd"))));
}

TEST_F(Command, CompileLaunchesEachKernelInTheDimensionsThatItsCodeUses) {
  save("ids.h", "#define ROW get_global_id(1)\nsize_t layer() { return get_group_id(2); }");
  save("k.cl", R"(#include "ids.h"
    kernel void line(global int *v) { v[get_global_id(0)] = 1; /* get_global_id(2) */ }
    kernel void plane(global int *v, uint n) { v[ROW * n + get_global_id(0)] = 1; }
    kernel void cube(global int *v) { v[layer()] = 1; })");
  EXPECT_THAT(shell("trefoil compile k.cl --explain").out,
              AllOf(HasSubstr("# line: global size 1048576,"),
                    ContainsRegex("# plane: global size 1024x1024,.*n = 1024.*# cube"),
                    HasSubstr("# cube: global size 128x128x128,"), Not(HasSubstr("uses ids"))));
  EXPECT_THAT(shell("trefoil compile k.cl --explain --kernel plane --global 64").out,
              AllOf(HasSubstr("global size 64,"), HasSubstr("uses ids of 2 dimensions")));
}

TEST_F(Command, CompileShowsTheArgumentsThatTheCodeAssumes) {
  save("k.cl",
       "kernel void k(global int *v, uchar a, char b) { v[get_global_id(0) * a / b] = 1; }");
  EXPECT_THAT(shell("trefoil compile k.cl --explain --arg a=200 --arg b=-3").out,
              HasSubstr("; a = 200; b = -3; plan width=1,"));
}

TEST_F(Command, CompileLeavesNothingBehindWhenItsReaderHasGone) {
  save("k.cl",
       "kernel void k(global double *v) { v[get_global_id(0)] = tan(v[get_global_id(0)]); }");
  create_directory(folder / "tmp");
  EXPECT_EQ(shell("TMPDIR=tmp trefoil compile k.cl -S | true; ls tmp").out, "");
  EXPECT_THAT(shell("TMPDIR=missing trefoil compile k.cl -S").errors, HasSubstr("TMPDIR"));
  EXPECT_EQ(shell("TMPDIR=missing trefoil compile k.cl").status, 0);
}

TEST_F(Command, ClearingTheCacheSparesOtherFiles) {
  EXPECT_THAT(shell("trefoil cache").out, HasSubstr(": 0 entries"));
  shell("TREFOIL_CACHE=on trefoil run -- subject correct");
  EXPECT_THAT(shell("trefoil cache size").out, ContainsRegex(": [1-9][0-9]* entries"));
  save("trefoil/notes.txt", "mine");
  save("trefoil/trefoil-entry-folder/inside", "mine");
  EXPECT_EQ(shell("trefoil cache clear").status, 0);
  EXPECT_EQ(shell("ls trefoil").out, "notes.txt\ntrefoil-entry-folder\n");
}

} // namespace
} // namespace trefoil::test

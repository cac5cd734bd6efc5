// Each kernel runs correctly first, and then with an argument that makes it go wrong.
#include "check_test.h"

#include <sys/mman.h>

namespace trefoil::test {
namespace {

using Bounds = CheckTest;

TEST_F(Bounds, AReadPastAGlobalBufferGivesZero) {
  auto kernel = build(R"(kernel void shift(global const int *in, global int *out, int by) {
    out[get_global_id(0)] = in[get_global_id(0) + by];
  })");
  auto in = buffer<cl_int>({1, 2, 3, 4}), out = ints(4);
  EXPECT_EQ(reportsOf(kernel, {4}, in, out, 0), "");
  EXPECT_THAT(reportsOf(kernel, {4}, in, out, 1),
              isOneReport("out-of-bounds read", "at offset 16 of global argument 0 'in'"));
  EXPECT_THAT(read(out), ElementsAre(2, 3, 4, 0));
}

TEST_F(Bounds, AWriteBeforeASubBufferSparesItsParent) {
  auto kernel = build("kernel void put(global int *part, int i) { part[i] = 7; }");
  auto parent = ints(96);
  const cl_buffer_region region{128, 128};
  auto part = create<Memory>(clCreateSubBuffer, parent.get(), CL_MEM_READ_WRITE,
                             CL_BUFFER_CREATE_TYPE_REGION, &region);
  EXPECT_THAT(reportsOf(kernel, {1}, part, -1),
              isOneReport("out-of-bounds write", "4 bytes at offset -4", "which has 128 bytes"));
  EXPECT_THAT(read(parent), Each(0));
  EXPECT_EQ(reportsOf(kernel, {1}, part, 31), "");
  EXPECT_EQ(read(parent)[63], 7);
}

TEST_F(Bounds, RunningFromOneArgumentIntoAnotherIsFound) {
  auto kernel = build(R"(kernel void stray(global int *a, global int *b, int toB) {
    a[toB ? b - a : 0] = 1;
  })");
  auto a = ints(4), b = ints(4);
  EXPECT_EQ(reportsOf(kernel, {1}, a, b, 0), "");
  EXPECT_THAT(reportsOf(kernel, {1}, a, b, 1), isOneReport("out-of-bounds write", "'a'"));
  EXPECT_THAT(read(b), Each(0));
}

TEST_F(Bounds, APointerKeepsItsObjectThroughLoopsCallsAndStructs) {
  auto kernel = build(R"(
    typedef struct { global int *at; } Cursor;
    void step(Cursor *c) { *c->at++ = 1; }
    kernel void walk(global int *a, global int *b, int useB, int n) {
      Cursor c = {useB ? b : a};
      while (n--) step(&c);
    })");
  auto a = ints(8), b = ints(4);
  EXPECT_EQ(reportsOf(kernel, {1}, a, b, 0, 5), "");
  EXPECT_THAT(reportsOf(kernel, {1}, a, b, 1, 5),
              isOneReport("<source>:3: void step", "offset 16 of global argument 1 'b'"));
}

TEST_F(Bounds, ConstantArgumentsAndTablesHaveBounds) {
  auto kernel = build(R"(
    constant int primes[] = {2, 3, 5};
    kernel void look(constant int *c, global int *out, int i, int j) {
      *out = c[i] + primes[j];
    })");
  auto c = buffer<cl_int>({10, 20}), out = ints(1);
  EXPECT_EQ(reportsOf(kernel, {1}, c, out, 1, 2), "");
  EXPECT_THAT(read(out), ElementsAre(25));
  EXPECT_THAT(reportsOf(kernel, {1}, c, out, 2, 2), isOneReport("constant argument 0 'c'"));
  EXPECT_THAT(reportsOf(kernel, {1}, c, out, 1, 3),
              isOneReport("offset 12 of constant variable 'primes', which has 12 bytes"));
}

TEST_F(Bounds, LocalArgumentsAndVariablesHaveBounds) {
  auto kernel = build(R"(kernel void tiles(local int *given, int i, int j) {
    local int own[2][4], next[4];
    next[0] = 0;
    given[i] = 1;
    own[1][j] = 2;
  })");
  EXPECT_EQ(reportsOf(kernel, {1}, Local{12}, 2, 3), "");
  EXPECT_THAT(reportsOf(kernel, {1}, Local{12}, 3, 3),
              isOneReport("offset 12 of local argument 0 'given', which has 12 bytes"));
  EXPECT_THAT(reportsOf(kernel, {1}, Local{12}, 2, 4),
              isOneReport("offset 32 of local variable 'own'"));
}

TEST_F(Bounds, PrivateArraysAndStructArgumentsHaveBounds) {
  auto kernel = build(R"(typedef struct { int v[2]; } Pair;
    kernel void own(global int *out, Pair pair, int i, int j) {
      int a[4] = {1, 2, 3, 4};
      a[i] = 9;
      *out = a[3] + pair.v[j];
    })");
  auto out = ints(1);
  const std::array<cl_int, 2> pair{10, 20};
  EXPECT_EQ(reportsOf(kernel, {1}, out, pair, 3, 1), "");
  EXPECT_THAT(read(out), ElementsAre(29));
  EXPECT_THAT(reportsOf(kernel, {1}, out, pair, 1 << 28, 1),
              isOneReport("out-of-bounds write", "private variable declared at <source>:3"));
  EXPECT_THAT(read(out), ElementsAre(24));
  EXPECT_THAT(reportsOf(kernel, {1}, out, pair, 0, 2),
              isOneReport("out-of-bounds read", "private"));
}

TEST_F(Bounds, FaultsThatTheOptimiserCouldSeeAreKept) {
  auto kernel = build(R"(
    constant int table[2] = {1, 2};
    int at(const int *p, long i) { return p[i]; }
    kernel void plain(global int *out) {
      int a[2] = {1, 2}, two = 2, zero = 0;
      out[0] = at(a, 2);
      out[1] = table[two];
      out[2] = 6 / zero;
      int unused = out[3];
    })",
                      "-w");
  EXPECT_THAT(reportsOf(kernel, {1}, ints(3)), AllOf(HasSubstr(":3: int at"), HasSubstr(":7: out"),
                                                     HasSubstr(":8: out"), HasSubstr(":9: int")));
}

TEST_F(Bounds, AccessesInBuiltInFunctionsCountAtTheCall) {
  auto kernel = build(R"(typedef struct { int v[4]; } Four;
    kernel void calls(global int *a, global float *f, int far) {
      local int tile[4];
      int4 v = vload4(0, a + far);
      vstore4(v, 0, a + far);
      atomic_inc(a + 3 + far);
      f[0] = sincos(f[0], f + 3 + far);
      event_t copied = async_work_group_copy(tile, a, 4 + far, 0);
      wait_group_events(1, &copied);
      *(global Four *)(a + far) = *(global Four *)f;
    })");
  EXPECT_EQ(reportsOf(kernel, {1}, ints(4), zeros<float>(4), 0), "");
  std::string reports = reportsOf(kernel, {1}, ints(4), zeros<float>(4), 1);
  for (int line : {4, 5, 6, 7, 8, 10})
    EXPECT_THAT(reports, HasSubstr(fmt::format("<source>:{}: ", line)));
  EXPECT_THAT(reports, HasSubstr("16 bytes at offset 4 of global argument 0"));
}

TEST_F(Bounds, AReadOnlyBufferStaysAsItIs) {
  auto kernel = build("kernel void bump(global int *a, int on) { if (*a == on) *a = 5; }");
  cl_int value = 1;
  Buffer<cl_int> a{create<Memory>(clCreateBuffer, context(),
                                  CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof value, &value),
                   1};
  EXPECT_EQ(reportsOf(kernel, {1}, a, 0), "");
  EXPECT_THAT(reportsOf(kernel, {1}, a, 1), isOneReport("write to read-only memory", "'a'"));
  EXPECT_THAT(read(a), ElementsAre(1));
}

TEST_F(Bounds, NullPointersAreNotFollowed) {
  auto kernel = build(R"(kernel void null(global int *a, ulong address, int use) {
    if (use == 1) a[100000] = 1;
    if (use == 2) *(global int *)address = 1;
  })");
  EXPECT_EQ(reportsOf(kernel, {1}, Memory(), cl_ulong{0}, 0), "");
  EXPECT_THAT(reportsOf(kernel, {1}, Memory(), cl_ulong{0}, 1), isOneReport("which is null"));
  EXPECT_THAT(reportsOf(kernel, {1}, Memory(), cl_ulong{0}, 2),
              isOneReport("write through a null pointer"));
}

TEST_F(Bounds, PointersThatWouldCrashAreNotFollowed) {
  auto kernel = build(R"(kernel void wild(global int *out, ulong address, int writes) {
    global int *p = (global int *)address;
    if (writes) *p = 1;
    else *out = *p + 2;
  })");
  void *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const auto address = reinterpret_cast<cl_ulong>(page);
  auto out = ints(1);
  EXPECT_EQ(reportsOf(kernel, {1}, out, address, 1), "");
  mprotect(page, 4096, PROT_READ);
  EXPECT_EQ(reportsOf(kernel, {1}, out, address, 0), "");
  EXPECT_THAT(read(out), ElementsAre(3));
  EXPECT_THAT(reportsOf(kernel, {1}, out, address, 1),
              isOneReport("write through an invalid pointer"));
  mprotect(page, 4096, PROT_NONE);
  EXPECT_THAT(reportsOf(kernel, {1}, out, address, 0),
              isOneReport("read through an invalid pointer", fmt::format("{:#x}", address)));
  run(kernel, {1}, out, cl_ulong{0xdead} << 48, 0);
  EXPECT_THAT(read(out), ElementsAre(2));
  munmap(page, 4096);
}

TEST_F(Bounds, APrivatePointerFromMemoryKeepsToItsVariable) {
  auto kernel = build(R"(kernel void rows(global int *out, int pick, long i) {
    int first[4] = {1, 2, 3, 4};
    int second[4] = {5, 6, 7, 8};
    int *rows[2] = {first, second};
    rows[pick][i] = 9;
    out[get_global_id(0)] = first[3] + second[3];
  })");
  auto out = ints(4);
  EXPECT_EQ(reportsOf(kernel, {4, 4}, out, 1, cl_long{3}), "");
  EXPECT_THAT(read(out), Each(13));
  EXPECT_THAT(reportsOf(kernel, {4, 4}, out, 1, cl_long{1} << 36),
              isOneReport("out-of-bounds write", "private variable declared at <source>:3"));
  EXPECT_THAT(read(out), Each(12));
}

TEST_F(Bounds, APointerFromMemoryHasTheBoundsOfWhatItPointsInto) {
  auto kernel =
      build(R"(kernel void planes(global int *a, global int *b, int pick, long i, long j) {
    local int even[4], odd[4];
    global int *planes[2] = {a, b + 1};
    local int *tiles[2] = {even, odd};
    planes[pick][i] = 1;
    tiles[pick][j] = 1;
  })");
  auto a = ints(4), b = ints(4);
  const cl_long near = 2, far = cl_long{1} << 36;
  EXPECT_EQ(reportsOf(kernel, {1}, a, b, 1, near, near), "");
  EXPECT_THAT(read(b), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(reportsOf(kernel, {1}, a, b, 1, near + 1, near),
              isOneReport("out-of-bounds write", "offset 16 of global argument 1 'b'"));
  EXPECT_THAT(reportsOf(kernel, {1}, a, b, 0, -far, near), isOneReport("argument 0 'a'"));
  EXPECT_THAT(reportsOf(kernel, {1}, a, b, 0, near, far),
              isOneReport("<source>:6:", "of the group's local memory"));
}

TEST_F(Bounds, PointersOfUnknownOriginAreFollowed) {
  auto kernel = build3(R"(kernel void hidden(global int *a, global int *out) {
    local int tile[16];
    int own = 0, i = get_global_id(0);
    int *places[3] = {&own, tile + i, (global int *)((ulong)a + 4 * i)};
    for (int k = 0; k < 3; k++) *places[(k + i) % 3] = i;
    out[i] = own + tile[i] + a[i];
  })");
  auto out = ints(16);
  EXPECT_EQ(reportsOf(kernel, {16, 16}, ints(16), out), "");
  EXPECT_EQ(read(out)[5], 15);
}

TEST_F(Bounds, GenericPointersAndProgramVariablesHaveBounds) {
  auto kernel = build3(R"(global int counts[4] = {1, 2, 3, 4};
    int get(const int *p, int i) { return p[i]; }
    kernel void any(global int *out, int which, int i) {
      int own[8] = {0};
      *out = get(which ? (int *)counts : (int *)own, i);
    })");
  auto out = ints(1);
  EXPECT_EQ(reportsOf(kernel, {1}, out, 0, 7) + reportsOf(kernel, {1}, out, 1, 3), "");
  EXPECT_THAT(reportsOf(kernel, {1}, out, 1, 4), isOneReport("global variable 'counts'"));
}

TEST_F(Bounds, AnSvmPointerMayReachAllOfItsAllocation) {
  auto kernel = build("kernel void svm(global int *middle, int i) { middle[i] = 1; }");
  auto *memory = static_cast<cl_int *>(clSVMAlloc(context(), CL_MEM_READ_WRITE, 32, 0));
  check(clSetKernelArgSVMPointer(kernel, 0, memory + 4));
  setArgument(kernel, 1, -4);
  EXPECT_EQ(reportsOf(kernel, {1}), "");
  setArgument(kernel, 1, 4);
  EXPECT_THAT(reportsOf(kernel, {1}), isOneReport("offset 32", "which has 32 bytes"));
  clSVMFree(context(), memory);
}

using Division = CheckTest;

TEST_F(Division, ByZeroIsReportedForScalarsAndVectors) {
  auto kernel = build(R"(kernel void divide(global int *out, int d, uint e) {
    int i = get_global_id(0);
    out[i] = 12 / (i + d);
    out[i] += ((uint3)7 % (uint3)(2, 3, e)).z;
  })");
  auto out = ints(3);
  EXPECT_EQ(reportsOf(kernel, {3}, out, 1, 4), "");
  EXPECT_THAT(read(out), ElementsAre(15, 9, 7));
  EXPECT_THAT(reportsOf(kernel, {3}, out, -2, 4),
              isOneReport("integer division by zero", "<source>:3:", "work-item (2)"));
  EXPECT_THAT(reportsOf(kernel, {3}, out, 1, 0), isOneReport("<source>:4:"));
}

} // namespace
} // namespace trefoil::test

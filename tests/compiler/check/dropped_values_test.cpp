// Unwritten local memory that a kernel reads, and then drops or uses.
#include "check_test.h"

namespace trefoil::test {
namespace {

/// Statements that drop all that is unwritten if `use` is 0, and give some of it to `*out` if it is
/// 1. `good` is 5, `bad` is unwritten, and `part` has only its lowest byte written.
struct Way {
  const char *name;
  const char *code;
};

constexpr Way kWays[] = {
    {"Conditional", "*out = use ? bad : 0;"},
    {"Select", "*out = select(good, bad, use);"},
    {"VectorSelect", "*out = dot(select((float2)1, (float2)(bad, good), (int2)(-use, -1)), 1);"},
    {"VectorConditional", "int2 v = (int2)(-use, -1) ? vload2(0, s).yx : 0; *out = v.x + v.y;"},
    {"Bitselect", "*out = bitselect(bad, good, use - 1);"},
    {"FloatBitselect", "*out = bitselect(1.0f, (float)bad, as_float(-use));"},
    {"And", "*out = bad & -use;"},
    {"Or", "*out = bad | (use - 1);"},
    {"Product", "*out = bad * use;"},
    {"Mad24", "*out = mad24(bad, use, good);"},
    {"ByteMask", "*out = (part + 1) & (0xff << use);"},
    {"ShiftLeft", "*out = part << (24 - use);"},
    {"ShiftRight", "*out = upsample((short)good, (ushort)bad) >> (16 - use);"},
    {"Rotate", "*out = (uchar)(rotate(part, 8) >> (8 + use));"},
    {"Truncation", "*out = use ? (short)part : (char)part;"},
    {"Reinterpretation", "*out = as_uchar4(part)[use];"},
    {"Comparison", "*out = part == (use ? 5 : 6);"},
    {"Component", "int4 v = vload4(0, s) * 3; *out = use ? v.y : v.x;"},
    {"ComponentOfFunction", "*out = sqrt(convert_float4(vload4(0, s)))[use];"},
    {"Shuffle", "*out = shuffle(vload4(0, s), (uint2)(0, use)).y;"},
    {"Any", "*out = any((int2)(bad, use - 1));"},
    {"Minimum", "*out = min((uint)bad, (uint)use);"},
    {"FloatMaximum", "*out = fmax((float)bad, use ? 0 : INFINITY) > 1;"},
    {"Clamp", "*out = clamp(bad, 3, 3 + use);"},
    {"Quotient", "int q = good / bad; *out = use ? q : 0;"},
    {"ChoiceByIt", "int larger = s[1] > s[0] ? s[1] : s[0]; *out = use ? larger : 0;"},
    {"Member", "Pair pair = *(local Pair *)s; *out = use ? pair.second : pair.first;"},
    {"CopiedArray", "Row row = *(local Row *)s; *out = row.at[use];"},
    {"ThroughLocalVector", "vstore2(vload2(0, s) + 1, 2, s); *out = s[4 + use];"},
    {"ThroughLocalCopy", "((local Row *)s)[1] = *(local Row *)s; *out = s[4 + use];"},
    {"ThroughLocalBits", "s[4] = bad | 1; *out = s[4] & (1 + use);"},
    {"ThroughPrivateVectors",
     "int2 own[2000]; own[good] = vload2(0, s); *out = ((int *)own)[2 * good + use];"},
    {"ThroughPrivatePointer", "int own[4], *p = own; for (int i = 0; i < good - 1; i++) "
                              "*p++ = s[i]; *out = own[use];"},
    {"OverwrittenPrivate", "Row row; row.at[good - 4] = bad; if (!use) row = (Row){{0}}; "
                           "*out = row.at[good - 4];"},
};

class DroppedValues : public CheckTest, public testing::WithParamInterface<Way> {};

TEST_P(DroppedValues, AreReportedOnlyIfUsed) {
  auto kernel = build(fmt::format(R"(
    typedef struct {{ int first, second; }} Pair;
    typedef struct {{ int at[4]; }} Row;
    kernel void {}(global int *out, int five, int use) {{
      local int s[8];
      s[0] = five;
      *(local char *)(s + 2) = five;
      int good = s[0], bad = s[1], part = s[2];
      {}
    }})",
                                  GetParam().name, GetParam().code));
  EXPECT_EQ(reportsOf(kernel, {1}, ints(1), 5, 0), "");
  EXPECT_THAT(reportsOf(kernel, {1}, ints(1), 5, 1), isOneReport("uninitialized local memory"));
}

INSTANTIATE_TEST_SUITE_P(Unwritten, DroppedValues, testing::ValuesIn(kWays),
                         [](const auto &way) { return way.param.name; });

using DroppedComponents = CheckTest;

TEST_F(DroppedComponents, LeaveTheReportToTheReadThatIsUsed) {
  auto kernel = build(R"(kernel void blame(global int *out, int which) {
    local int a, b;
    int2 both;
    both.x = a;
    both.y = b;
    *out = (both + 1)[which];
  })");
  EXPECT_THAT(reportsOf(kernel, {1}, ints(1), 0), isOneReport("<source>:4:", "'a'"));
  EXPECT_THAT(reportsOf(kernel, {1}, ints(1), 1), isOneReport("<source>:5:", "'b'"));
}

using DroppedLanes = CheckTest;

TEST_F(DroppedLanes, OfASubGroupAreReportedOnlyIfUsed) {
  auto kernel = build3(R"(__attribute__((intel_reqd_sub_group_size(8)))
    kernel void across(global int *out, int from, int n) {
      local int a[8], b[8];
      int i = get_local_id(0);
      if (i < 4) a[i] = b[i] = i;
      int shared = sub_group_broadcast(a[i], from), sum = sub_group_scan_inclusive_add(b[i]);
      if (i < n) out[i] = shared + sum;
    })");
  auto out = ints(5);
  EXPECT_EQ(reportsOf(kernel, {8, 8}, out, 3, 4), "");
  EXPECT_THAT(read(out), ElementsAre(3, 4, 6, 9, 0));
  EXPECT_THAT(reportsOf(kernel, {8, 8}, out, 4, 4), isOneReport("offset 16 of local variable 'a'"));
  EXPECT_THAT(reportsOf(kernel, {8, 8}, out, 3, 5), isOneReport("offset 16 of local variable 'b'"));
}

} // namespace
} // namespace trefoil::test

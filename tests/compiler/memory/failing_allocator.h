// This executable has an operator new of its own, as an application may, and can make it fail.
#pragma once

namespace trefoil::test {

/// Of the allocations that the compiler's threads make from now on, the one with this number
/// fails. They count from 1, so 0 lets all succeed.
void failCompilerAllocation(long number);
/// How many they have made since then.
long compilerAllocations();

} // namespace trefoil::test

// Points the system's ICD loader at the driver in the build folder, then runs the tests.
#include <gmock/gmock.h>

#include <cstdlib>

int main(int argc, char **argv) {
  // TREFOIL_TEST_VENDORS selects another folder of ICD files, to try a test on another driver.
  const char *vendors = std::getenv("TREFOIL_TEST_VENDORS");
  setenv("OCL_ICD_VENDORS", vendors ? vendors : TREFOIL_VENDORS, /*replace=*/1);
  setenv("TREFOIL_CACHE", "off", /*replace=*/0);
  setenv("TREFOIL_VERIFY", "on", /*replace=*/0);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}

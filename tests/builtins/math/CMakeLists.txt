find_library(TREFOIL_MPFR mpfr REQUIRED)
trefoil_add_test(math_tests SOURCES accuracy_test.cpp behaviour_test.cpp functions.cpp
                 LIBRARIES ${TREFOIL_MPFR})

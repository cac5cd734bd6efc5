// The scalar math functions in single precision.
#define PICK(for_float, for_double) for_float
#include "math/rough.h"
#include "math/scalar.h"

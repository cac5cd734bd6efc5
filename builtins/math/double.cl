// The scalar math functions in double precision.
#define PICK(for_float, for_double) for_double
#include "math/scalar.h"

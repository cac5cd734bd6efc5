// The condition of the edges that src/compiler/frontend/last_rounds.h adds.
#include "primitives.h"

int __trefoil_goes_round(void) { return __trefoil_never(); }

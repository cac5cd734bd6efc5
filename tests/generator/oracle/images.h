// Two-dimensional images with one, two or four channels, and nearest filtering.
#pragma once

#include "memory.h"

namespace trefoil::generator {

/// Coordinates are normalized if their type is `float2`.
Value readImage(const Program &program, Memory &memory, int image, Addressing addressing,
                Type coordinateType, const Value &coordinates);

void writeImage(const Program &program, Memory &memory, int image, const Value &coordinates,
                Type colourType, const Value &colour);

} // namespace trefoil::generator

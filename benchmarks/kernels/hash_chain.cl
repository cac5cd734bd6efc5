// Key stretching: each round of multiplying and shifting waits for the one before it.
kernel void stretch(global const uint *keys, global uint *hashes, uint rounds) {
  uint h = keys[get_global_id(0)];
  for (uint i = 0; i < rounds; i++) {
    h = (h ^ (h >> 16)) * 0x85ebca6b;
    h = (h ^ (h >> 13)) * 0xc2b2ae35 + i;
  }
  hashes[get_global_id(0)] = h;
}

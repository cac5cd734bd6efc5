kernel void copy(global const uint *from, global uint *to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}

// One step of the network, with a work-item for each key.
kernel void bitonic_step(global uint *keys, uint run, uint gap) {
  uint i = get_global_id(0);
  uint partner = i ^ gap;
  if (partner > i) {
    uint mine = keys[i];
    uint other = keys[partner];
    bool ascending = (i & run) == 0;
    if ((mine > other) == ascending) {
      keys[i] = other;
      keys[partner] = mine;
    }
  }
}

kernel void lower_bound(global const uint *sorted, int n, global const uint *keys,
                        global int *position) {
  uint key = keys[get_global_id(0)];
  int low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  position[get_global_id(0)] = low;
}

kernel void collatz(global uint *steps) {
  ulong value = get_global_id(0) + 1;
  uint count = 0;
  while (value != 1) {
    if (value % 2 == 0)
      value /= 2;
    else
      value = 3 * value + 1;
    count++;
  }
  steps[get_global_id(0)] = count;
}

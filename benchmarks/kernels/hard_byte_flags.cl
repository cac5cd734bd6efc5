// Bytes written under a condition that differs from lane to lane.
kernel void byte_flags(global const char* pending, global char* front, global char* seen, global int* any, int n) {
  int i = get_global_id(0);
  if (i < n && pending[i]) { front[i] = 1; seen[i] = 2; *any = 1; }
}

// A small private array, updated at an index that comes from the data.
kernel void private_bins(global const uint* keys, global int* out, int per_group) {
  int count[16] = {0}, begin = get_group_id(0) * per_group;
  for (int i = begin + get_local_id(0); i < begin + per_group; i += get_local_size(0)) count[keys[i] >> 9 & 15]++;
  for (int b = 0; b < 16; b++) out[b * get_global_size(0) + get_global_id(0)] = count[b];
}

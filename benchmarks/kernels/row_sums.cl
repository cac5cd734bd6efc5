// Groups of ACROSS x DOWN work-items: ACROSS of them share each row of a padded matrix.
#define ACROSS 8
#define DOWN 4

kernel __attribute__((reqd_work_group_size(ACROSS, DOWN, 1))) void
row_sums(global const float *matrix, global float *sums, int columns, int stride) {
  local float partial[DOWN][ACROSS];
  int lx = get_local_id(0);
  int ly = get_local_id(1);
  int row = get_global_id(1);
  float sum = 0.0f;
  for (int column = lx; column < columns; column += ACROSS)
    sum += matrix[row * stride + column];
  partial[ly][lx] = sum;
  for (int step = ACROSS / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lx < step) partial[ly][lx] += partial[ly][lx + step];
  }
  if (lx == 0) sums[row] = partial[ly][0];
}

// A matrix in compressed sparse rows times a vector.
kernel void sparse_rows(global const int *rowStart, global const int *column,
                        global const float *value, global const float *x, global float *y,
                        int rows) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0.0f;
  for (int k = rowStart[row]; k < rowStart[row + 1]; k++)
    sum += value[k] * x[column[k]];
  y[row] = sum;
}

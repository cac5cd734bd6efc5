// One work-item for each row of a row-major matrix.
kernel void matvec(global const float *matrix, global const float *x, global float *y, int rows,
                   int columns) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0.0f;
  for (int k = 0; k < columns; k++)
    sum += matrix[row * columns + k] * x[k];
  y[row] = sum;
}

// Element-wise addition as tensor libraries write it: any rank, any strides, a grid-stride loop.
int offsetOf(int element, int rank, global const int *shape, global const int *strides) {
  int offset = 0;
  for (int axis = rank - 1; axis >= 0; axis--) {
    offset += element % shape[axis] * strides[axis];
    element /= shape[axis];
  }
  return offset;
}

kernel void strided_add(int rank, int length, global const int *shape, global const float *a,
                        global const int *aStrides, global const float *b,
                        global const int *bStrides, global float *sum,
                        global const int *sumStrides) {
  for (int i = get_global_id(0); i < length; i += get_global_size(0))
    sum[offsetOf(i, rank, shape, sumStrides)] =
        a[offsetOf(i, rank, shape, aStrides)] + b[offsetOf(i, rank, shape, bStrides)];
}

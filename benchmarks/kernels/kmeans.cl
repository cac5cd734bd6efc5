// The assignment step of k-means. Points and centres are rows of `features` numbers.
kernel void nearest_centre(global const float *points, global const float *centres,
                           global int *cluster, int clusters, int features) {
  int i = get_global_id(0);
  float least = FLT_MAX;
  int nearest = 0;
  for (int c = 0; c < clusters; c++) {
    float squares = 0.0f;
    for (int f = 0; f < features; f++) {
      float d = points[i * features + f] - centres[c * features + f];
      squares += d * d;
    }
    if (squares < least) {
      least = squares;
      nearest = c;
    }
  }
  cluster[i] = nearest;
}

// The angle between each place and one other on a sphere.
kernel void haversine(global const float *latitude, global const float *longitude,
                      global float *angle, float fromLatitude, float fromLongitude) {
  int i = get_global_id(0);
  float north = sin(0.5f * (latitude[i] - fromLatitude));
  float east = sin(0.5f * (longitude[i] - fromLongitude));
  float h = north * north + cos(fromLatitude) * cos(latitude[i]) * east * east;
  angle[i] = 2.0f * atan2(sqrt(h), sqrt(1.0f - h));
}

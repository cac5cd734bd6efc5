// The one small kernel of the start-up, latency and memory measurements.
kernel void increment(global int *values) { values[get_global_id(0)] += 1; }

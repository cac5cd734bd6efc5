// The one small kernel of the start-up, latency and memory measurements.
kernel void increment(global uint *values) { values[get_global_id(0)] += 1; }

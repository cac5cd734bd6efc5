// The source of version2.bin, built with -cl-std=CL2.0.
constant int kSteps[2] = {10, 20};
constant int *chosen = kSteps + 1;
atomic_int launches = ATOMIC_VAR_INIT(100);

void add(int *sum, int term) { *sum += to_global(sum) ? term : -term; }

__attribute__((intel_reqd_sub_group_size(4))) kernel void produce(global int *values,
                                                                  write_only pipe int totals) {
  add(values + get_global_id(0), *chosen + get_sub_group_local_id());
  if (get_global_id(0) != 0) return;
  int total = atomic_fetch_add(&launches, 1);
  write_pipe(totals, &total);
}

kernel void consume(global int *values, read_only pipe int totals, queue_t queue) {
  int total = 0;
  read_pipe(totals, &total);
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(2), ^{
    values[get_global_id(0)] += total + atomic_load(&launches);
  });
}

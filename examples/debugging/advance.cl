// Moves particles by one step of time, in two layouts of the same data.
typedef struct {
  float position, velocity, mass, charge, colour[4];
} Particle;

kernel void advance(global Particle *particles, float dt) {
  int i = get_global_id(0);
  particles[i].position += dt * particles[i].velocity;
}

kernel void advance_fields(global float *position, global const float *velocity, float dt) {
  int i = get_global_id(0);
  position[i] += dt * velocity[i];
}

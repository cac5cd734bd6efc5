// Lets one work-item construct a static variable of a C++ function while the others wait. Clang
// tests the first byte of the 8-byte guard itself, so the second word is free to be the lock.

__attribute__((overloadable, convergent)) int sub_group_elect(void);

int __cxa_guard_acquire(global uint *guard) {
  // Lanes cannot spin for each other. They wait where the branch around the constructor ends.
  if (!sub_group_elect()) return 0;
  while (__atomic_exchange_n(guard + 1, 1, __ATOMIC_ACQUIRE))
    ;
  const bool isConstructed = __atomic_load_n(guard, __ATOMIC_ACQUIRE);
  if (isConstructed) __atomic_store_n(guard + 1, 0, __ATOMIC_RELEASE);
  return !isConstructed;
}

void __cxa_guard_release(global uint *guard) {
  __atomic_store_n(guard, 1, __ATOMIC_RELEASE);
  __atomic_store_n(guard + 1, 0, __ATOMIC_RELEASE);
}

// Lets one work-item construct a static variable of a C++ function while the others wait. Clang
// tests the first byte of the 8-byte guard itself, so the second word is free to be the lock.

int __cxa_guard_acquire(global uint *guard) {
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

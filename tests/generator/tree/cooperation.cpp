#include "cooperation.h"

namespace trefoil::generator {

std::span<const Collective> collectives() {
  using enum Collective::Team;
  using enum Collective::Result;
  static constexpr Collective kAll[] = {
      {"as_ulong2(sub_group_ballot({0})).x", ActiveItems, Ballot},
      {"(sub_group_elect() != 0)", ActiveItems, Elect},
      {"sub_group_broadcast_first({0})", ActiveItems, First},
      {"(sub_group_non_uniform_any({0}) != 0)", ActiveItems, Any},
      {"(sub_group_non_uniform_all({0}) != 0)", ActiveItems, All},
      {"(sub_group_non_uniform_all_equal({0}) != 0)", ActiveItems, Same},
      {"sub_group_non_uniform_reduce_add({0})", ActiveItems, Total},
      {"sub_group_non_uniform_reduce_min({0})", ActiveItems, Total, Op::Min},
      {"sub_group_non_uniform_reduce_xor({0})", ActiveItems, Total, Op::Xor},
      {"sub_group_non_uniform_scan_inclusive_max({0})", ActiveItems, InclusiveScan, Op::Max},
      {"sub_group_non_uniform_scan_exclusive_add({0})", ActiveItems, ExclusiveScan},
      {"sub_group_reduce_add({0})", SubGroup, Total},
      {"sub_group_reduce_max({0})", SubGroup, Total, Op::Max},
      {"sub_group_scan_inclusive_add({0})", SubGroup, InclusiveScan},
      {"sub_group_scan_exclusive_add({0})", SubGroup, ExclusiveScan},
      {"sub_group_broadcast({0}, 0)", SubGroup, First},
      {"sub_group_shuffle({0}, {1})", SubGroup, Chosen},
      {"(sub_group_any({0}) != 0)", SubGroup, Any},
      {"work_group_reduce_add({0})", Group, Total},
      {"work_group_reduce_min({0})", Group, Total, Op::Min},
      {"work_group_scan_inclusive_max({0})", Group, InclusiveScan, Op::Max},
      {"work_group_scan_inclusive_add({0})", Group, InclusiveScan},
      {"work_group_scan_exclusive_add({0})", Group, ExclusiveScan},
      {"work_group_broadcast({0}, 0, 0, 0)", Group, First},
      {"(work_group_any({0}) != 0)", Group, Any},
      {"(work_group_all({0}) != 0)", Group, All},
  };
  return kAll;
}

std::span<const LockForm> lockForms() {
  static constexpr LockForm kAll[] = {
      {"while (atomic_xchg(lock, 1)) {{}}\n{fence}", "{fence}\natomic_xchg(lock, 0);"},
      {"while (*lock || atomic_cmpxchg(lock, 0, 1)) {{}}\n{fence}", "{fence}\n*lock = 0;"},
      {"for (bool done = false; !done;) if (atomic_cmpxchg(lock, 0, 1) == 0) {{\n{fence}",
       "{fence}\natomic_xchg(lock, 0);\ndone = true;\n}}"},
      {"for (;;) if (atomic_xchg(lock, 1) == 0) {{\n{fence}",
       "{fence}\natomic_xchg(lock, 0);\nbreak;\n}}"},
      {.take = "int ticket = atomic_inc(lock);\n"
               "while (atomic_add(lock + 1, 0) != ticket) {{}}\n{fence}",
       .release = "{fence}\natomic_inc(lock + 1);",
       .drawsTickets = true},
      // Semaphores for one. The second looks much like a loop that only retries an update.
      {"for (int users; (users = *lock) > 0 || atomic_cmpxchg(lock, users, users + 1) != users;)"
       " {{}}\n{fence}",
       "{fence}\natomic_dec(lock);"},
      {"for (int seen = *lock, expected = -1; seen != expected;) {{\n"
       "  expected = min(seen, 0);\n"
       "  seen = atomic_cmpxchg(lock, expected, expected + 1);\n"
       "}}\n{fence}",
       "{fence}\natomic_dec(lock);"},
      {.take = "volatile {space}atomic_int *word = (volatile {space}atomic_int *)lock;\n"
               "for (int none = 0; !atomic_compare_exchange_weak(word, &none, 1);) none = 0;\n"
               "{fence}",
       .release = "{fence}\natomic_store_explicit(word, 0, memory_order_release);",
       .needsOpenCl2 = true},
  };
  return kAll;
}

std::span<const FlagForm> publishForms() {
  static constexpr FlagForm kAll[] = {
      {"{fence}\natomic_xchg(flag, {0});"},
      {"{fence}\natomic_add(flag, {0});"},
      {"{fence}\n*flag = {0};"},
      {"{fence}\n*({space}int *)flag = {0};"},
      {.text = "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE,"
               " memory_order_release, memory_scope_device);\n"
               "atomic_store_explicit((volatile {space}atomic_int *)flag, {0},"
               " memory_order_relaxed);",
       .needsOpenCl2 = true},
  };
  return kAll;
}

std::span<const FlagForm> awaitForms() {
  static constexpr FlagForm kAll[] = {
      {"while (!({0} = atomic_or(flag, 0))) {{}}\n{fence}"},
      {"do {0} = atomic_cmpxchg(flag, 0, 0); while (!{0});\n{fence}"},
      {"while (!*flag) {{}}\n{fence}\n{0} = *flag;"},
      {"while (!({0} = *({space}int *)flag)) {{}}\n{fence}"},
      {"while (!*({space}int *)flag) {fence}\n{fence}\n{0} = *({space}int *)flag;"},
      {.text = "while (!({0} = atomic_load_explicit((volatile {space}atomic_int *)flag,"
               " memory_order_relaxed))) {{}}\n"
               "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE,"
               " memory_order_acquire, memory_scope_device);",
       .needsOpenCl2 = true},
      {.text = "do {0} = sub_group_broadcast(get_sub_group_local_id() ? 0 : atomic_or(flag, 0), 0);"
               "\nwhile (!{0});\n{fence}",
       .needsOpenCl2 = true,
       .waiter = FlagForm::SubGroup},
      {.text =
           "do {{\n"
           "  if (get_sub_group_local_id() == 0) {1}[get_sub_group_id()] = atomic_or(flag, 0);\n"
           "  sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n"
           "  {0} = {1}[get_sub_group_id()];\n"
           "  sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n"
           "}} while (!{0});\n{fence}",
       .needsOpenCl2 = true,
       .waiter = FlagForm::SubGroup},
      {.text =
           "do {0} = work_group_broadcast(get_local_linear_id() ? 0 : atomic_or(flag, 0), 0, 0, 0);"
           "\nwhile (!{0});\n{fence}",
       .needsOpenCl2 = true,
       .waiter = FlagForm::Group},
      {.text = "do {{\n"
               "  if (!(get_local_id(0) | get_local_id(1) | get_local_id(2))) {1}[0] = *flag;\n"
               "  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"
               "  {0} = {1}[0];\n"
               "  barrier(CLK_LOCAL_MEM_FENCE);\n"
               "}} while (!{0});\n{fence}",
       .waiter = FlagForm::Group},
  };
  return kAll;
}

} // namespace trefoil::generator

// Where a work-item stands among the sub-groups. These need no lock-step.
#include "group/lanes.h"

#define VOLUME(size) (uint)(size(0) * size(1) * size(2))

BUILTIN uint get_max_sub_group_size(void) { return fullSize(); }
BUILTIN uint get_sub_group_id(void) { return ownSubGroup(); }
BUILTIN uint get_sub_group_local_id(void) { return ownLane(); }

BUILTIN uint get_sub_group_size(void) {
  uint items = VOLUME(__trefoil_local_size);
  return ownSubGroup() < items / fullSize() || items % fullSize() == 0 ? fullSize()
                                                                       : items % fullSize();
}

BUILTIN uint get_num_sub_groups(void) {
  return (VOLUME(__trefoil_local_size) + fullSize() - 1) / fullSize();
}

BUILTIN uint get_enqueued_num_sub_groups(void) {
  return (VOLUME(__trefoil_enqueued_local_size) + fullSize() - 1) / fullSize();
}

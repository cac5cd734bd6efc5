// The device's queries, by topic. Each function hands a query that it does not know to the next.
#pragma once

#include "api/reply.h"

namespace trefoil {

void describeLanguages(cl_device_info param, Reply reply);
void describeMemory(cl_device_info param, Reply reply);
void describeQueues(cl_device_info param, Reply reply);

} // namespace trefoil

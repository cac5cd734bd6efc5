#include "api/settings_calls.h"

#include "api/entry.h"
#include "core/settings.h"

namespace trefoil {
namespace {

/// Never destroyed, since exit handlers may ask too.
const cl_settings_trefoil *describeSettings() {
  struct Description {
    std::vector<cl_setting_trefoil> rows;
    cl_settings_trefoil whole;
  };
  auto *description = new Description;
  for (const SettingSpec &spec : settingSpecs())
    description->rows.push_back({spec.name, settings().texts[description->rows.size()].c_str(),
                                 spec.byDefault, spec.values, spec.help});
  description->whole = {cl_uint(description->rows.size()), description->rows.data(),
                        settings().cacheDirectory.c_str()};
  return &description->whole;
}

} // namespace

const cl_settings_trefoil *clGetSettingsTREFOIL(cl_int *status) {
  return apiCall(__func__, nullptr, status, [] {
    static const cl_settings_trefoil *const description = describeSettings();
    return description;
  });
}

} // namespace trefoil

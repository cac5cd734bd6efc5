/* The driver's settings, for programs that show them. Look the function up with
 * clGetExtensionFunctionAddressForPlatform. docs/settings.md explains each setting. */
#ifndef CL_TREFOIL_SETTINGS_H
#define CL_TREFOIL_SETTINGS_H

#include <CL/cl.h>

/* NOLINTBEGIN: this is C, with names in the style of the specification. */

typedef struct {
  const char *name;          /* Of the environment variable. */
  const char *value;         /* In effect in this process. Empty for none. */
  const char *default_value; /* Empty for none. */
  const char *accepted;      /* The values that it takes, in words. */
  const char *help;
} cl_setting_trefoil;

typedef struct {
  cl_uint num_settings;
  const cl_setting_trefoil *settings;
  /* Where the cache is, also while it is off. Empty if the user has no home. */
  const char *cache_directory;
} cl_settings_trefoil;

/* The result lives as long as the process. */
typedef const cl_settings_trefoil *CL_API_CALL clGetSettingsTREFOIL_t(cl_int *errcode_ret);

/* NOLINTEND */
#endif

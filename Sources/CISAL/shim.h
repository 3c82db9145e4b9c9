#include <isa-l/igzip_lib.h>

// Swift does not import a macro that is a sum of others.
static const uint32_t winnow_deflate_workspace_size = ISAL_DEF_LVL1_DEFAULT;

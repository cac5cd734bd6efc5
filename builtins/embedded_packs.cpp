#include "compiler/library/embedded_packs.h"

#include "compiler/support/embed.h"

namespace trefoil::compiler {

TREFOIL_EMBED(ownPack, TREFOIL_OWN_PACK)
TREFOIL_EMBED(libclcPack, TREFOIL_LIBCLC_PACK)

} // namespace trefoil::compiler

/* Every routine of the device library, for one number type (see core/instantiate.inc). */

#include "core/real.inc"
#include "core/view.inc"
#include "core/collective.inc"
#include "core/item.inc"

#include "blas/all.inc"
#include "factor/all.inc"
#include "spectral/all.inc"

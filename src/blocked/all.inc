/* The blocked algorithms for one precision. They use the device library's general bodies for what
 * takes no time. Each file rests on those before it. */

#include <frit/core/real.inc>
#include <frit/core/view.inc>
#include <frit/core/shuffle.inc>
#include <frit/core/collective.inc>
#include <frit/core/sum.inc>
#include <frit/core/item.inc>
#include <frit/blas/all.inc>
#include <frit/factor/all.inc>
#include <frit/spectral/all.inc>

#include "operations/generated/products.inc"
#include "operations/generated/cholesky.inc"
#include "operations/generated/factor.inc"
#include "operations/generated/spectral.inc"

#include "kernels.inc"
#include "matrices.inc"
#include "product.inc"
#include "triangular.inc"
#include "update.inc"
#include "routines.inc"
#include "lu.inc"
#include "ldl.inc"
#include "qr.inc"
#include "condense.inc"
#include "iterate.inc"
#include "one_sided.inc"
#include "two_sided.inc"
#include "spectral.inc"
#include "least_squares.inc"
#include "items.inc"
#include "orthogonal_items.inc"
#include "plan.inc"

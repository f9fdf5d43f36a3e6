/* Every routine of the device library, for one number type (see core/instantiate.inc). */

#include "common.inc"
#include "specialized.inc"

/* The parts of the device library that do not depend on the precision. */
#ifndef FRIT_CORE_BASE_H
#define FRIT_CORE_BASE_H

#include "platform.h"
#include "info.h"
#include "team.h"
#include "stage.h"
#include "fast_path.h"
#include "variants.h"
#include "view.h"
#include "../dynamics/tree.h"
#include "../factor/qr_shape.h"

/* Holds during a routine's first inclusion, for what does not depend on the number type. */
#define FRITI_ONCE 1

#endif

#include "cpu/vector.inc"

#include <frit/routines.inc>

#include "serial.inc"

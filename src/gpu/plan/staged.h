/* Building a kernel whose source has stages. */
#ifndef FRIT_GPU_PLAN_STAGED_H
#define FRIT_GPU_PLAN_STAGED_H

#include "gpu/runtime/build.h"

typedef struct {
    int registers;       /* the most that the kernel's launch bounds leave a thread */
    int stage_registers; /* as many, or fewer */
    bool needs_all;      /* the kernel is known to call every stage, so none waits for it */
} friti_stage_settings;

/* Compiles the stages that the kernel calls side by side, caches each, and links them. `user` is
 * a friti_stage_settings. Where that fails, as without nvJitLink, the source is compiled
 * whole, which also reports an error at its true line. */
friti_builder friti_build_in_stages;

#endif

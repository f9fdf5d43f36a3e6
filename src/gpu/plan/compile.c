#include "compile.h"

#include <stdlib.h>

#include "batch/error.h"
#include "batch/row.h"
#include "gpu/codegen/stages.h"
#include "gpu/mathdx/kernel.h"
#include "gpu/runtime/build.h"
#include "staged.h"

static frit_status build_with_vendor(const char *source, const friti_compile_options *options,
                                     const void *callee, friti_cubin *cubin)
{
    return friti_dx_build(callee, options->arch, source, cubin);
}

static friti_stage_settings settings_for_stages(const friti_problem *problem,
                                                const friti_placement *placement)
{
    const friti_subroutines *subroutines = friti_hints_of(problem->operation)->subroutines;
    int registers = friti_bounds_of(problem, placement).registers;
    int most = subroutines && subroutines->registers ? subroutines->registers : registers;
    return (friti_stage_settings){
        .registers = registers,
        .stage_registers = most < registers ? most : registers,
        .needs_all = !problem->operation->source,
    };
}

static frit_status build(const friti_problem *problem, const friti_placement *placement, int arch,
                         const char *source, friti_cubin *cubin)
{
    friti_compile_options options = {.arch = arch, .exact = problem->exact};
    if (placement->vendor) {
        friti_dx_function callee; /* which the source spells out */
        FRITI_TRY(friti_vendor_function(problem, placement, &callee));
        return friti_find_or_build(source, &options, build_with_vendor, &callee, cubin);
    }
    if (!friti_has_stages(source)) return friti_find_or_compile(source, &options, cubin);
    friti_stage_settings settings = settings_for_stages(problem, placement);
    return friti_find_or_build(source, &options, friti_build_in_stages, &settings, cubin);
}

frit_status friti_compile(const friti_problem *problem, const friti_placement *placement,
                          const friti_gpu *gpu, friti_cubin *cubin)
{
    char *source;
    FRITI_TRY(friti_generate(problem, placement, gpu, &source));
    frit_status status = build(problem, placement, gpu->arch, source, cubin);
    free(source);
    return status;
}

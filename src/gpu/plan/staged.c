/* One source often serves several kernels, so only the stages that this one reaches are compiled:
 * first the kernel, then all that its code names, then all that theirs names, and so on. */
#include "staged.h"

#include <stdlib.h>
#include <string.h>

#include "batch/error.h"
#include "batch/jobs.h"
#include "gpu/codegen/stages.h"
#include "gpu/runtime/linker.h"
#include "gpu/runtime/rtc.h"

typedef struct {
    const char *source;
    friti_compile_options options;
    int stage_registers;
    int stage_count;
    friti_stage stages[FRITI_MAX_STAGES];
    bool is_needed[FRITI_MAX_STAGES];

    /* The units in the order that they were found to be needed. The first `done` are compiled. */
    int units, done;
    int stage_of[FRITI_MAX_STAGES + 1];
    friti_link_input code[FRITI_MAX_STAGES + 1];
} build;

/* A unit that fails is left without code. */
static void compile_unit(int job, void *user)
{
    build *b = user;
    int unit = b->done + job;
    char *text = friti_unit_source(b->source, b->stages, b->stage_count, b->stage_of[unit]);
    friti_compile_options options = b->options;
    if (b->stage_of[unit] != FRITI_KERNEL_UNIT) options.registers = b->stage_registers;
    friti_cubin code;
    if (text && friti_find_or_compile(text, &options, &code) == FRIT_OK)
        b->code[unit] = (friti_link_input){FRITI_NVJITLINK_INPUT_CUBIN, code};
    free(text);
}

/* Whether the stage's name stands among the code's symbols, each of which lies between zeros. */
static bool names_stage(const friti_cubin *code, const friti_stage *stage)
{
    const char *at = code->bytes, *end = at + code->size;
    size_t length = (size_t)stage->name_length;
    for (at++; (at = memmem(at, (size_t)(end - at), stage->name, length)); at++)
        if (at[-1] == '\0' && at + length < end && at[length] == '\0') return true;
    return false;
}

static void note_needed(build *b, int stage)
{
    b->is_needed[stage] = true;
    b->stage_of[b->units++] = stage;
}

static void note_callees(build *b, const friti_cubin *code)
{
    for (int s = 0; s < b->stage_count; s++)
        if (!b->is_needed[s] && names_stage(code, &b->stages[s])) note_needed(b, s);
}

/* Compiles the units that are known to be needed, and learns of the next ones. */
static frit_status compile_round(build *b)
{
    int count = b->units - b->done;
    friti_jobs *jobs;
    FRITI_TRY(friti_jobs_start(count, 0, compile_unit, b, &jobs));
    for (int job = 0; job < count; job++)
        friti_jobs_wait(jobs, job);
    friti_jobs_stop(jobs);

    for (int end = b->units; b->done < end; b->done++) {
        if (!b->code[b->done].code.bytes) return FRIT_ERROR_COMPILE;
        note_callees(b, &b->code[b->done].code);
    }
    return FRIT_OK;
}

static frit_status compile_and_link(build *b, bool needs_all, friti_cubin *cubin)
{
    friti_linker linker;
    FRITI_TRY(friti_linker_open(b->options.arch, &linker));
    b->stage_of[b->units++] = FRITI_KERNEL_UNIT;
    for (int s = 0; needs_all && s < b->stage_count; s++)
        note_needed(b, s);
    while (b->done < b->units)
        FRITI_TRY(compile_round(b));
    return friti_link(&linker, b->options.arch, b->code, b->units, cubin);
}

frit_status friti_build_in_stages(const char *source, const friti_compile_options *options,
                                  const void *user, friti_cubin *cubin)
{
    const friti_stage_settings *settings = user;
    build *b = calloc(1, sizeof *b);
    if (!b) return friti_fail(FRIT_ERROR_MEMORY, "no memory for a kernel's stages");
    b->source = source;
    b->options = *options;
    b->options.form = FRITI_CODE_RELOCATABLE;
    b->options.registers = settings->registers;
    b->stage_registers = settings->stage_registers;
    b->stage_count = friti_find_stages(source, b->stages);

    bool linked = b->stage_count > 0 && compile_and_link(b, settings->needs_all, cubin) == FRIT_OK;
    for (int unit = 0; unit < b->units; unit++)
        free(b->code[unit].code.bytes);
    free(b);
    return linked ? FRIT_OK : friti_nvrtc_compile(source, options, cubin);
}

/* The Riccati gain in one kernel, and in four: P B, H = B'(P B) + R, G = (P B)'A and K = H^-1 G. */
#include "peers.h"

#include <stdlib.h>

#define FIELDS ":column-major:batch=1,64,1024,8192,32768"

enum { STEPS = 4 };

/* The steps follow their gain. They are timed alone too, and so compiled with the rest. */
static const bench_entry entries[] = {
    {"riccati_fused", "riccati_gain:n=14:m=7" FIELDS},
    {"riccati_PB", "matmul:m=14:k=14:n=7" FIELDS},
    {"riccati_H", "matmul:m=7:k=14:n=7:transposed=A:with=addend" FIELDS},
    {"riccati_G", "matmul:m=7:k=14:n=14:transposed=A" FIELDS},
    {"riccati_K", "solve_spd:n=7:r=14" FIELDS},
    {"riccati_fused", "riccati_gain:n=36:m=18" FIELDS},
    {"riccati_PB", "matmul:m=36:k=36:n=18" FIELDS},
    {"riccati_H", "matmul:m=18:k=36:n=18:transposed=A:with=addend" FIELDS},
    {"riccati_G", "matmul:m=18:k=36:n=36:transposed=A" FIELDS},
    {"riccati_K", "solve_spd:n=18:r=36" FIELDS},
    {NULL},
};

static struct {
    frit_plan *plan;
    bench_buffer result, workspace;
} steps[STEPS];

void bench_riccati(bench *b)
{
    bench_entries(b, entries);
}

void bench_separate_begin(const peer_call *c)
{
    const bench_entry *gain = c->workload->n == 14 ? entries : entries + 1 + STEPS;
    for (int i = 0; i < STEPS; i++) {
        friti_workloads both = {0};
        friti_arrays arrays;
        bench_frit(friti_parse_workloads(gain[1 + i].word, &both));
        const friti_workload *w = &both.at[c->workload->dtype == FRIT_F64];
        friti_workload_arrays(w, NULL, c->copy.items, &arrays);
        bench_frit(frit_plan_create(c->context, w->operation, arrays.inputs, arrays.outputs,
                                    &w->options, &steps[i].plan));
        bench_reserve(c->stream, &steps[i].result,
                      (size_t)c->copy.items * friti_slot_bytes(w, w->inputs));
        bench_reserve(c->stream, &steps[i].workspace, frit_plan_workspace(steps[i].plan));
        free(both.at);
    }
}

bool bench_separate(const peer_call *c)
{
    void *const *data = c->copy.data;
    void *P = data[0], *A = data[1], *B = data[2], *R = data[3], *K = data[4];
    void *PB = steps[0].result.data, *H = steps[1].result.data, *G = steps[2].result.data;
    const void *inputs[STEPS][3] = {{P, B}, {B, PB, R}, {PB, A}, {H, G}};
    void *outputs[STEPS][2] = {{PB}, {H}, {G}, {K}};
    for (int i = 0; i < STEPS; i++)
        if (frit_plan_run(steps[i].plan, c->stream, c->copy.items, inputs[i], outputs[i],
                          i == STEPS - 1 ? c->copy.info : NULL, steps[i].workspace.data) != FRIT_OK)
            return false;
    return true;
}

void bench_separate_end(void)
{
    for (int i = 0; i < STEPS; i++)
        frit_plan_destroy(steps[i].plan);
}

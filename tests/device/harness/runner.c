/* Serves the calls of cpu.py. Each buffer is an allocation of exactly its size, so that
 * AddressSanitizer sees an overrun by one element. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness.h"

enum { MAX_OPERANDS = 64, SECONDS_ALLOWED = 300 };

extern entry *const entries[];

static struct {
    team_spec team;
    long long routine, fixed, ends_on_barrier;
    long long blocks, threads, shared_bytes, seed;
    long long problems, copies, operands, buffers; /* the last two are for each copy */
} call;

static long long sizes[2 * MAX_OPERANDS];
static operand operands[2 * MAX_OPERANDS];
static char *buffers[2 * MAX_OPERANDS];
static char *snapshots[2 * MAX_OPERANDS]; /* the buffers when a team's first lane returned */
static int *infos;

static void solve(frit_team t, long long problem)
{
    long long copy = problem % call.copies;
    const operand *o = operands + copy * call.operands;
    char *pointers[MAX_OPERANDS];
    for (int i = 0; i < call.operands; i++)
        pointers[i] =
            o[i].buffer < 0 ? NULL : buffers[o[i].buffer] + o[i].offset + problem * o[i].step;
    int info = entries[call.routine](t, pointers, o, call.fixed);
    infos[problem * frit_size(t) + frit_rank(t)] = info;
    for (long long b = copy * call.buffers; b < (copy + 1) * call.buffers; b++)
        if (call.ends_on_barrier && !snapshots[b])
            snapshots[b] = memcpy(malloc(sizes[b]), buffers[b], sizes[b]);
}

#ifdef FRIT_EMULATE

static void kernel(void *unused)
{
    if (!takes_part(call.team)) return;
    frit_team t = make_team(call.team, frit_emulated_shared());
    if (frit_team_index(t) < call.problems) solve(t, frit_team_index(t));
}

static void launch(void)
{
    frit_emulate(kernel, NULL, call.blocks, call.threads, call.shared_bytes, call.seed);
}

#else

static void launch(void)
{
    char *shared = malloc(call.shared_bytes);
    for (long long problem = 0; problem < call.problems; problem++)
        solve(make_team(call.team, shared), problem);
    free(shared);
}

#endif

static void receive(void *to, size_t bytes)
{
    if (fread(to, 1, bytes, stdin) != bytes) exit(EXIT_SUCCESS);
}

static void serve(FILE *replies)
{
    receive(&call, sizeof call);
    assert(call.operands <= MAX_OPERANDS);
    long long count = call.copies * call.buffers, lanes = call.problems * call.team.size;
    receive(sizes, count * sizeof *sizes);
    receive(operands, call.copies * call.operands * sizeof *operands);
    for (int b = 0; b < count; b++)
        receive(buffers[b] = malloc(sizes[b]), sizes[b]);
    infos = calloc(lanes, sizeof *infos);

    alarm(SECONDS_ALLOWED);
    launch();
    alarm(0);

    for (int b = 0; b < count; b++) {
        if (snapshots[b] && memcmp(snapshots[b], buffers[b], sizes[b]) != 0) {
            fputs("a lane wrote after another had returned: the last barrier is missing\n", stderr);
            exit(EXIT_FAILURE);
        }
        fwrite(buffers[b], 1, sizes[b], replies);
        free(buffers[b]);
        free(snapshots[b]);
        snapshots[b] = NULL;
    }
    fwrite(infos, sizeof *infos, lanes, replies);
    fflush(replies);
    free(infos);
}

int main(void)
{
    /* What a snippet prints joins the errors. */
    FILE *replies = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setbuf(stdout, NULL);
    for (;;)
        serve(replies);
}

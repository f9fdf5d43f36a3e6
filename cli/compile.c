/* frit compile: a bundle of the kernels that some workloads need on one kind of GPU. */
#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cuda/bundle.h"
#include "tune/advise.h"
#include "tune/pipeline.h"
#include "tune/workload.h"

typedef struct {
    const friti_workload *workload;
    int64_t batch;
    const friti_gpu *gpu;
    friti_record record;
    char *error;
} job;

static void compile_one(int i, void *jobs)
{
    job *j = (job *)jobs + i;
    friti_problem problem;
    if (friti_workload_problem(j->workload, j->batch, &problem) != FRIT_OK ||
        friti_bundle_compile(&problem, j->gpu, &j->record) != FRIT_OK)
        j->error = strdup(frit_last_error());
}

static int compile_all(job *jobs, int count)
{
    friti_pipeline *pipeline;
    if (friti_pipeline_start(count, 0, compile_one, jobs, &pipeline) != FRIT_OK)
        return cli_fail("%s", frit_last_error());
    int status = CLI_OK;
    for (int i = 0; i < count && status == CLI_OK; i++) {
        friti_pipeline_wait(pipeline, i);
        const friti_workload *w = jobs[i].workload;
        if (!jobs[i].record.key)
            status = cli_fail("%s %s %s: %s", w->name, friti_workload_dtype(w), w->sizes,
                              jobs[i].error ? jobs[i].error : strerror(ENOMEM));
        else
            printf("%s %s %s, %s, batch %lld\n", w->name, friti_workload_dtype(w), w->sizes,
                   friti_layout_words(w), (long long)jobs[i].batch);
    }
    friti_pipeline_stop(pipeline);
    return status;
}

static bool write_bundle(int descriptor, const job *jobs, int count)
{
    FILE *file = fdopen(descriptor, "wb");
    bool written = file && friti_bundle_write_start(file, jobs->gpu->arch, count);
    for (int i = 0; i < count && written; i++)
        written = friti_record_write(file, jobs[i].record.key, &jobs[i].record.cubin);
    written =
        written && fflush(file) == 0 && fsync(descriptor) == 0 && fchmod(descriptor, 0444) == 0;
    return (file ? fclose(file) : close(descriptor)) == 0 && written;
}

/* The file gets its name last, so a bundle that was there is never left half-written. */
static int save(const char *path, const job *jobs, int count)
{
    char *draft;
    if (asprintf(&draft, "%s.XXXXXX", path) < 0) return cli_fail("%s", strerror(errno));
    int descriptor = mkstemp(draft), status = CLI_OK;
    if (descriptor < 0 || !write_bundle(descriptor, jobs, count) || rename(draft, path) != 0) {
        status = cli_fail("%s: %s", path, strerror(errno));
        if (descriptor >= 0) unlink(draft);
    }
    free(draft);
    return status;
}

static int make_bundle(const char *path, const friti_workloads *list, const friti_gpu *gpu)
{
    job *jobs = calloc((size_t)list->count * FRITI_MAX_BATCHES, sizeof *jobs);
    if (!jobs) return cli_fail("%s", strerror(errno));

    /* A workload's batches often share a kernel, which is in the cache by the second's turn. */
    int count = 0;
    for (int b = 0; b < FRITI_MAX_BATCHES; b++)
        for (const friti_workload *w = list->at; w < list->at + list->count; w++)
            if (b < w->batches) jobs[count++] = (job){w, w->batch[b], gpu};

    int status = compile_all(jobs, count);
    if (status == CLI_OK) status = save(path, jobs, count);
    if (status == CLI_OK) printf("Wrote %d kernels for sm_%d to %s\n", count, gpu->arch, path);
    for (int i = 0; i < count; i++) {
        friti_record_free(&jobs[i].record);
        free(jobs[i].error);
    }
    free(jobs);
    return status;
}

static int run(char **words, friti_workloads *list)
{
    const char *target = NULL, *path = NULL;
    while (*words) {
        if (cli_take_value(&words, "device", &target) || cli_take_value(&words, "arch", &target) ||
            cli_take_output(&words, &path))
            continue;
        if (**words == '-') return cli_fail("compile has no option %s", *words);
        if (friti_parse_workloads(*words, list) != FRIT_OK)
            return cli_fail("%s: %s", *words, frit_last_error());
        words++;
    }
    if (list->count == 0) return cli_fail("compile needs a workload, such as posv:n=7:f32");
    if (!path) return cli_fail("compile needs -o and the name of the bundle to write");
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return cli_fail("%s is not a regular file", path);

    friti_gpu gpu;
    if (friti_describe_target(target, &gpu) != FRIT_OK)
        return cli_fail("%s%s", frit_last_error(), target ? "" : "; --arch sm_NN needs no GPU");
    return make_bundle(path, list, &gpu);
}

int cli_compile(char **words)
{
    friti_workloads list = {0};
    int status = run(words, &list);
    free(list.at);
    return status;
}

#include "rtc.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "batch/error.h"
#include "driver.h"
#include "embedded.h"
#include "library.h"
#include "prune.h"

enum { MAX_ARCHS = 128, MAX_COMPILERS = 16 };

typedef struct {
    void *library;
#define MEMBER(name, symbol, parameters) unsigned(*name) parameters;
    FRITI_NVRTC_FUNCTIONS(MEMBER)
#undef MEMBER
    int major, minor; /* 0 if it is no NVRTC that frit can use */
    int supported[MAX_ARCHS];
} compiler;

/* ---- Finding a compiler ---- */

static void adopt(compiler *nvrtc, void *library)
{
#define SYMBOL(name, symbol, parameters) {#symbol, offsetof(compiler, name)},
    static const friti_symbol symbols[] = {FRITI_NVRTC_FUNCTIONS(SYMBOL){0}};
#undef SYMBOL

    nvrtc->library = library;

    /* NVRTC 11 lacks the last of them, for LTO-IR, which only the vendor tier needs. */
    friti_library_bind(library, symbols, nvrtc);
    if (!nvrtc->cubin) return;

    int count;
    if (nvrtc->arch_count(&count) || count >= MAX_ARCHS || nvrtc->archs(nvrtc->supported)) return;
    if (nvrtc->version(&nvrtc->major, &nvrtc->minor)) return;

    /* NVRTC opens its other half by name alone, which finds it only if it is on the linker's path
     * or already loaded. */
    char builtins[64];
    snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", nvrtc->major, nvrtc->minor);
    friti_library_beside(dlsym(library, "nvrtcVersion"), builtins);
}

const char *friti_nvrtc_named(void)
{
    const char *name = secure_getenv("FRIT_NVRTC");
    return name ? name : "";
}

static const char *wheel_for(int cuda_major)
{
    return cuda_major == 11   ? "nvidia-cuda-nvrtc-cu11"
           : cuda_major == 12 ? "nvidia-cuda-nvrtc-cu12"
                              : "nvidia-cuda-nvrtc";
}

static frit_status check_serves(const compiler *nvrtc, int arch)
{
    int driver = friti_driver_version() / 1000;
    if (driver && nvrtc->major > driver)
        return friti_fail(FRIT_ERROR_UNAVAILABLE,
                          "NVRTC %d.%d is newer than the driver, which is for CUDA %d: update the "
                          "driver, or install that CUDA's NVRTC (pip install %s)",
                          nvrtc->major, nvrtc->minor, driver, wheel_for(driver));

    for (const int *supported = nvrtc->supported; *supported; supported++)
        if (*supported == arch) return FRIT_OK;
    return friti_fail(FRIT_ERROR_UNAVAILABLE,
                      "NVRTC %d.%d cannot compile for sm_%d: install %s one, or name one in "
                      "FRIT_NVRTC",
                      nvrtc->major, nvrtc->minor, arch,
                      arch < nvrtc->supported[0] ? "an older" : "a newer");
}

static compiler named;
static char why_not_named[256];

static void open_named(void)
{
    void *library = dlopen(friti_nvrtc_named(), RTLD_NOW | RTLD_LOCAL);
    if (library)
        adopt(&named, library);
    else
        snprintf(why_not_named, sizeof why_not_named, " (%s)", dlerror());
}

/* The installed compilers of one major version, which share a file name. */
typedef struct {
    const char *soname;
    bool sought;
    int count;
    compiler found[MAX_COMPILERS];
} generation;

/* Notes a compiler, and lets the search go on. */
static bool note_compiler(void *library, void *user)
{
    generation *g = user;
    for (int i = 0; i < g->count; i++)
        if (g->found[i].library == library) return false;
    compiler nvrtc = {0};
    adopt(&nvrtc, library);
    if (nvrtc.major != 0 && g->count < MAX_COMPILERS) g->found[g->count++] = nvrtc;
    return false;
}

static void seek_once(generation *g)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!g->sought) friti_library_find(g->soname, note_compiler, g);
    g->sought = true;
    pthread_mutex_unlock(&lock);
}

static bool is_newer(const compiler *a, const compiler *b)
{
    return !b || a->major > b->major || (a->major == b->major && a->minor > b->minor);
}

/* The one that FRIT_NVRTC names, or else the newest that serves. */
static frit_status choose(int arch, const compiler **nvrtc)
{
    /* The last is the name from 11.2 to 11.8. */
    static generation generations[] = {
        {"libnvrtc.so.13"}, {"libnvrtc.so.12"}, {"libnvrtc.so.11.2"}};
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (*friti_nvrtc_named()) {
        pthread_once(&once, open_named);
        if (named.major != 0) return check_serves(*nvrtc = &named, arch);
        return friti_fail(FRIT_ERROR_UNAVAILABLE,
                          "FRIT_NVRTC names %s, which does not load as NVRTC 11.2 or later%s",
                          friti_nvrtc_named(), why_not_named);
    }

    const compiler *newest = *nvrtc = NULL;
    for (size_t i = 0; i < sizeof generations / sizeof *generations && !*nvrtc; i++) {
        generation *g = &generations[i];
        seek_once(g);
        for (const compiler *c = g->found; c < g->found + g->count; c++) {
            if (is_newer(c, newest)) newest = c;
            if (is_newer(c, *nvrtc) && check_serves(c, arch) == FRIT_OK) *nvrtc = c;
        }
    }
    if (*nvrtc) return FRIT_OK;
    if (newest) return check_serves(*nvrtc = newest, arch);
    return friti_fail(FRIT_ERROR_UNAVAILABLE,
                      "NVRTC was not found, and kernels need it: install the CUDA toolkit "
                      "or `pip install %s`, name the library in FRIT_NVRTC, or bring a bundle "
                      "from `frit compile`",
                      wheel_for(friti_driver_version() / 1000));
}

frit_status friti_nvrtc_version(int arch, int *major, int *minor)
{
    const compiler *nvrtc;
    FRITI_TRY(choose(arch, &nvrtc));
    *major = nvrtc->major;
    *minor = nvrtc->minor;
    return FRIT_OK;
}

frit_status friti_nvrtc_open(int arch, int *cuda_major)
{
    int minor;
    return friti_nvrtc_version(arch, cuda_major, &minor);
}

/* ---- Compiling ---- */

void friti_nvrtc_options(const friti_compile_options *options, char line[FRITI_NVRTC_OPTIONS])
{
    static const char *const forms[] = {[FRITI_CODE_WHOLE] = "",
                                        [FRITI_CODE_RELOCATABLE] = " -rdc=true",
                                        [FRITI_CODE_LTO] = " -dlto -rdc=true"};
    char registers[32] = "";
    if (options->registers)
        snprintf(registers, sizeof registers, " --maxrregcount=%d", options->registers);

    /* Without warnings, a log starts with its first error. */
    snprintf(line, FRITI_NVRTC_OPTIONS, "-arch=sm_%d -std=c++17 -default-device -w%s%s%s",
             options->arch, forms[options->form], options->exact ? " --fmad=false" : "", registers);
}

static frit_status report_log(const compiler *nvrtc, nvrtcProgram program, unsigned result)
{
    size_t size;
    char *log = nvrtc->log_size(program, &size) ? NULL : calloc(size + 1, 1);
    if (log) nvrtc->log(program, log);
    friti_set_error("NVRTC %d.%d did not compile the kernel (error %u):\n%s", nvrtc->major,
                    nvrtc->minor, result, log ? log : "");
    free(log);
    return FRIT_ERROR_COMPILE;
}

static frit_status build(const compiler *nvrtc, nvrtcProgram program,
                         const friti_compile_options *options, friti_cubin *code)
{
    char line[FRITI_NVRTC_OPTIONS], *rest = line;
    const char *words[FRITI_NVRTC_OPTIONS / 2];
    int count = 0;
    friti_nvrtc_options(options, line);
    while (rest)
        words[count++] = strsep(&rest, " ");

    /* Left alone, NVRTC from 12.9 starts the driver, to keep a second copy in the driver's cache.
     */
    if (nvrtc->major >= 13 || (nvrtc->major == 12 && nvrtc->minor >= 9))
        words[count++] = "--no-cache";

    bool is_lto = options->form == FRITI_CODE_LTO;
    size_t size;
    unsigned result = nvrtc->compile(program, count, words);
    if (!result) result = (is_lto ? nvrtc->ltoir_size : nvrtc->cubin_size)(program, &size);
    if (result) return report_log(nvrtc, program, result);

    char *bytes = malloc(size);
    if (!bytes) return friti_fail(FRIT_ERROR_MEMORY, "no memory for a kernel of %zu bytes", size);
    result = (is_lto ? nvrtc->ltoir : nvrtc->cubin)(program, bytes);
    if (result) {
        free(bytes);
        return report_log(nvrtc, program, result);
    }
    *code = (friti_cubin){bytes, size, nvrtc->major};
    return FRIT_OK;
}

static frit_status compile_with(const compiler *nvrtc, const char *source,
                                const char *const *headers, const friti_compile_options *options,
                                friti_cubin *code)
{
    nvrtcProgram program;
    if (nvrtc->create(&program, source, "kernel.cu", friti_header_count, headers,
                      friti_header_names))
        return friti_fail(FRIT_ERROR_MEMORY, "NVRTC has no memory for a program");

    frit_status status = build(nvrtc, program, options, code);
    nvrtc->destroy(&program);
    return status;
}

frit_status friti_nvrtc_compile(const char *source, const friti_compile_options *options,
                                friti_cubin *code)
{
    const compiler *nvrtc;
    FRITI_TRY(choose(options->arch, &nvrtc));
    const char **pruned = friti_prune_headers(source);
    bool compiled = pruned && compile_with(nvrtc, source, pruned, options, code) == FRIT_OK;
    free(pruned);

    /* The source may need a function that it does not name. Otherwise this fails again, and the
     * caller gets an error that owes nothing to the pruning. */
    return compiled ? FRIT_OK : compile_with(nvrtc, source, friti_header_texts, options, code);
}

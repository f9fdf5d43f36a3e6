/* Choosing a placement from the tuning tables. */
#include "table.h"

#include "batch/error.h"
#include "bands.h"
#include "gpu/codegen/storage.h"
#include "tier.h"
#include "traits.h"
#include "gpu/mathdx/mathdx.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A row whose placement might serve. */
typedef struct {
    const friti_row *row;
    bool shipped;
    double distance, batch_distance;
} match;

/* What fits a larger size fits a smaller one, so larger sizes count as nearer. */
static double size_distance(int size, int measured)
{
    if (size == measured) return 0;
    if (measured > 2 * size || 2 * size > 3 * measured) return INFINITY;
    double octaves = log2((double)measured / size);
    return octaves > 0 ? octaves : 1 - octaves;
}

/* 0 for the same problem, and infinite for one that says nothing about it. */
static double distance(const friti_row *wanted, const friti_row *row)
{
    if (strcmp(wanted->operation, row->operation) != 0 || strcmp(wanted->mode, row->mode) != 0 ||
        strlen(wanted->layout) != strlen(row->layout) || wanted->inputs != row->inputs)
        return INFINITY;
    double sum = 0;
    for (int i = 0; wanted->layout[i]; i++)
        sum += 0.25 * (wanted->layout[i] != row->layout[i]);
    for (int i = 0; i < wanted->inputs; i++) {
        if (wanted->layout[i] == '-' || row->layout[i] == '-') continue;
        frit_item_shape a = wanted->shape[i], b = row->shape[i];
        sum += size_distance(a.count, b.count) + size_distance(a.rows, b.rows) +
               size_distance(a.cols, b.cols);
    }
    return sum;
}

static int compare_matches(const void *first, const void *second)
{
    const match *a = first, *b = second;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    if (a->batch_distance != b->batch_distance)
        return a->batch_distance < b->batch_distance ? -1 : 1;
    if (a->shipped != b->shipped) return a->shipped - b->shipped;
    return (a->row < b->row) - (a->row > b->row);
}

static bool is_candidate(const friti_placement *placement, const friti_problem *problem,
                         const friti_gpu *gpu)
{
    friti_placement candidates[FRITI_MAX_CANDIDATES];
    char name[FRITI_PLACEMENT_NAME], other[FRITI_PLACEMENT_NAME];
    friti_placement_name(placement, name);
    for (int i = friti_candidates(problem, gpu, candidates); i-- > 0;) {
        friti_placement_name(&candidates[i], other);
        if (strcmp(name, other) == 0) return true;
    }
    return false;
}

/* The blocked bodies and the Riccati recursion get the team that just fills a multiprocessor with
 * the problems that its shared memory holds. Another size or set of operands changes that count. */
static bool is_placed_by_occupancy(const friti_problem *problem, const friti_gpu *gpu,
                                   friti_family family, const friti_placement *modelled)
{
    return family == FRITI_DIVIDE_CONQUER || family == FRITI_REFLECTIONS ||
           family == FRITI_RICCATI || friti_has_panels(modelled) ||
           friti_prefers_bands(problem, gpu);
}

/* Whether each candidate holds the problem in a fast body. Others were listed without regard to
 * that, and then the model is the only guide to which teams do. */
static bool has_only_fast_candidates(friti_family family)
{
    return family == FRITI_MATVEC || family == FRITI_MATMUL || family == FRITI_CHOLESKY ||
           family == FRITI_SUBSTITUTION;
}

static int64_t all_rows(frit_item_shape shape)
{
    return (int64_t)shape.count * shape.rows;
}

/* Whether a problem has an output that is a row-major matrix where the row's is not, or the other
 * way round. */
static bool turns_a_matrix(const friti_row *row, const friti_row *wanted)
{
    for (int i = wanted->inputs + 1; wanted->layout[i]; i++)
        if (strchr("cCrR", wanted->layout[i]) &&
            !strchr("rR", wanted->layout[i]) != !strchr("rR", row->layout[i]))
            return true;
    return false;
}

/* Whether a problem may take the placement of a row that was measured for a similar one. */
static bool may_borrow(const friti_row *row, const friti_row *wanted, const friti_problem *problem,
                       const friti_gpu *gpu)
{
    if (!is_candidate(&row->placement, problem, gpu)) return false;
    friti_traits is = friti_traits_of(problem, gpu);
    friti_placement modelled = friti_model_placement(problem, gpu);
    if (is_placed_by_occupancy(problem, gpu, is.family, &modelled)) return false;
    bool is_unknown = friti_hints_of(problem->operation)->kind == FRITI_WORK_UNKNOWN;
    if (is_unknown || has_only_fast_candidates(is.family)) return true;

    /* Lanes that write a large matrix along its lines may write across them in the other order. */
    enum { LEAST_SIDE_TO_SCATTER = 16 };
    bool drops_staging = modelled.stage_outputs && !row->placement.stage_outputs;
    if (drops_staging && is.side >= LEAST_SIDE_TO_SCATTER && turns_a_matrix(row, wanted))
        return false;

    /* A narrow team's registers may not hold more rows, and a wide team would idle on fewer. */
    int lanes = row->placement.lanes;
    for (int i = 0; i < wanted->inputs; i++) {
        if (wanted->layout[i] == '-' || row->layout[i] == '-') continue;
        int64_t rows = all_rows(wanted->shape[i]), measured = all_rows(row->shape[i]);
        bool has_more_to_a_lane = (rows - 1) / lanes > (measured - 1) / lanes;
        if (has_more_to_a_lane && lanes < modelled.lanes) return false;
        if (rows < measured && lanes > 2 * modelled.lanes) return false;
    }
    return true;
}

/* Finds the nearest row whose placement suits the problem, in the user's table or the shipped. */
static match find_match(const friti_problem *problem, const friti_gpu *gpu,
                        const friti_table tables[2])
{
    friti_row wanted = friti_row_of(problem);
    match *matches = malloc((size_t)(tables[0].count + tables[1].count + 1) * sizeof *matches);
    match found = {0};
    if (!matches) return found;

    size_t count = 0;
    for (int shipped = 0; shipped < 2; shipped++)
        for (int i = 0; i < tables[shipped].count; i++) {
            const friti_row *row = &tables[shipped].rows[i];
            matches[count] = (match){row, shipped, distance(&wanted, row),
                                     fabs(round(log2((double)row->batch)) - problem->batch_log2)};
            count += isfinite(matches[count].distance) != 0;
        }
    qsort(matches, count, sizeof *matches, compare_matches);

    for (size_t i = 0; i < count && !found.row; i++) {
        /* Each measured problem speaks only through its nearest batch. */
        bool has_nearer_batch = false;
        for (size_t j = 0; j < i; j++)
            has_nearer_batch |= matches[j].batch_distance < matches[i].batch_distance &&
                                friti_same_problem(matches[j].row, matches[i].row);
        const friti_placement *placement = &matches[i].row->placement;
        friti_launch_shape shape;
        if (!has_nearer_batch &&
            (matches[i].distance == 0 || may_borrow(matches[i].row, &wanted, problem, gpu)) &&
            friti_shape_launch(problem, placement, gpu, &shape) == FRIT_OK &&
            (!placement->vendor || friti_dx_open(gpu->arch) == FRIT_OK))
            found = matches[i];
    }
    free(matches);
    return found;
}

static frit_status force(const char *name, const friti_problem *problem, const friti_gpu *gpu,
                         friti_placement *placement)
{
    friti_launch_shape shape;
    if (!friti_placement_parse(name, placement))
        return friti_fail(FRIT_ERROR_ARGUMENT, "FRIT_PLACEMENT=%s does not name a placement", name);
    frit_status status = friti_shape_launch(problem, placement, gpu, &shape);
    if (status != FRIT_OK)
        return friti_fail(status, "FRIT_PLACEMENT=%s: %s", name, frit_last_error());
    return FRIT_OK;
}

frit_status friti_choose(const friti_problem *problem, const friti_gpu *gpu,
                         friti_placement *placement, char text[FRITI_CHOICE_TEXT])
{
    const char *forced = getenv("FRIT_PLACEMENT"), *origin = "set by FRIT_PLACEMENT";
    bool ignored = false;
    if (forced && *forced) {
        FRITI_TRY(force(forced, problem, gpu, placement));
    } else {
        friti_table tables[2];
        ignored |= friti_user_table(gpu, &tables[0]) != FRIT_OK;
        ignored |= friti_shipped_table(gpu, &tables[1]) != FRIT_OK;
        match found = find_match(problem, gpu, tables);
        *placement = found.row ? found.row->placement : friti_model_placement(problem, gpu);
        origin = !found.row           ? "from the model"
                 : found.distance > 0 ? "tuned for a similar problem"
                 : found.shipped      ? "from the built-in table"
                                      : "from your table";
        free(tables[0].rows);
        free(tables[1].rows);
    }
    char name[FRITI_PLACEMENT_NAME];
    friti_placement_name(placement, name);
    snprintf(text, FRITI_CHOICE_TEXT, "%s (%s%s)", name, origin,
             ignored ? "; a tuning table was ignored, see `frit info`" : "");
    return FRIT_OK;
}

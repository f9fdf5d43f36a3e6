/* Built-in tables of one architecture serve each other's cards. */
#include "../batch/check.h"
#include "gpu/select/table.h"
#include "tune/workload.h"

#define TABLE(gpu, rows) "frit tuning table 1\ngpu " gpu "\n" rows "end\n"
#define ROW(n, placement) "vecdot f32 vv-:v " #n "x1," #n "x1,- 64 " placement " 1500\n"

/* The linker takes these in place of the library's. */
const char *const friti_shipped_tables[] = {
    TABLE("sm_90 First", ROW(4, "lanes2_t32") ROW(16, "lanes2_t64")),
    TABLE("sm_87 Foreign", ROW(16, "lanes4_t64") ROW(256, "lanes4_t128")),
    TABLE("sm_90 Second", ROW(16, "lanes8_t64") ROW(64, "lanes8_t128")),
    NULL,
};

static bool chooses(const char *card, const char *workload, const char *expected)
{
    friti_gpu gpu = {"", 90, 132, 227 << 10, true};
    snprintf(gpu.name, sizeof gpu.name, "%s", card);
    friti_workloads list = {0};
    friti_problem problem;
    friti_placement placement;
    char text[FRITI_CHOICE_TEXT];
    OK(friti_parse_workloads(workload, &list));
    OK(friti_workload_problem(list.at, 64, &problem));
    OK(friti_choose(&problem, &gpu, &placement, text));
    free(list.at);
    return strstr(text, expected) != NULL;
}

int main(void)
{
    const char *cards[] = {"First", "Second", "Third"};
    for (int i = 0; i < 3; i++) {
        CHECK(chooses(cards[i], "dot:n=4:f32", "lanes2_t32 (from the built-in table)"));
        CHECK(chooses(cards[i], "dot:n=64:f32", "lanes8_t128 (from the built-in table)"));
        CHECK(chooses(cards[i], "dot:n=256:f32", "(from the model)"));
    }
    CHECK(chooses("First", "dot:n=16:f32", "lanes2_t64 (from the built-in table)"));
    CHECK(chooses("Second", "dot:n=16:f32", "lanes8_t64 (from the built-in table)"));
    return 0;
}

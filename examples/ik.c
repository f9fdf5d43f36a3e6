/* Inverse kinematics of a Panda for random reachable poses, as one kernel (ik.h). The answers are
 * checked by separate forward kinematics, in doubles. Run it from the top of the checkout.
 *
 *     ik [DEVICE [TARGETS]] [--tune]
 */
#include "example.h"
#include "ik.h"
#include "ik_source.h"

enum { MOST_TARGETS = 100000 };

static double placements[JOINTS + 1][4][4], limits[JOINTS][2]; /* row-major */
static float arm[JOINTS + 1][9], targets[MOST_TARGETS][7], answers[MOST_TARGETS][JOINTS];

/* The flange's pose, as a row-major 4x4. */
static void forward(const double q[JOINTS], double X[4][4])
{
    memcpy(X, placements[0], sizeof placements[0]);
    for (int j = 0; j < JOINTS; j++)
        for (int r = 0; r < 3; r++) {
            double c = cos(q[j]), s = sin(q[j]), (*next)[4] = placements[j + 1];
            double row[4] = {c * X[r][0] + s * X[r][1], c * X[r][1] - s * X[r][0], X[r][2],
                             X[r][3]};
            for (int k = 0; k < 4; k++)
                X[r][k] = row[0] * next[0][k] + row[1] * next[1][k] + row[2] * next[2][k] +
                          row[3] * next[3][k];
        }
}

static void as_pose(double X[4][4], float pose[7])
{
    float by_columns[16];
    for (int e = 0; e < 16; e++)
        by_columns[e] = (float)X[e % 4][e / 4];
    frit_se3_to_pose(by_columns, pose);
}

static void random_target(double X[4][4], float pose[7])
{
    double q[JOINTS];
    for (int j = 0; j < JOINTS; j++)
        q[j] = limits[j][0] + (limits[j][1] - limits[j][0]) * uniform();
    forward(q, X);
    as_pose(X, pose);
}

/* Whether angles are within the limits, and bring the flange to 1 mm and 0.01 rad of the goal. */
static bool reaches(const float angles[JOINTS], double goal[4][4])
{
    double q[JOINTS], X[4][4], distance2 = 0, trace = 0;
    for (int j = 0; j < JOINTS; j++) {
        if (angles[j] < (float)limits[j][0] || angles[j] > (float)limits[j][1]) return false;
        q[j] = angles[j];
    }
    forward(q, X);
    for (int r = 0; r < 3; r++) {
        distance2 += pow(X[r][3] - goal[r][3], 2);
        trace += X[r][0] * goal[r][0] + X[r][1] * goal[r][1] + X[r][2] * goal[r][2];
    }
    return sqrt(distance2) <= 1e-3 && (trace - 1) / 2 >= cos(0.01);
}

/* The tuner times the Panda on reachable targets too. */
static void sample(const frit_item_shape *shapes, double *const *inputs)
{
    double X[4][4];
    float pose[7];
    random_target(X, pose);
    for (int e = 0; e < shapes[0].rows * shapes[0].cols; e++)
        inputs[0][e] = arm[e / 9][e % 9];
    for (int e = 0; e < 7; e++)
        inputs[1][e] = pose[e];
}

static const frit_operation ik = {
    .size = sizeof(frit_operation),
    .name = "ik",
    .inputs = {{"arm", "9,8"}, {"target", "7"}},
    .outputs = {{"q", "7"}},
    .sample = sample,
    .f32 = ik_f32,
    .source = ik_source,
};

int main(int argc, char **argv)
{
    static double goals[MOST_TARGETS][4][4];
    example e = start(argc, argv, 2000, MOST_TARGETS);
    load("data/panda_fk_placements.npy", sizeof placements / sizeof(double), (double *)placements);
    load("data/panda_fk_limits.npy", sizeof limits / sizeof(double), (double *)limits);
    for (int j = 0; j <= JOINTS; j++) {
        as_pose(placements[j], arm[j]);
        for (int side = 0; side < 2 && j < JOINTS; side++)
            arm[j][LOWER + side] = (float)limits[j][side];
    }
    for (int p = 0; p < e.count; p++)
        random_target(goals[p], targets[p]);

    frit_array one_arm = on_device(e, 1, 9, JOINTS + 1), poses = on_device(e, e.count, 7, 1);
    frit_array angles = on_device(e, e.count, JOINTS, 1);
    call solve = {&ik, {&one_arm, &poses}, {&angles}};
    upload(e, arm, &one_arm);
    upload(e, targets, &poses);
    double time = tune_and_time(e, &solve);
    download(e, &angles, answers);
    finish(e, &solve);

    int reached = 0;
    for (int p = 0; p < e.count; p++)
        reached += reaches(answers[p], goals[p]);
    printf("reached     %d of %d poses, to 1 mm and 0.01 rad\n", reached, e.count);
    printf("speed       %.3f ms for all, %.3g poses per second\n", 1e3 * time, e.count / time);
    stop_if(reached < 0.99 * e.count, "ik: fewer than 99% of the poses were reached");
    return 0;
}

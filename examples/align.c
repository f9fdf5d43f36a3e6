/* Aligns two clouds of matched points, a fifth of them matched wrongly, by Kabsch's method with
 * Cauchy's weights. It needs the headers only, and `align` would run in a kernel as it is. */
#include <stdio.h>

#include <frit/device.h>

enum { POINTS = 500, ROUNDS = 20 };

/* Improves the pose that takes each source to its target. Errors beyond `scale` count for little.
 */
FRIT_FN int align(int count, const float *source, const float *target, float scale, float pose[7])
{
    float total = 0, from[3] = {0}, to[3] = {0}, products[9] = {0}, R[9];
    for (int i = 0; i < count; i++, source += 3, target += 3) {
        float error[3];
        frit_pose_apply(pose, source, error);
        frit_sub3(error, target, error);
        float weight = frit_cauchy_weight(frit_norm3(error), scale);
        total += weight;
        frit_axpy3(weight, source, from, from);
        frit_axpy3(weight, target, to, to);
        for (int e = 0; e < 9; e++)
            products[e] += weight * target[e % 3] * source[e / 3];
    }
    for (int e = 0; e < 9; e++) /* about the centroids */
        products[e] -= to[e % 3] * from[e / 3] / total;

    int info = frit_closest_rotation(products, R);
    frit_rot_to_quat(R, pose + 3);
    frit_mat3_apply(R, from, from);
    frit_sub3(to, from, pose);
    frit_scale3(1 / total, pose, pose);
    return info;
}

int main(void)
{
    static float source[3 * POINTS], target[3 * POINTS];
    float truth[7] = {0.3f, -1.2f, 0.5f}, turn[3] = {1.0f, -2.0f, 0.5f};
    frit_quat_exp(turn, truth + 3);
    for (int i = 0; i < 3 * POINTS; i++)
        source[i] = sinf((float)(i * i));
    for (ptrdiff_t i = 0; i < POINTS; i++)
        frit_pose_apply(truth, source + 3 * (i % 5 ? i : POINTS - 1 - i), target + 3 * i);

    float pose[7] = {0, 0, 0, 0, 0, 0, 1}, error[6];
    for (int round = 0; round < ROUNDS; round++)
        if (align(POINTS, source, target, ldexpf(4, -round / 2), pose)) return 1;

    frit_pose_error(pose, truth, error);
    printf("aligned to %.1e m and %.1e rad\n", frit_norm3(error), frit_norm3(error + 3));
    return !(frit_norm3(error) < 1e-4f && frit_norm3(error + 3) < 1e-4f);
}

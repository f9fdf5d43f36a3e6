/* y = 2 x, but wrong on a team of two, and leaving an element unwritten on a team of four. */
#include <frit/device.h>

FRIT_FN int fickle_f64(frit_team t, const frit_item_f64 *item)
{
    frit_view_f64 x = frit_input_f64(item, 0), y = frit_output_f64(item, 0);
    FRIT_FOR (t, i, x.rows - (frit_size(t) == 4))
        FRIT_AT(y, i, 0) = FRIT_AT(x, i, 0) * (frit_size(t) == 2 ? 2 + 1e-9 : 2);
    frit_sync(t);
    return 0;
}

/* One problem of a batch, as the function of a batched operation sees it (frit/operation.h):
 *
 *     FRIT_FN int function(frit_team t, const frit_item_f32 *item);
 *
 * The function reads its inputs, writes all of its outputs, returns the info to every lane and ends
 * on a barrier. The operands may be the caller's arrays or copies in faster memory, in any layout.
 * On a GPU their sizes and strides are constants. */

/* The fields are private. */
typedef struct FN(item) {
    const Stack *inputs, *outputs;
    const Scalar *options;
    Real *work;
    unsigned wanted;
    frit_team team;
    const void *addresses; /* for subroutines that are stages (stage.h) */
} FN(item);

/* In a kernel with stages, the compiler cannot follow an item from call to call. So that kernel
 * defines these, which put its constants back. Anywhere else they change nothing. */
#undef FRITI_RESTATED
#if FRITI_STAGED_BITS == FRITI_BITS
FRITI_PLAIN_FN Stack friti_kernel_operand(bool output, int i, void *data);
FRITI_PLAIN_FN Scalar friti_kernel_option(int i, Scalar given);
FRITI_PLAIN_FN unsigned friti_kernel_wanted(void);
FRITI_PLAIN_FN void *friti_kernel_work(void *work);
FRITI_PLAIN_FN frit_team friti_kernel_team(void *scratch);
#define FRITI_RESTATED(restated, stored) (restated)
#else
#define FRITI_RESTATED(restated, stored) (stored)
#endif

/* The team that the item's function was called with, for a FRIT_STAGE that is given the item. */
FRIT_FN frit_team FN(item_team)(const FN(item) * item)
{
    return FRITI_RESTATED(friti_kernel_team(item->team.scratch), item->team);
}

/* Input i, of three axes. */
FRIT_FN Stack FN(input_stack)(const FN(item) * item, int i)
{
    return FRITI_RESTATED(friti_kernel_operand(false, i, item->inputs[i].first.data),
                          item->inputs[i]);
}

/* Output i, of three axes. */
FRIT_FN Stack FN(output_stack)(const FN(item) * item, int i)
{
    return FRITI_RESTATED(friti_kernel_operand(true, i, item->outputs[i].first.data),
                          item->outputs[i]);
}

/* Input i, which must not be written. Its data is NULL if it is optional and was left out. */
FRIT_FN View FN(input)(const FN(item) * item, int i)
{
    return FN(input_stack)(item, i).first;
}

/* Output i. If the operation lets it lie over an input, the two may be the same memory. */
FRIT_FN View FN(output)(const FN(item) * item, int i)
{
    return FN(output_stack)(item, i).first;
}

/* Input i, a packed vector of integers. */
FRIT_FN const Int *FN(input_integers)(const FN(item) * item, int i)
{
    return (const Int *)FN(input)(item, i).data;
}

/* Input i, which is FRIT_OPERAND_CONSTANT. On a GPU the compiler knows the values. */
FRIT_FN const int *FN(input_constants)(const FN(item) * item, int i)
{
    return (const int *)FN(input)(item, i).data;
}

/* Output i, a packed vector of integers. */
FRIT_FN Int *FN(output_integers)(const FN(item) * item, int i)
{
    return (Int *)FN(output)(item, i).data;
}

/* Whether the caller asked for output i. An optional output that is not wanted still has memory,
 * which the function may use or ignore. */
FRIT_FN bool FN(is_wanted)(const FN(item) * item, int i)
{
    return FRITI_RESTATED(friti_kernel_wanted(), item->wanted) >> i & 1;
}

/* The value of the operation's option i. On a GPU, flags and choices are constants. */
FRIT_FN Scalar FN(option_value)(const FN(item) * item, int i)
{
    return FRITI_RESTATED(friti_kernel_option(i, item->options[i]), item->options[i]);
}

/* The same for an integer or a choice. In f32, an integer above 2^24 is rounded. */
FRIT_FN int FN(option_integer)(const FN(item) * item, int i)
{
    const Scalar largest = (Scalar)2147483520; /* the last float below 2^31 */
    Scalar value = FN(option_value)(item, i);
#ifdef __CUDA_ARCH__
    /* NVVM folds no conversion to an integer, and would keep the code of every choice. */
    if (value == 0) return 0;
    if (value == 1) return 1;
#endif
    return (int)(value < largest ? value : largest);
}

/* The team's workspace, of the size that the operation states, at a multiple of 16 bytes. */
FRIT_FN Real *FN(work)(const FN(item) * item)
{
    return FRITI_RESTATED((Real *)friti_kernel_work(item->work), item->work);
}

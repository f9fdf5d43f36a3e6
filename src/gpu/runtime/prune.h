/* The embedded headers, without the functions that a source cannot reach.
 *
 * A kernel calls a small part of the library, but parsing all of it takes a third of a small
 * kernel's time, and NVRTC parses one source at a time, whatever the threads. */
#ifndef FRIT_GPU_RUNTIME_PRUNE_H
#define FRIT_GPU_RUNTIME_PRUNE_H

/* The texts, in the order of friti_header_names, as one block to free; or NULL for want of memory.
 * Every line keeps its number. A function whose name the source pastes together, or mentions only
 * in a file of its own, is missing, so that the source fails to compile. */
const char **friti_prune_headers(const char *source);

#endif

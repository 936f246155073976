/* spirv-opt, in process and with its validator off. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct peer;

/* Registers the passes of -O or of -Os. A peer is good for one run. */
struct peer *peer_create(bool for_size);
void peer_destroy(struct peer *peer);

/* Returns the peer's own copy of the new module and its size in bytes, or NULL if it refuses. */
const uint32_t *peer_run(struct peer *peer, const uint32_t *code, size_t size, size_t *new_size);

const char *peer_version(void);

#ifdef __cplusplus
}
#endif

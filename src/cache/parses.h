/*
 * The modules that were parsed most recently, so that the specializations of one shader share its parse.
 * A parse takes over 100 KiB and a game may hold thousands of shaders, so they cannot each keep their own.
 * Safe on any thread.
 */
#pragma once

#include "host/hash.h"
#include "os/lock.h"
#include "vkhone.h"

enum {
    PARSE_CACHE_MODULES = 48,
    PARSE_CACHE_CODE_SIZE = 3 << 19, /* of all together; the newest is kept whatever its size */
};

struct parse_cache {
    struct mutex lock;
    struct parse *by_age[PARSE_CACHE_MODULES]; /* the oldest first */
    size_t count, code_size;
};

void parse_cache_init(struct parse_cache *cache);
void parse_cache_finish(struct parse_cache *cache);

/* Gives what vkhone_optimize gives. `hash` is that of the code. */
vkhone_result *parse_cache_optimize(struct parse_cache *cache, struct hash hash, const void *code,
                                    size_t size, const vkhone_options *options);

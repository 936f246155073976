#include "cache/parses.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct parse {
    atomic_uint references; /* the cache's, and one for each thread that is using it */
    struct hash hash;
    size_t code_size;
    vkhone_module *module;
};

static struct parse *parse_create(struct hash hash, const void *code, size_t size) {
    vkhone_module *module = vkhone_module_create(code, size, NULL);
    struct parse *parse = module ? malloc(sizeof *parse) : NULL;
    if (parse)
        *parse = (struct parse){.references = 1, .hash = hash, .code_size = size, .module = module};
    else
        vkhone_module_destroy(module);
    return parse;
}

static void parse_release(struct parse *parse) {
    if (atomic_fetch_sub(&parse->references, 1) != 1)
        return;
    vkhone_module_destroy(parse->module);
    free(parse);
}

static struct parse *take_out(struct parse_cache *cache, size_t index) {
    struct parse *parse = cache->by_age[index];
    cache->count--;
    cache->code_size -= parse->code_size;
    memmove(&cache->by_age[index], &cache->by_age[index + 1], (cache->count - index) * sizeof *cache->by_age);
    return parse;
}

static void put_in(struct parse_cache *cache, struct parse *parse) {
    while (cache->count == PARSE_CACHE_MODULES ||
           (cache->count && cache->code_size + parse->code_size > PARSE_CACHE_CODE_SIZE))
        parse_release(take_out(cache, 0));
    cache->by_age[cache->count++] = parse;
    cache->code_size += parse->code_size;
}

/* Returns a new reference, or NULL. */
static struct parse *find(struct parse_cache *cache, struct hash hash) {
    struct parse *parse = NULL;
    mutex_lock(&cache->lock);
    for (size_t i = cache->count; !parse && i-- > 0;)
        if (hash_equal(cache->by_age[i]->hash, hash))
            parse = take_out(cache, i);
    if (parse) {
        parse->references++;
        put_in(cache, parse);
    }
    mutex_unlock(&cache->lock);
    return parse;
}

/* Threads that parse the same code at once each add theirs. The spare ones are never found, and age. */
static void add(struct parse_cache *cache, struct parse *parse) {
    parse->references++;
    mutex_lock(&cache->lock);
    put_in(cache, parse);
    mutex_unlock(&cache->lock);
}

void parse_cache_init(struct parse_cache *cache) {
    *cache = (struct parse_cache){0};
}

void parse_cache_finish(struct parse_cache *cache) {
    for (size_t i = 0; i < cache->count; i++)
        parse_release(cache->by_age[i]);
}

vkhone_result *parse_cache_optimize(struct parse_cache *cache, struct hash hash, const void *code,
                                    size_t size, const vkhone_options *options) {
    struct parse *parse = find(cache, hash);
    if (!parse && (parse = parse_create(hash, code, size)))
        add(cache, parse);
    if (!parse)
        return NULL;
    vkhone_result *result = vkhone_module_optimize(parse->module, options);
    parse_release(parse);
    return result;
}

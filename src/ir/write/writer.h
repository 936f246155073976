/* What the parts of the writer share. Ids are handed out on first use, so only what is used gets one. */
#pragma once

#include "base/dominance.h"
#include "ir/globals.h"
#include "ir/write/write.h"

/* What has been written for a position in the stream. */
struct written {
    uint32_t id;
    uint32_t block; /* that defines the value, or that the exit leaves from */
    union {
        uint32_t exits;         /* a label's latest exit, or the exit before this one */
        uint32_t checked_block; /* a value: the latest block whose use of it has been noted */
    };
};

struct decorated {
    uint32_t id, attrs;
};

struct writer {
    struct job *job;
    struct ir_module *module;
    struct ir_write_options options;
    u32_vector words;
    uint32_t next_id;
    u32_vector global_ids;   /* by index */
    u32_vector used_globals; /* in order of first use */
    uint32_t *id_of_origin;  /* the first local written for each input id; NULL if names are not wanted */
    VECTOR(struct decorated) decorated;

    /* The function in progress. */
    struct ir_body *body;
    VECTOR(struct written) written;
    uint32_t block;              /* 0 between blocks */
    uint32_t line;               /* of the block's latest instruction */
    struct ir_location location; /* what is in force, unless `line` is 0 */
    struct dominance dominance;
    struct flow_writer *flow;
};

/* ---- write_code.c ---- */

_Noreturn void writer_broken(const struct writer *writer, const char *fault);

/* Starts an instruction of `length` words, and returns where the words after the first go. */
static inline uint32_t *writer_begin(struct writer *writer, uint32_t opcode, uint32_t length) {
    if (UNLIKELY(length > SPV_MAX_INSTRUCTION_WORDS))
        job_fail(writer->job, VKHONE_OVER_LIMIT, "an instruction exceeds the limit of %d words",
                 SPV_MAX_INSTRUCTION_WORDS);
    VECTOR_RESERVE(writer->job, writer->words, writer->words.count + length);
    uint32_t *words = writer->words.items + writer->words.count;
    writer->words.count += length;
    words[0] = spv_first_word(opcode, length);
    return words + 1;
}

static inline void writer_put(struct writer *writer, uint32_t opcode, const uint32_t *words, uint32_t count) {
    uint32_t *out = writer_begin(writer, opcode, count + 1);
    for (uint32_t i = 0; i < count; i++)
        out[i] = words[i];
}

#define WRITE(writer, opcode, ...)                                                                           \
    do {                                                                                                     \
        const uint32_t words_[] = {__VA_ARGS__};                                                             \
        writer_put(writer, opcode, words_, COUNT_OF(words_));                                                \
    } while (0)

uint32_t writer_first_use(struct writer *writer, ir_value global);

static inline uint32_t writer_global(struct writer *writer, ir_value global) {
    uint32_t index = ir_global_index(global);
    uint32_t id = index < writer->global_ids.count ? writer->global_ids.items[index] : 0;
    return id ? id : writer_first_use(writer, global);
}

/* The id of a value for a use in the current block. This may write instructions. */
uint32_t writer_use(struct writer *writer, ir_value value);

/* Gives a local value its id, in the current block. */
uint32_t writer_define(struct writer *writer, ir_value value);

/* Writes an instruction that is neither a marker nor a phi. */
void write_operation(struct writer *writer, uint32_t position);

/* Writes straight-line code, without its phis and variables. Returns where that ends, at `end` at the latest.
 */
uint32_t write_run(struct writer *writer, uint32_t position, uint32_t end);

/* ---- write_debug.c ---- */

void write_location(struct writer *writer, uint32_t line, bool is_variable);
void write_function_definition(struct writer *writer, const struct ir_function *function);
void write_binding(struct writer *writer, const struct ir_binding *binding);
/* Writes that the variables which are bound between these positions are undefined. */
void write_doubts(struct writer *writer, uint32_t marker, uint32_t end);

/* ---- write_flow.c ---- */

void write_function(struct writer *writer, struct ir_function *function);

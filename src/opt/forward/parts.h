/* What the files of `forward-copies` share. */
#pragma once

#include "opt/forward/forward.h"

enum {
    FORWARD_MAX_DEPTH = 12,  /* of an expression that is made again */
    FORWARD_MAX_NESTING = 3, /* of choices and loops, one the source of another */
};

struct forwarding {
    uint32_t room; /* how many more steps the module may spend on attempts */
    uint32_t nesting;
    uint32_t postponed;
};

static inline void forward_spend(struct optimizer *opt, uint32_t steps) {
    opt->forwarding->room -= steps < opt->forwarding->room ? steps : opt->forwarding->room;
}

/* What it takes to do an instruction again at each read. A limit admits all that is listed before it. */
enum cost {
    COST_COPY,   /* fetches, rearranges or converts */
    COST_LINEAR, /* integer arithmetic by which a range or a stride is found */
    COST_CHEAP,  /* other integer arithmetic, but no division by a variable */
    COST_EXACT,  /* gives the same wherever it stands; floats might be fused otherwise elsewhere */
    COST_NEVER,
};

enum cost remake_cost(const struct optimizer *opt, const struct ir_inst *inst);

/* A value within the expression that is being made again. */
struct term {
    ir_value value;
    ir_value twin; /* what stands in its place in a second expression of the same shape, if there is one */
    enum cost limit;
    uint32_t depth;
};

#define REMAKE_OPERANDS UINT32_MAX

/* The first member of whatever else `substitute` needs to know. */
struct remake {
    struct optimizer *opt;
    /* Returns a term's new value, 0 to give up, or REMAKE_OPERANDS to have its instruction repeated. */
    ir_value (*substitute)(const struct remake *how, struct term *term);
    bool is_guarded; /* the expression goes into an arm of a new `if` */
    bool is_trial;   /* it may load only from where something has been loaded before */
};

/* Emits an expression again, under a substitution. Returns 0 if it may not; `dce` removes the attempt. */
ir_value remake(const struct remake *how, struct term root);

/* Returns the index if a new access to memory of a class may take it, as its outermost or later; or 0. */
ir_value forward_index(struct optimizer *opt, uint32_t storage_class, bool is_outermost, ir_value index);

/* The index if it is below `count`, or else 0. A stray read of a local must not become one that faults. */
ir_value forward_clamp(struct optimizer *opt, ir_value index, uint32_t count);

/* The type of a part of a variable, or 0. */
ir_value forward_type_at(const struct optimizer *opt, ir_value variable, struct indices indices);

/* At the top of a buffer variable, an array is one of descriptors. */
static inline bool has_descriptors(uint32_t storage_class) {
    return storage_class == SpvStorageClassUniform || storage_class == SpvStorageClassStorageBuffer;
}

static inline bool is_word(const struct optimizer *opt, ir_value value) {
    ir_value type = type_of(opt, value);
    return ir_op_of(opt->module, type) == SpvOpTypeInt && ir_scalar_width(opt->module, type) == 32;
}

/* As forward_read, each for the copies that its file describes. */
ir_value forward_choice(struct optimizer *opt, struct read read);
ir_value forward_elements(struct optimizer *opt, struct read read);
ir_value forward_fill(struct optimizer *opt, struct read read);

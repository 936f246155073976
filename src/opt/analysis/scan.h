/* One pass over a stream that finds how its variables are used and what its loops write. */
#pragma once

#include "ir/builder.h"
#include "opt/analysis/alias.h"

enum {
    MAX_INDICES = 16 /* from a variable to an access; a deeper one counts as an escape */
};

/* What the next walk does with a variable. */
enum treatment {
    KEPT,     /* it stays in memory */
    SHADOWED, /* it stays in memory, and slots follow its contents in case they can be read elsewhere */
    PROMOTED, /* it becomes slots */
    SELECTED, /* it becomes slots, and its dynamic indices become selects */
};

/* How often a local is accessed, and how many selects would take the place of that. See loop_weight. */
struct frequency {
    uint64_t constant, dynamic, selects;
};

/* How often code within this many loops is taken to run. */
static inline uint64_t loop_weight(uint32_t depth) {
    enum {
        LOG_ROUNDS = 5,
        MAX_DEPTH = 4
    };
    return UINT64_C(1) << LOG_ROUNDS * (depth < MAX_DEPTH ? depth : MAX_DEPTH);
}

/* A Function variable, or a Private one that is IR_OWNED. */
struct local {
    ir_value variable;
    ir_value type;
    uint32_t born;    /* nothing stored before this position is ever read */
    uint32_t expires; /* nor is anything read after this one */
    uint32_t store_count;
    ir_value table;   /* the constant array that all its stores put there whole, if there is one */
    uint32_t traffic; /* the leaves of all its accesses */
    uint32_t dynamic_count,
        widest_dynamic; /* accesses with an unknown index, and the leaves they range over */
    struct frequency frequency;
    bool escapes;
    bool is_split; /* some store covers only a part, so each leaf gets a slot; otherwise the whole has one */
    bool has_dynamic_store;
    bool is_patched;     /* some part with a known index is given something other than a constant */
    bool is_initialized; /* a store of the whole dominates every other access */

    uint32_t last_load, last_load_loop;
    uint32_t first_access, first_arm_end, last_access; /* only while scanning */

    enum treatment treatment;
    ir_slot first_slot; /* in the walk, once the variable has been reached */
};

/* Where a pointer leads: to a range of leaves, and if the index is dynamic to somewhere within it. */
struct place {
    uint32_t local;
    ir_value type; /* of the range */
    ir_value pointee;
    uint32_t first_leaf;
    uint8_t depth;
    bool is_dynamic;
    uint32_t carried_by; /* the latest loop to list it */
};

/* A store in a loop, or any access with a dynamic index. */
struct access {
    uint32_t position;
    uint32_t place;
    uint32_t loop;
};

/* Loops are counted from 1, in the order of their openers. */
struct loop {
    uint32_t opener, end;
    uint32_t parent, depth;
    uint32_t end_loop; /* the first loop after it */
    uint32_t first_access, end_access;
    regions written; /* the scan leaves out the stores to locals, and promote_plan adds those that stay */
    uint32_t first_carried, end_carried; /* in `carried` */
};

static inline bool loop_contains(const struct loop *loop, uint32_t position) {
    return position > loop->opener && position < loop->end;
}

/* Set `module` before the first use. Each use overwrites the results of the one before. */
struct scan {
    struct ir_module *module;
    VECTOR(struct local) locals;
    VECTOR(struct place) places;
    VECTOR(struct access) accesses;
    VECTOR(struct loop) loops;
    u32_vector carried;         /* for each loop, the places whose slots it carries from round to round */
    u32_vector place_of;        /* by position */
    u32_vector place_of_global; /* by index */
    u32_vector arm_ends;
    bool owns_globals; /* some variable of the module is IR_OWNED */
};

void scan_body(struct scan *scan, const struct ir_body *body);

uint32_t scan_loop_at(const struct scan *scan, uint32_t opener);

/* Marks the Private variables that no called function touches as IR_OWNED. */
void scan_ownership(struct scan *scan, const u32_vector *functions);

/* The place of a pointer in the scanned stream, or 0 if it does not lead into a local. */
static inline uint32_t scan_place(const struct scan *scan, ir_value pointer) {
    const u32_vector *places = ir_is_global(pointer) ? &scan->place_of_global : &scan->place_of;
    return ir_global_index(pointer) < places->count ? places->items[ir_global_index(pointer)] : 0;
}

static inline struct local *scan_local(const struct scan *scan, uint32_t place) {
    return &scan->locals.items[scan->places.items[place].local];
}

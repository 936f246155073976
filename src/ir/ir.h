/*
 * The optimizer's form of a module; docs/ir.md is its reference.
 *
 * A function is a flat stream of SPIR-V instructions in which nested scope markers stand for labels,
 * merges and branches. There are no use lists: a pass copies one stream into the next.
 */
#pragma once

#include "base/vector.h"
#include "spv/effects.h"
#include "spv/layout.h"
#include "spv/module.h"

/* A position in the function's stream or, with IR_GLOBAL set, in the module's globals. 0 is no value. */
typedef uint32_t ir_value;

#define IR_GLOBAL UINT32_C(0x80000000)
#define IR_ALL_IDS UINT32_MAX

/* Operations beyond SPIR-V's own. A marker's `link` is the next marker of its scope. */
enum {
    IR_IF = SPV_OPERATION_LIMIT, /* condition, negated, selection control */
    IR_LOOP,                     /* loop control and its parameters */
    IR_SWITCH,                   /* selector, selection control */
    IR_BLOCK,
    IR_ELSE,
    IR_CONTINUING,
    IR_CASE, /* is default, literals */
    IR_END,
    IR_EXIT,   /* edge; `link` is the label that it goes to */
    IR_REPEAT, /* condition or 0, negated, edge; `link` is the loop's end, where it goes otherwise */

    IR_POINTER_DEFINITION, /* a global: where a forward-declared pointer type is completed */
};

enum {
    IR_CONDITION = 0,
    IR_NEGATED = 1,
    IR_IF_CONTROL = 2,
    IR_REPEAT_EDGE = 2,
    IR_LOOP_CONTROL = 0,
    IR_SWITCH_SELECTOR = 0,
    IR_SWITCH_CONTROL = 1,
    IR_CASE_IS_DEFAULT = 0,
    IR_CASE_LITERALS = 1,
    IR_EXIT_EDGE = 0,
};

/* A phi has one operand for each edge to its label. These edges have fixed numbers. */
enum {
    IR_EDGE_ENTRY = 0, /* into a loop, or from a switch into a case */
    IR_EDGE_BACK = 1,
};

/* The `flags` of a global. A composite type has those in IR_INHERITED that any of its parts has. */
enum ir_trait {
    IR_TYPE = 1 << 0,
    IR_CONSTANT = 1 << 1,     /* its value is known: no specialization constant, nothing undefined */
    IR_DECORATED = 1 << 2,    /* so it is never merged with a twin */
    IR_EXTERNAL = 1 << 3,     /* the application or the driver may look for it, used or not */
    IR_FORWARD = 1 << 4,      /* a pointer type that is declared before its pointee */
    IR_OWNED = 1 << 5,        /* a Private variable that only entry points touch: as good as a local */
    IR_HANDLE = 1 << 6,       /* an image, sampler or logical pointer, which a phi must not merge */
    IR_MEMORY_ONLY = 1 << 7,  /* values of the type may not exist, or may only be loaded and stored */
    IR_VOLATILE = 1 << 8,     /* every access counts */
    IR_BUFFER_BLOCK = 1 << 9, /* writable, although in the Uniform class */
    IR_HAS_ARRAY = 1 << 10,
    IR_EMPTIED = 1 << 11, /* an array that specialization has left without elements, so it must go unused */

    IR_UNCHANGING = 1 << 12, /* nothing writes it under any name: NonWritable and Restrict, or a table */

    IR_AFTER_FUNCTIONS = 1 << 15, /* a non-semantic instruction that refers to a function */

    IR_INHERITED = IR_HANDLE | IR_MEMORY_ONLY | IR_VOLATILE | IR_BUFFER_BLOCK | IR_HAS_ARRAY,
};

/* Among the `flags` of a phi whose loop is being built, so that its back edge cannot show this yet. */
enum {
    IR_TAKES_EQUAL_STEPS = 1 << 15
};

struct ir_inst {
    uint16_t op;
    uint16_t count;
    ir_value type;
    uint32_t *operands; /* never moves once the instruction is in a stream */
    uint32_t ids;       /* bit n is set if operand n is a value; bit 31 speaks for all later ones too */
    uint16_t attrs;     /* its decorations, as an index into the module's `attrs`; 0 is none */
    uint16_t flags;     /* enum spv_effect in a function, enum ir_trait for a global */
    union {
        uint32_t origin; /* its id in the input, or 0 */
        uint32_t scope;  /* markers and exits: where the scope opens */
    };
    union {
        uint32_t line;        /* among the module's `locations`, counted from 1 */
        uint32_t link;        /* markers and exits */
        struct {              /* types; both saturate */
            uint16_t leaves;  /* how many scalars, vectors and handles it is made of */
            uint16_t nesting; /* how many composites deep it is */
        };
        uint32_t function; /* OpFunction: an index into the module's `functions` */
    };
};

typedef VECTOR(struct ir_inst) ir_stream;

/*
 * Field by field, since the instruction has usually just been made so: a processor stalls on a wide load of
 * narrow stores, and a compiler can leave such an instruction in registers.
 */
static ALWAYS_INLINE void ir_push(struct job *job, ir_stream *stream, const struct ir_inst *inst) {
    VECTOR_RESERVE(job, *stream, (size_t)stream->count + 1);
    struct ir_inst *last = &stream->items[stream->count++];
    last->op = inst->op;
    last->count = inst->count;
    last->type = inst->type;
    last->operands = inst->operands;
    last->ids = inst->ids;
    last->attrs = inst->attrs;
    last->flags = inst->flags;
    last->origin = inst->origin;
    last->line = inst->line;
}

struct ir_range {
    uint32_t start, end;
};

/* What a body may hold, so that passes can skip it. A set bit promises nothing. */
enum ir_content {
    IR_HAS_VARIABLES = 1 << 0,
    IR_HAS_CALLS = 1 << 1,
    IR_HAS_LOOPS = 1 << 2,
    IR_HAS_BLOCKS = 1 << 3,
    IR_HAS_PHIS = 1 << 4, /* removed ones too */
};

static inline uint32_t ir_content_of(uint32_t op) {
    switch (op) {
    case SpvOpVariable:
        return IR_HAS_VARIABLES;
    case SpvOpFunctionCall:
        return IR_HAS_CALLS;
    case IR_LOOP:
        return IR_HAS_LOOPS;
    case IR_BLOCK:
        return IR_HAS_BLOCKS;
    case SpvOpPhi:
        return IR_HAS_PHIS;
    default:
        return 0;
    }
}

/* Where in the source an instruction comes from. Any part may be 0. */
struct ir_location {
    uint32_t op_line, debug_line; /* word offsets in the input */
    ir_value scope, call;         /* the operands of DebugScope */
};

/* From `position` on, a variable of the source has this value, or lives at this address. */
struct ir_binding {
    uint32_t position, line;
    ir_value variable;
    ir_value value, type; /* the value is 0 if it is undefined */
    bool is_address;
    uint16_t path_length;
    const ir_value *path; /* a DebugExpression, and the indices of a part */
};

/* Position 0 holds an OpNop, and the parameters follow it. */
struct ir_body {
    ir_stream insts;
    VECTOR(struct ir_binding) bindings; /* in the order of their positions; see debug.h */
    uint32_t contents;                  /* enum ir_content */
    uint32_t depth;                     /* of its deepest scope */
};

struct ir_function {
    ir_value value; /* its OpFunction among the globals */
    uint32_t parameter_count;
    ir_value source_function; /* its DebugFunction, or 0 */
    uint32_t source_line;
    bool is_rebuilt; /* so its operands belong to this job alone */
    bool is_called;  /* as of the latest search for the functions in use */
    struct ir_body body;
};

/* One decoration of an input id, with decoration groups expanded. */
struct ir_decoration {
    const uint32_t *words; /* the decoration and its parameters */
    uint32_t target;
    uint32_t member; /* for the OpMember opcodes */
    uint32_t next;   /* of the same target, counted from 1 */
    uint16_t opcode, word_count;
};

enum ir_attr {
    IR_ATTR_RELAXED = 1 << 0,
    IR_ATTR_STRICT = 1 << 1, /* a promise or a demand about this very operation, such as NoContraction */
    IR_ATTR_NON_UNIFORM = 1 << 2,
    IR_ATTR_VOLATILE = 1 << 3,
    IR_ATTR_OTHER = 1 << 4,
};

/* An interned set of decorations: a smaller set and one more. */
struct ir_attrs {
    uint32_t decoration;
    uint16_t rest;
    uint16_t flags; /* enum ir_attr, for the whole set */
};

struct ir_entry_point {
    uint32_t offset; /* of its OpEntryPoint in the input */
    ir_value function;
};

struct ir_module {
    struct job *job;
    struct spv_module input;
    ir_value *value_of_id; /* for the input's global ids */
    uint8_t
        *rank_of_id; /* for its variables: how many come before, modulo 256. Debug information shifts ids */

    ir_stream globals;
    uint32_t *interned; /* an open-addressed set of globals */
    uint32_t interned_mask, interned_count;
    u32_vector uints; /* the small constants that passes have asked for, by value */
    ir_value glsl;    /* the GLSL.std.450 import */
    u32_vector imports, strings;
    u32_vector variables; /* those without an `origin` were made by passes */

    u32_vector nonsemantic; /* the input's extended instructions outside functions */
    ir_value debug_set;     /* the import of source-level debug information, if there is any */
    ir_value debug_none;    /* then a DebugInfoNone */
    VECTOR(struct ir_location) locations;

    VECTOR(struct ir_function) functions;
    VECTOR(struct ir_entry_point) entry_points;
    VECTOR(struct ir_decoration) decorations;
    VECTOR(struct ir_attrs) attrs;

    /* Instructions that pass through with only their ids changed, as word offsets in the input. */
    u32_vector requirements; /* capabilities and extensions */
    u32_vector modes;
    u32_vector sources;
    u32_vector names; /* and OpModuleProcessed */
    uint32_t memory_model;

    uint32_t max_vertices, max_primitives; /* the least that any entry point may put out */
    bool has_volatile;                     /* something is decorated Volatile or Coherent */
    bool has_float_controls;               /* an execution mode governs denormals */
    bool rounds_to_zero;
    bool has_hlsl_discards; /* see ir_is_hlsl_discard; drivers tell such a module by its OpSource */
    bool names_by_location; /* an instruction finds its ray payload or callable data by number */
    bool lost_entry_points; /* so variables that the others do not use can go */
};

static inline bool ir_is_global(ir_value value) {
    return value & IR_GLOBAL;
}

static inline uint32_t ir_global_index(ir_value value) {
    return value & ~IR_GLOBAL;
}

/* The pointer lasts until the next global is made. The value 0 gives an OpNop. */
static inline struct ir_inst *ir_global(const struct ir_module *module, ir_value value) {
    return &module->globals.items[ir_global_index(value)];
}

/* The pointer lasts until the next instruction or global is made. */
static inline struct ir_inst *ir_def(const struct ir_module *module, const struct ir_body *body,
                                     ir_value value) {
    return (ir_is_global(value) ? module->globals.items : body->insts.items) + ir_global_index(value);
}

static inline bool ir_operand_is_value(const struct ir_inst *inst, uint32_t index) {
    return inst->ids >> (index < 31 ? index : 31) & 1;
}

/* The mask of the operands after the first. */
static inline uint32_t ir_shift_ids(uint32_t ids) {
    return (uint32_t)((int32_t)ids >> 1);
}

/* Runs a statement for the index of each operand that is a value. */
#define IR_FOR_VALUES(index, inst)                                                                           \
    for (uint32_t index = 0, ids_ = (inst)->ids, count_ = (inst)->count; (index) < count_;                   \
         (index)++, ids_ = ir_shift_ids(ids_))                                                               \
        if (ids_ & 1)

static inline uint32_t ir_attr_flags(const struct ir_module *module, uint32_t attrs) {
    return module->attrs.items[attrs].flags;
}

static inline bool ir_is_control(uint32_t op) {
    return op >= IR_IF;
}

static inline bool ir_opens_scope(uint32_t op) {
    return op >= IR_IF && op <= IR_BLOCK;
}

/* A marker that starts a later part of its scope, or ends it. */
static inline bool ir_is_label(uint32_t op) {
    return op >= IR_ELSE && op <= IR_END;
}

static inline bool ir_is_spec_scalar(uint32_t op) {
    return op == SpvOpSpecConstant || op == SpvOpSpecConstantTrue || op == SpvOpSpecConstantFalse;
}

/* An OpKill after which the fragment may go on as a helper. It does not end its arm. */
static inline bool ir_is_hlsl_discard(const struct ir_inst *inst) {
    return inst->op == SpvOpKill && !(inst->flags & SPV_TERMINATES);
}

static inline bool ir_is_chain(uint32_t op) {
    return op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain;
}

/* Where the indices into a composite start, for any kind of access chain; otherwise 0. */
static inline uint32_t ir_first_index(uint32_t op) {
    switch (op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return SPV_CHAIN_INDICES;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return SPV_PTR_CHAIN_INDICES;
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
        return SPV_UNTYPED_CHAIN_INDICES;
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpUntypedInBoundsPtrAccessChainKHR:
        return SPV_UNTYPED_PTR_CHAIN_INDICES;
    default:
        return 0;
    }
}

/* The memory operands of a load or a store. */
static inline uint32_t ir_access_mask(const struct ir_inst *access) {
    uint32_t index = access->op == SpvOpLoad ? SPV_LOAD_ACCESS : SPV_STORE_ACCESS;
    return access->count > index ? access->operands[index] : SpvMemoryAccessNoneMask;
}

/* The end of the scope that a marker belongs to. */
static inline uint32_t ir_scope_end(const struct ir_inst *insts, uint32_t marker) {
    while (insts[marker].op != IR_END)
        marker = insts[marker].link;
    return marker;
}

/* The first instruction after a label's phis, or `label + 1` if it has none. Removed phis lie among them. */
static inline uint32_t ir_phis_end(const struct ir_body *body, uint32_t label) {
    const struct ir_inst *insts = body->insts.items;
    uint32_t end = label + 1;
    while (end < body->insts.count && insts[end].op == SpvOpPhi)
        end++;
    return end;
}

static inline uint32_t ir_label_of(const struct ir_inst *insts, uint32_t phi) {
    while (insts[phi].op == SpvOpPhi)
        phi--;
    return phi;
}

/* The first position from `position` on that holds no OpNop. Every arm has one. */
static inline uint32_t ir_skip_nops(const struct ir_inst *insts, uint32_t position) {
    while (insts[position].op == SpvOpNop)
        position++;
    return position;
}

/* The first marker, exit or repeat after `position`, or 0. */
static inline uint32_t ir_next_control(const struct ir_body *body, uint32_t position) {
    const struct ir_inst *insts = body->insts.items;
    for (const struct ir_inst *inst = insts + position + 1, *end = insts + body->insts.count; inst < end;
         inst++)
        if (ir_is_control(inst->op))
            return (uint32_t)(inst - insts);
    return 0;
}

/* A phi stays a phi when it is removed, so that a label's phis are always one run. */
static inline void ir_remove(struct ir_inst *inst) {
    *inst = (struct ir_inst){.op = inst->op == SpvOpPhi ? SpvOpPhi : SpvOpNop, .flags = SPV_REMOVABLE};
}

static inline bool ir_is_removed(const struct ir_inst *inst) {
    return inst->op == SpvOpNop || (inst->op == SpvOpPhi && !inst->count);
}

/* Whether a phi of a loop's header has the same value in every round. */
static inline bool ir_is_invariant_phi(const struct ir_inst *insts, uint32_t phi) {
    ir_value back = insts[phi].operands[IR_EDGE_BACK];
    return back == phi || back == insts[phi].operands[IR_EDGE_ENTRY];
}

static inline struct ir_function *ir_function_of(const struct ir_module *module, ir_value value) {
    return &module->functions.items[ir_global(module, value)->function];
}

/* A copy that `job` may change, of a module that other threads may be reading. */
void ir_clone(struct job *job, const struct ir_module *module, struct ir_module *clone);

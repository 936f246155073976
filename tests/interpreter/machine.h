/* The interpreter's state. Every value is a flat row of cells, one for each scalar. */
#pragma once

#include "interpreter/interpreter.h"

#include "base/vector.h"
#include "spv/module.h"

enum {
    NONE = INT32_MAX, /* no member, no decoration */
    SUBGROUP_SIZE = 8,
    QUAD_SIZE = 4,
    MAX_COMPONENTS = 4,
    PAGE_BYTES = 64,
    PUSH_READ_BUCKETS = 1024,
    READ_WORD_BUCKETS = 2048,
    PAGE_BUCKETS = 1024,
    PLACE_NAME_SIZE = 80,
    DESCRIPTOR_SHIFT = 32, /* each descriptor has its own 4 GiB of addresses */
};

enum cell_state {
    CELL_UNDEFINED,
    CELL_DEFINED,
    CELL_SOME_NAN, /* a NaN made by arithmetic, whose sign and payload are the device's choice */
};

struct cell {
    union {
        uint64_t bits;       /* zero-extended; also an address in byte memory, or a handle */
        struct cell *target; /* a pointer to memory that has no explicit layout */
    };
    uint32_t matrix_stride; /* these two are for a pointer into a matrix in byte memory */
    bool row_major;
    uint8_t state;
};

struct member {
    const struct id *type;
    uint32_t first_cell, byte_offset, matrix_stride;
    bool row_major;
};

struct decoration {
    const struct decoration *next;
    uint32_t member, kind, value;
};

/* What is known of an id. */
struct id {
    uint32_t opcode;
    uint32_t cells;    /* in the type, or in the value */
    uint32_t position; /* a value's first register; the instruction of a label or a function */
    const struct decoration *decorations;
    const struct id *type;
    struct cell *constant; /* the value, if all invocations share it */
    bool is_non_semantic;  /* of an instruction set */

    /* Types. */
    const struct id *element; /* also what a pointer points to */
    const struct id *scalar;  /* of a scalar, vector or matrix */
    const struct member *members;
    uint32_t length, width, storage_class, array_stride;
    bool is_signed;
};

/* A construct or a call that an invocation is inside, and where it meets the others again. */
struct frame {
    uint32_t label; /* the merge block or continue target; for a call, the caller's block */
    uint32_t call;  /* the OpFunctionCall, or NONE */
    uint64_t tangle;
    bool is_loop_merge;
};

enum invocation_state {
    RUNNING,
    AT_JOIN,
    AT_SUBGROUP_OPERATION,
    AT_BARRIER,
    ENDED,
};

struct invocation {
    uint32_t index, next, block;
    enum invocation_state state;
    uint64_t tangle; /* a hash of the branches taken: equal in invocations that run together */
    struct cell *registers;
    VECTOR(struct frame) frames;
    bool discarded;
    uint32_t vertices;
    uint32_t image_barriers; /* how many it has passed */
};

/* The states of a byte of memory. A byte of CELL_SOME_NAN has the size of its float added. */
enum {
    BYTE_UNWRITTEN,
    BYTE_UNDEFINED,
    BYTE_DEFINED,
    BYTE_OF_NAN,
};

struct page {
    uint64_t address;
    struct page *next;
    uint8_t bytes[PAGE_BYTES], initial[PAGE_BYTES], states[PAGE_BYTES];
};

enum place_kind {
    PLACE_LOCATION,
    PLACE_BUILT_IN,
    PLACE_EVENT, /* numbered by its opcode */
};

struct place {
    uint32_t invocation, vertex, kind, number, component;
};

struct output {
    struct place place;
    const struct id *type;
    struct cell value;
};

/* What a load from push constants read, in the first of the invocations that ran it together. */
struct push_read {
    uint64_t instance, address;
    struct push_read *next;
};

/* How many bytes of a uniform buffer were needed: by any invocation, and by those that were not discarded. */
struct reach {
    uint64_t descriptor;
    uint32_t end, live_end;
};

struct run {
    struct job job;
    struct run_inputs inputs;
    const void *code;
    size_t size;
    enum run_status status;
    uint64_t steps, volatile_accesses;

    struct id *ids;
    VECTOR(struct spv_inst) instructions; /* those inside functions */
    VECTOR(struct spv_inst) variables;    /* the global ones that are set up as an invocation starts */
    struct spv_inst entry_point;
    uint32_t model, glsl_set, register_count, workgroup_size[3];
    bool reconverges;  /* some instruction depends on which invocations run it together */
    bool kill_demotes; /* a fragment goes on after OpKill, as a helper */
    bool has_workgroup_blocks, has_workgroup_cells;

    struct invocation *invocations, *self;
    uint32_t invocation_count;
    VECTOR(struct cell) scratch;
    struct page *pages[PAGE_BUCKETS];
    VECTOR(uint64_t) written; /* the addresses of the pages */
    VECTOR(struct output) outputs;
    VECTOR(uint64_t) uniform_buffers;     /* their addresses */
    bool is_word_read[READ_WORD_BUCKETS]; /* by a hash of its address */
    VECTOR(struct reach) reaches;
    VECTOR(const struct id *) single_blocks; /* the variables whose words are not yet listed */
    VECTOR(struct uniform_word) uniform_words;
    struct push_read *push_reads[PUSH_READ_BUCKETS];
    uint32_t divergent_push_read; /* the word offset of a load whose index was not uniform, or 0 */
};

_Noreturn void stop(struct run *run, enum run_status status, const char *format, ...) PRINTF_LIKE(3);
_Noreturn void unsupported(struct run *run, const struct spv_inst *inst);

static inline struct cell *value_of(const struct run *run, uint32_t id) {
    const struct id *info = &run->ids[id];
    return info->constant ? info->constant : run->self->registers + info->position;
}

static inline struct cell *operand(const struct run *run, const struct spv_inst *inst, uint32_t index) {
    return value_of(run, inst->operands[index]);
}

static inline const struct id *operand_type(const struct run *run, const struct spv_inst *inst,
                                            uint32_t index) {
    return run->ids[inst->operands[index]].type;
}

/* A scalar stands for every component. */
static inline struct cell component(const struct run *run, uint32_t id, uint32_t index) {
    return value_of(run, id)[run->ids[id].cells > 1 ? index : 0];
}

static inline struct cell choose(struct cell condition, struct cell if_true, struct cell if_false) {
    if (condition.state != CELL_DEFINED)
        return (struct cell){0};
    return condition.bits ? if_true : if_false;
}

static inline void copy_cells(struct cell *to, const struct cell *from, uint32_t count) {
    if (count == 1)
        *to = *from;
    else
        memmove(to, from, count * sizeof *to);
}

static inline void undefine_cells(struct cell *cells, uint32_t count) {
    memset(cells, 0, count * sizeof *cells);
}

static inline uint64_t low_bits(uint64_t bits, uint32_t width) {
    return width < 64 ? bits & ((UINT64_C(1) << width) - 1) : bits;
}

static inline int64_t sign_extend(uint64_t bits, uint32_t width) {
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

static inline struct cell defined(uint64_t bits) {
    return (struct cell){.bits = bits, .state = CELL_DEFINED};
}

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ (hash >> 29) ^ value) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    hash = (hash ^ (hash >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ (hash >> 32);
}

static inline bool is_derivative(uint32_t opcode) {
    return opcode >= SpvOpDPdx && opcode <= SpvOpFwidthCoarse;
}

static inline bool needs_neighbours(uint32_t opcode) {
    return is_derivative(opcode) ||
           (opcode >= SpvOpGroupNonUniformElect && opcode <= SpvOpGroupNonUniformQuadSwap);
}

/* load.c */
void load_module(struct run *run);
uint32_t decoration_of(const struct id *id, uint32_t member, uint32_t kind, uint32_t otherwise);

/* execute.c */
void execute_entry_point(struct run *run);

/* scalar.c */
double float_value(uint64_t bits, uint32_t width);
struct cell float_cell(double value, uint32_t width);
struct cell seeded_cell(uint64_t hash, const struct id *scalar);
bool is_componentwise(uint32_t opcode);
struct cell compute_scalar(uint32_t opcode, const struct id *type, const struct id *input_type,
                           const struct cell inputs[MAX_COMPONENTS]);
struct cell compute_pair(uint32_t opcode, const struct id *type, struct cell left, struct cell right);
struct cell first_if(uint32_t comparison, const struct id *type, struct cell first, struct cell second);

/* composite.c: any instruction that is a function of its operands alone. */
void compute(struct run *run, const struct spv_inst *inst, struct cell *result);
void repack(struct cell *to, uint32_t count, uint32_t width, const struct cell *from, uint32_t from_width);

/* extended.c */
void compute_extended(struct run *run, const struct spv_inst *inst, struct cell *result);

/* memory.c */
bool is_byte_memory(const struct run *run, uint32_t storage_class);
void forget_matrix_layout(const struct id *type, struct cell *value);
uint64_t resource_address(const struct run *run, const struct id *variable);
uint64_t descriptor_address(uint64_t set, uint64_t binding);
uint64_t push_constant_address(void);
uint64_t given_buffer_address(void);
struct cell byte_pointer_to_part(struct cell pointer, const struct id *type, uint64_t index);
void print_address(uint64_t address, char *text, size_t capacity);
struct page *find_page(const struct run *run, uint64_t address);
struct cell read_scalar(struct run *run, uint64_t address, const struct id *scalar);
void write_scalar(struct run *run, uint64_t address, const struct id *scalar, struct cell value);
void load(struct run *run, uint32_t pointer, struct cell *value);
void store(struct run *run, uint32_t pointer, struct cell *value);
bool execute_memory(struct run *run, const struct spv_inst *inst, struct cell *result);

/* uniforms.c */
uint64_t with_given_words(const struct run *run, uint64_t address, const struct id *scalar, uint64_t bits);
void note_uniform_read(struct run *run, uint64_t address, const struct id *scalar);
bool reads_no_further(const struct run *changed, const struct run *original, char *text, size_t capacity);
void note_resource(struct run *run, const struct id *variable);

/* image.c */
void stand_in(struct run *run, const struct spv_inst *inst, struct cell *result);
bool execute_image(struct run *run, const struct spv_inst *inst, struct cell *result);

/* subgroup.c: gives the result to the `count` invocations that reached `inst` together. */
void execute_subgroup(struct run *run, const struct spv_inst *inst, struct invocation **group,
                      uint32_t count);

/* interface.c */
void print_place(struct place place, char *text, size_t capacity);
void seed_input(struct run *run, const struct id *variable, struct cell *cells);
void record_outputs(struct run *run);
void record_event(struct run *run, uint32_t opcode);

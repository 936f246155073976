/*
 * Walks backward from the seeds. A demand says that one part of a value, or of a variable's contents,
 * matters; following it raises demands on whatever that part is made from, until no new ones appear.
 *
 *     pair.kept = a * b;  pair.loose = c * d;  copy = pair;  seed = copy.kept;
 *
 * The demand on copy.kept passes through the whole-struct store to pair.kept, and finds a * b alone.
 *
 * The order of stores and loads is ignored, as glslang ignores it. Calls are told apart: a demand carries the
 * chain of calls that it went down through, and a parameter leads back to that call's argument only. Like
 * glslang, the walk follows the condition of a `?:`, but not indices or the conditions of statements.
 */
#include "workaround/precise/reach.h"

/* In this context the caller is unknown, so a parameter leads to every call. */
enum {
    ANY_CALLER = 0
};

/* Past this many demands for each word of the module, calls are no longer told apart. */
enum {
    DEMANDS_PER_WORD = 4
};

struct context {
    uint32_t caller; /* another context */
    const struct edit_node *call;
};

/* Its words, up to the end of its steps, are its key. */
struct demand {
    uint32_t context, id;
    uint32_t is_memory;
    struct path path;
};

/*
 * A use that a backward walk cannot find from the definition. For a function it is a call or a return. For
 * the root of some memory it is an instruction that can write there, through its operand at `position`.
 */
struct link {
    const struct link *next;
    const struct edit_node *node;
    uint32_t position;
    struct path path; /* from the root to where that operand points */
};

struct origin {
    const struct link *links;
    uint32_t function, argument_position; /* of a parameter */
    uint32_t condition;                   /* of the two-way branch that merges at a label */
};

struct reach {
    struct workaround *workaround;
    struct edit *edit;
    struct origin *origins; /* for each id */
    VECTOR(struct context) contexts;
    VECTOR(struct demand) pending;
    struct word_map seen, context_numbers;
    u32_vector positions;
    bool has_names;
};

static const struct path whole = {0};

/* ---- Paths ---- */

static struct path join(struct path outer, struct path inner) {
    for (uint32_t i = 0; i < inner.length; i++)
        outer = path_append(outer, inner.steps[i]);
    return outer;
}

static struct path literal_path(const struct edit_node *node, uint32_t first) {
    struct path path = whole;
    for (uint32_t i = first; i < node->operand_count; i++)
        path = path_append(path, node->operands[i]);
    return path;
}

/* Whether the parts can overlap. If so, `rest` gets what `wanted` selects within `written`. */
static bool overlaps(const struct path *written, const struct path *wanted, struct path *rest) {
    *rest = whole;
    for (uint32_t i = 0; i < wanted->length; i++) {
        uint32_t step = wanted->steps[i];
        if (i >= written->length)
            *rest = path_append(*rest, step);
        else if (step != written->steps[i] && step != PATH_ANY && written->steps[i] != PATH_ANY)
            return false;
    }
    return true;
}

static bool covers(const struct path *written, const struct path *wanted) {
    return written->length < PATH_MAX_STEPS && written->length <= wanted->length &&
           memcmp(written->steps, wanted->steps, written->length * sizeof *written->steps) == 0;
}

/* ---- Memory ---- */

static bool forwards_pointer(const struct edit_node *node) {
    return edit_is_access_chain(node) || node->opcode == SpvOpCopyObject ||
           node->opcode == SpvOpPtrAccessChain;
}

/*
 * The root that a pointer comes from, with `path` extended to start there. A pointer that was loaded or
 * computed has its type as the root, so that all such pointers to one type may alias.
 */
static uint32_t find_root(const struct edit *edit, uint32_t pointer, struct path *path) {
    const struct edit_node *node = edit_definition(edit, pointer);
    for (bool any_element = false; forwards_pointer(node); node = edit_operand(edit, node, SPV_POINTER)) {
        job_spend(edit->job, node->operand_count);
        bool moves = node->opcode == SpvOpPtrAccessChain;
        struct path steps = whole;
        for (uint32_t i = SPV_CHAIN_INDICES + moves; i < node->operand_count; i++) {
            uint64_t index;
            bool is_fixed = edit_integer_constant(edit, node->operands[i], &index) &&
                            !(any_element && i + 1 == node->operand_count);
            steps = path_append(steps, is_fixed ? (uint32_t)index : PATH_ANY);
        }
        any_element = moves || (any_element && steps.length == 0);
        *path = join(steps, *path);
    }
    bool is_own_root = node->opcode == SpvOpVariable || node->opcode == SpvOpFunctionParameter ||
                       node->opcode == SpvOpSelect || node->opcode == SpvOpPhi;
    return is_own_root ? node->result : node->type;
}

static void add_link(struct reach *reach, uint32_t id, struct link link) {
    struct origin *origin = &reach->origins[edit_definition(reach->edit, id)->result];
    link.next = origin->links;
    origin->links = job_copy(reach->edit->job, &link, 1, sizeof link);
}

static bool may_write(const struct edit *edit, const struct edit_node *node, uint32_t position) {
    switch (node->opcode) {
    case SpvOpLoad:
    case SpvOpAtomicLoad:
    case SpvOpArrayLength:
        return false;
    case SpvOpStore:
        return position == SPV_POINTER;
    case SpvOpCopyMemory:
        return position == SPV_COPY_TARGET;
    case SpvOpExtInst:
        return edit_glsl_instruction(edit, node) == GLSLstd450Modf ||
               edit_glsl_instruction(edit, node) == GLSLstd450Frexp;
    default:
        return !forwards_pointer(node);
    }
}

static void link_writes(struct reach *reach, const struct edit_node *node) {
    edit_id_positions(reach->edit, node, &reach->positions);
    for (uint32_t i = 0; i < reach->positions.count; i++) {
        struct link link = {.node = node, .position = reach->positions.items[i]};
        uint32_t operand = node->operands[link.position];
        if (edit_pointee(reach->edit, operand) && may_write(reach->edit, node, link.position)) {
            uint32_t root = find_root(reach->edit, operand, &link.path);
            add_link(reach, root, link);
        }
    }
}

static void find_links(struct reach *reach) {
    uint32_t function = 0;
    uint32_t position = 0;
    for (const struct edit_node *node = edit_first(reach->edit, EDIT_CODE); node; node = node->next) {
        if (node->opcode == SpvOpFunction) {
            function = node->result;
            position = SPV_CALL_ARGUMENTS;
            reach->has_names |= *edit_name(reach->edit, function, EDIT_NONE) != '\0';
        } else if (node->opcode == SpvOpFunctionParameter) {
            reach->origins[node->result].function = function;
            reach->origins[node->result].argument_position = position++;
        } else if (node->opcode == SpvOpBranchConditional && node->previous->opcode == SpvOpSelectionMerge) {
            uint32_t merge = edit_operand(reach->edit, node->previous, SPV_MERGE_BLOCK)->result;
            reach->origins[merge].condition = node->operands[SPV_BRANCH_CONDITION];
        } else if (node->opcode == SpvOpReturnValue) {
            add_link(reach, function, (struct link){.node = node});
        } else {
            if (node->opcode == SpvOpFunctionCall)
                add_link(reach, node->operands[SPV_CALL_FUNCTION], (struct link){.node = node});
            link_writes(reach, node);
        }
    }
}

/* ---- Demands ---- */

static void raise_demand(struct reach *reach, struct demand demand) {
    struct job *job = reach->edit->job;
    if (edit_definition(reach->edit, demand.id)->section != EDIT_CODE) {
        if (!demand.is_memory)
            return;
        demand.context = ANY_CALLER;
    }
    uint32_t key[sizeof demand / sizeof(uint32_t)];
    memcpy(key, &demand, sizeof key);
    uint32_t *seen =
        word_map_value(job, &reach->seen, key, COUNT_OF(key) - PATH_MAX_STEPS + demand.path.length);
    if (!*seen) {
        job_spend(job, COUNT_OF(key));
        VECTOR_PUSH(job, reach->pending, demand);
    }
    *seen = true;
}

static void want_value(struct reach *reach, uint32_t context, uint32_t value, struct path path) {
    raise_demand(reach, (struct demand){context, value, false, path});
}

static void want_memory(struct reach *reach, uint32_t context, uint32_t pointer, struct path path) {
    uint32_t root = find_root(reach->edit, pointer, &path);
    if (root)
        raise_demand(reach, (struct demand){context, root, true, path});
}

/* Wants the operand at `position`, or if the demand is for memory, what it points to. */
static void pass_on(struct reach *reach, const struct demand *demand, uint32_t context,
                    const struct edit_node *node, uint32_t position) {
    uint32_t operand = edit_word(reach->edit, node, position);
    (demand->is_memory ? want_memory : want_value)(reach, context, operand, demand->path);
}

static uint32_t enter_call(struct reach *reach, uint32_t caller, const struct edit_node *call) {
    uint32_t *number =
        word_map_value(reach->edit->job, &reach->context_numbers, (uint32_t[]){caller, call->result}, 2);
    if (!*number && reach->seen.count / DEMANDS_PER_WORD < reach->edit->original.word_count) {
        *number = reach->contexts.count;
        VECTOR_PUSH(reach->edit->job, reach->contexts, (struct context){caller, call});
    }
    return *number;
}

static void follow_parameter(struct reach *reach, const struct demand *demand) {
    const struct origin *origin = &reach->origins[demand->id];
    if (demand->context != ANY_CALLER) {
        struct context context = reach->contexts.items[demand->context];
        pass_on(reach, demand, context.caller, context.call, origin->argument_position);
        return;
    }
    for (const struct link *link = reach->origins[origin->function].links; link; link = link->next) {
        job_spend(reach->edit->job, 1);
        if (link->node->opcode == SpvOpFunctionCall)
            pass_on(reach, demand, ANY_CALLER, link->node, origin->argument_position);
    }
}

static void follow_call(struct reach *reach, const struct demand *demand, const struct edit_node *call) {
    uint32_t context = enter_call(reach, demand->context, call);
    for (const struct link *link = reach->origins[call->operands[SPV_CALL_FUNCTION]].links; link;
         link = link->next) {
        job_spend(reach->edit->job, 1);
        if (link->node->opcode == SpvOpReturnValue)
            pass_on(reach, demand, context, link->node, SPV_OPERAND);
    }
}

/* Follows a phi or a select, of values or of pointers. */
static void follow_choice(struct reach *reach, const struct demand *demand, const struct edit_node *node) {
    bool is_phi = node->opcode == SpvOpPhi;
    for (uint32_t i = is_phi ? SPV_PHI_VALUE : SPV_SELECT_TRUE; i < node->operand_count;
         i += is_phi ? SPV_PHI_PAIR_WORDS : 1)
        pass_on(reach, demand, demand->context, node, i);
    if (is_phi)
        return;
    uint32_t condition = node->operands[SPV_SELECT_CONDITION];
    bool per_component = edit_type_of(reach->edit, condition)->opcode == SpvOpTypeVector;
    want_value(reach, demand->context, condition, per_component ? demand->path : whole);
}

/* ---- What values are made from ---- */

static bool works_by_component(const struct edit *edit, const struct edit_node *node) {
    uint32_t glsl = edit_glsl_instruction(edit, node);
    return (node->opcode >= SpvOpConvertFToU && node->opcode <= SpvOpMatrixTimesScalar) ||
           (node->opcode >= SpvOpIsNan && node->opcode <= SpvOpFwidthCoarse) ||
           node->opcode == SpvOpCopyObject || (glsl >= GLSLstd450Round && glsl <= GLSLstd450InverseSqrt) ||
           (glsl >= GLSLstd450FMin && glsl <= GLSLstd450Fma) ||
           (glsl >= GLSLstd450NMin && glsl <= GLSLstd450NClamp);
}

/* The components of a value, or 0 if their number is an id. */
static uint32_t known_components(const struct edit *edit, uint32_t value) {
    const struct edit_node *type = edit_type_of(edit, value);
    return type->opcode == SpvOpTypeVectorIdEXT ? 0 : edit_component_count(edit, type);
}

/* Wants all operands: `path` of those that have the result's shape, and the whole of the others. */
static void want_operands(struct reach *reach, uint32_t context, const struct edit_node *node,
                          struct path path) {
    struct edit *edit = reach->edit;
    uint32_t components = path.length ? known_components(edit, node->result) : 0;
    edit_id_positions(edit, node, &reach->positions);
    for (uint32_t i = 0; i < reach->positions.count; i++) {
        const struct edit_node *operand = edit_operand(edit, node, reach->positions.items[i]);
        if (!operand->type || operand->opcode == SpvOpFunction)
            continue;
        bool same_shape = operand->type == node->type ||
                          (components > 1 && known_components(edit, operand->result) == components);
        if (edit_pointee(edit, operand->result))
            want_memory(reach, context, operand->result, whole);
        else
            want_value(reach, context, operand->result, same_shape ? path : whole);
    }
}

/* A vector is built from scalars and smaller vectors; anything else has one operand for each element. */
static void follow_construct(struct reach *reach, const struct demand *demand, const struct edit_node *node) {
    struct edit *edit = reach->edit;
    uint32_t kind = edit_type_of(edit, node->result)->opcode;
    bool is_vector = kind == SpvOpTypeVector || kind == SpvOpTypeVectorIdEXT;
    job_spend(edit->job, node->operand_count);
    for (uint32_t i = 0, place = 0; i < node->operand_count; i++) {
        uint32_t count = is_vector ? known_components(edit, node->operands[i]) : 1;
        if (!count) {
            want_operands(reach, demand->context, node, whole);
            return;
        }
        for (uint32_t component = 0; component < count; component++, place++) {
            struct path rest;
            if (overlaps(&(struct path){1, {place}}, &demand->path, &rest))
                want_value(reach, demand->context, node->operands[i],
                           count > 1 ? path_append(whole, component) : rest);
        }
    }
}

static void follow_shuffle(struct reach *reach, const struct demand *demand, const struct edit_node *node) {
    uint32_t first = node->operands[SPV_SHUFFLE_FIRST];
    uint32_t first_count = known_components(reach->edit, first);
    if (!first_count) {
        want_operands(reach, demand->context, node, whole);
        return;
    }
    job_spend(reach->edit->job, node->operand_count);
    for (uint32_t i = SPV_SHUFFLE_COMPONENTS; i < node->operand_count; i++) {
        struct path rest;
        uint32_t source = node->operands[i];
        if (source == SPV_NO_COMPONENT ||
            !overlaps(&(struct path){1, {i - SPV_SHUFFLE_COMPONENTS}}, &demand->path, &rest))
            continue;
        if (source < first_count)
            want_value(reach, demand->context, first, path_append(whole, source));
        else
            want_value(reach, demand->context, node->operands[SPV_SHUFFLE_SECOND],
                       path_append(whole, source - first_count));
    }
}

static void follow_insert(struct reach *reach, const struct demand *demand, const struct edit_node *node) {
    struct path written = literal_path(node, SPV_INSERT_INDICES);
    struct path rest;
    if (overlaps(&written, &demand->path, &rest))
        want_value(reach, demand->context, node->operands[SPV_INSERT_OBJECT], rest);
    if (!covers(&written, &demand->path))
        want_value(reach, demand->context, node->operands[SPV_INSERT_COMPOSITE], demand->path);
}

/* A `?:` that branches leaves its result in a variable with no name, and reads it where the arms merge. */
static void follow_load(struct reach *reach, const struct demand *demand, const struct edit_node *load) {
    const struct edit_node *source = edit_operand(reach->edit, load, SPV_POINTER);
    want_memory(reach, demand->context, source->result, demand->path);
    if (!reach->has_names || source->opcode != SpvOpVariable || source->section != EDIT_CODE ||
        *edit_name(reach->edit, source->result, EDIT_NONE))
        return;
    const struct edit_node *before = load->previous;
    for (; before->opcode == SpvOpLine || before->opcode == SpvOpExtInst; job_spend(reach->edit->job, 1))
        before = before->previous;
    if (reach->origins[before->result].condition)
        want_value(reach, demand->context, reach->origins[before->result].condition, whole);
}

static void follow_value(struct reach *reach, const struct demand *demand, const struct edit_node *node) {
    uint32_t context = demand->context;
    switch (node->opcode) {
    case SpvOpFunctionCall:
        follow_call(reach, demand, node);
        break;
    case SpvOpLoad:
        follow_load(reach, demand, node);
        break;
    case SpvOpCopyLogical:
        want_value(reach, context, node->operands[SPV_OPERAND], demand->path);
        break;
    case SpvOpCompositeExtract:
        want_value(reach, context, node->operands[SPV_EXTRACT_COMPOSITE],
                   join(literal_path(node, SPV_EXTRACT_INDICES), demand->path));
        break;
    case SpvOpVectorExtractDynamic:
        want_value(reach, context, node->operands[SPV_DYNAMIC_VECTOR], whole);
        break;
    case SpvOpVectorInsertDynamic:
        want_value(reach, context, node->operands[SPV_DYNAMIC_VECTOR], demand->path);
        want_value(reach, context, node->operands[SPV_DYNAMIC_COMPONENT], whole);
        break;
    case SpvOpCompositeInsert:
        follow_insert(reach, demand, node);
        break;
    case SpvOpCompositeConstruct:
        follow_construct(reach, demand, node);
        break;
    case SpvOpVectorShuffle:
        follow_shuffle(reach, demand, node);
        break;
    default:
        if (is_float_arithmetic(node->opcode))
            reach->workaround->rewrites += forbid_contraction(reach->edit, node->result);
        want_operands(reach, context, node, works_by_component(reach->edit, node) ? demand->path : whole);
    }
}

/* ---- What memory is written from ---- */

static void follow_write(struct reach *reach, uint32_t context, const struct link *link, struct path rest) {
    const struct edit_node *node = link->node;
    if (node->opcode == SpvOpStore) {
        want_value(reach, context, node->operands[SPV_STORE_OBJECT], rest);
    } else if (node->opcode == SpvOpCopyMemory) {
        want_memory(reach, context, node->operands[SPV_COPY_SOURCE], rest);
    } else if (node->opcode == SpvOpPhi || node->opcode == SpvOpSelect) {
        want_memory(reach, context, node->result, rest);
    } else if (node->opcode == SpvOpFunctionCall) {
        const struct edit_node *parameter = edit_operand(reach->edit, node, SPV_CALL_FUNCTION);
        job_spend(reach->edit->job, link->position);
        for (uint32_t i = SPV_CALL_ARGUMENTS; i <= link->position; i++)
            parameter = edit_next_parameter(reach->edit, parameter);
        want_memory(reach, enter_call(reach, context, node), parameter->result, rest);
    } else {
        want_operands(reach, context, node, whole);
    }
}

static void follow(struct reach *reach, const struct demand *demand) {
    const struct edit_node *node = edit_definition(reach->edit, demand->id);
    if (node->opcode == SpvOpFunctionParameter)
        follow_parameter(reach, demand);
    else if (node->opcode == SpvOpPhi || node->opcode == SpvOpSelect)
        follow_choice(reach, demand, node);
    else if (!demand->is_memory && node->type)
        follow_value(reach, demand, node);

    if (!demand->is_memory || node->opcode == SpvOpFunction)
        return;
    for (const struct link *link = reach->origins[demand->id].links; link; link = link->next) {
        struct path rest;
        job_spend(reach->edit->job, 1);
        if (overlaps(&link->path, &demand->path, &rest))
            follow_write(reach, demand->context, link, rest);
    }
}

void make_precise(struct workaround *workaround, const seed_vector *seeds) {
    struct edit *edit = workaround->edit;
    if (seeds->count == 0)
        return;
    struct reach reach = {workaround, edit, .origins = JOB_NEW(edit->job, struct origin, edit->ids.count)};
    VECTOR_PUSH(edit->job, reach.contexts, (struct context){ANY_CALLER, NULL});
    find_links(&reach);
    for (const struct seed *seed = seeds->items; seed < seeds->items + seeds->count; seed++)
        (edit_pointee(edit, seed->id) ? want_memory : want_value)(&reach, ANY_CALLER, seed->id, seed->path);
    while (reach.pending.count) {
        struct demand demand = VECTOR_POP(reach.pending);
        follow(&reach, &demand);
    }
}

/* A stage's inputs and outputs, known by location or built-in. */
#include "interpreter/machine.h"

#include "spv/operands.h"

#include <stdlib.h>

enum {
    BLEND_INDEX_SHIFT = 16, /* these set apart variables that may share a location */
    PATCH_SHIFT = 17,
};

typedef void visit_function(struct run *run, struct place place, const struct id *scalar, struct cell *cell);

static bool name_place(struct place *place, const struct id *id, uint32_t member) {
    uint32_t built_in = decoration_of(id, member, SpvDecorationBuiltIn, NONE);
    uint32_t location = decoration_of(id, member, SpvDecorationLocation, NONE);
    if (built_in == NONE && location == NONE)
        return false;
    place->kind = built_in == NONE ? PLACE_LOCATION : PLACE_BUILT_IN;
    place->number = built_in != NONE
                        ? built_in
                        : location | decoration_of(id, member, SpvDecorationPatch, 0) << PATCH_SHIFT |
                              decoration_of(id, member, SpvDecorationIndex, 0) << BLEND_INDEX_SHIFT;
    place->component += decoration_of(id, member, SpvDecorationComponent, 0);
    return true;
}

static void visit_scalars(struct run *run, struct place place, const struct id *type, struct cell *cells,
                          visit_function *visit) {
    if (type->scalar == type)
        visit(run, place, type, cells);
    for (uint32_t i = 0; i < type->length; i++) {
        uint32_t offset = type->members ? type->members[i].first_cell : i * type->element->cells;
        struct place part = place;
        if (!type->members || !name_place(&part, type, i))
            part.component += offset;
        visit_scalars(run, part, type->members ? type->members[i].type : type->element, cells + offset,
                      visit);
    }
}

static void visit_variable(struct run *run, const struct id *variable, struct cell *cells,
                           visit_function *visit) {
    struct place place = {.invocation = run->self->index, .vertex = run->self->vertices};
    name_place(&place, variable, NONE);
    visit_scalars(run, place, variable->type->element, cells, visit);
}

void print_place(struct place place, char *text, size_t capacity) {
    const struct spv_enumerant *built_in = spv_enumerant(&spv_kinds[SpvKindBuiltIn], place.number);
    if (place.kind == PLACE_EVENT)
        (void)snprintf(text, capacity, "%s", spv_opcode(place.number)->name);
    else if (place.kind == PLACE_BUILT_IN && built_in)
        (void)snprintf(text, capacity, "%s", built_in->name);
    else
        (void)snprintf(text, capacity, "%u", place.number);
}

static bool read_given(const struct run *run, struct place place, const struct id *scalar,
                       struct cell *cell) {
    for (size_t i = 0; i < run->inputs.given_count; i++) {
        char name[PLACE_NAME_SIZE];
        print_place(place, name, sizeof name);
        const char *text = run->inputs.given[i].values;
        for (uint32_t k = 0; text && k < place.component; k++)
            text = strchr(text, ',') ? strchr(text, ',') + 1 : NULL;
        if (!text || strcmp(name, run->inputs.given[i].name) != 0)
            continue;
        *cell = scalar->opcode == SpvOpTypeFloat ? float_cell(strtod(text, NULL), scalar->width)
                                                 : defined(low_bits(strtoull(text, NULL, 0), scalar->width));
        cell->state = CELL_DEFINED;
        return true;
    }
    return false;
}

/* Returns NONE for a built-in that may have any value. */
static uint32_t fixed_built_in(const struct run *run, struct place place) {
    const uint32_t *size = run->workgroup_size;
    switch (place.number) {
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInGlobalInvocationId:
        for (uint32_t axis = 0; axis < place.component; axis++)
            place.invocation /= size[axis];
        return place.invocation % size[place.component];
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInVertexIndex:
        return place.invocation;
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInInvocationId:
    case SpvBuiltInHelperInvocation:
        return 0;
    case SpvBuiltInNumWorkgroups:
        return 1;
    case SpvBuiltInSubgroupSize:
        return SUBGROUP_SIZE;
    case SpvBuiltInSubgroupId:
        return place.invocation / SUBGROUP_SIZE;
    case SpvBuiltInSubgroupLocalInvocationId:
        return place.invocation % SUBGROUP_SIZE;
    case SpvBuiltInNumSubgroups:
        return (run->invocation_count + SUBGROUP_SIZE - 1) / SUBGROUP_SIZE;
    default:
        return NONE;
    }
}

static void seed_scalar(struct run *run, struct place place, const struct id *scalar, struct cell *cell) {
    if (read_given(run, place, scalar, cell))
        return;
    bool has_workgroup = run->model == SpvExecutionModelGLCompute;
    bool needs_workgroup =
        place.number == SpvBuiltInLocalInvocationId || place.number == SpvBuiltInGlobalInvocationId;
    uint32_t fixed = place.kind == PLACE_BUILT_IN && (has_workgroup || !needs_workgroup)
                         ? fixed_built_in(run, place)
                         : NONE;
    uint64_t hash = mix(mix(mix(run->inputs.seed, place.invocation), place.kind), place.number);
    *cell = fixed != NONE ? defined(fixed) : seeded_cell(mix(hash, place.component), scalar);
}

void seed_input(struct run *run, const struct id *variable, struct cell *cells) {
    visit_variable(run, variable, cells, seed_scalar);
}

static void record_scalar(struct run *run, struct place place, const struct id *scalar, struct cell *cell) {
    VECTOR_PUSH(&run->job, run->outputs, (struct output){place, scalar, *cell});
    cell->state = CELL_UNDEFINED; /* as after OpEmitVertex */
}

void record_outputs(struct run *run) {
    const struct spv_inst *entry_point = &run->entry_point;
    uint32_t first = 2 + spv_string_words(spv_string(&run->job, entry_point, 2));
    for (uint32_t i = first; i < entry_point->operand_count; i++) {
        const struct id *variable = &run->ids[entry_point->operands[i]];
        if (variable->type->storage_class == SpvStorageClassOutput)
            visit_variable(run, variable, operand(run, entry_point, i)->target, record_scalar);
    }
    if (run->model == SpvExecutionModelGeometry)
        record_event(run, SpvOpEmitVertex);
}

void record_event(struct run *run, uint32_t opcode) {
    struct place place = {run->self->index, run->self->vertices, PLACE_EVENT, opcode, 0};
    VECTOR_PUSH(&run->job, run->outputs, (struct output){place, NULL, defined(1)});
}

/*
 * Buffer references. They lead to the memory of the bound buffer, or to a second block behind it, and reach
 * their uses through selects, phis, local variables and calls.
 */
#include "generator/spirv/writer.h"

enum {
    REFERENCE_BINDING = 5,
};

void declare_references(struct writer *writer, struct type members) {
    struct model *model = writer->model;
    const struct type *block = block_type(writer, members, SpvDecorationBlock);
    writer->reference =
        intern_type(model, (struct type){.opcode = SpvOpTypePointer, .width = 64, .members = {block}});
    struct type table = {.length = 2, .members = {writer->reference, writer->reference}};
    writer->addresses =
        new_variable(writer, SpvStorageClassUniform, block_type(writer, table, SpvDecorationBlock), 0);
    bind(writer, writer->addresses.id, REFERENCE_BINDING);
}

struct value referred_block(const struct writer *writer, uint32_t id) {
    return (struct value){.id = id,
                          .type = writer->reference->members[0],
                          .storage_class = SpvStorageClassPhysicalStorageBuffer,
                          .is_writable = writer->buffer.is_writable};
}

static const struct type *address_type(const struct writer *writer) {
    return scalar_type(writer->model, SpvOpTypeInt, 64, false);
}

static uint32_t address_of(struct writer *writer, uint32_t id) {
    return result(writer, SpvOpConvertPtrToU, address_type(writer), WORDS(id));
}

static uint32_t bound_block(struct writer *writer) {
    return read_from(writer, pointer_to_member(writer, writer->addresses, below(writer->model, 2)));
}

/* Where the buffer has no room for a second block, this is the first again. */
static uint32_t second_block(struct writer *writer) {
    uint32_t size = size_of(writer->reference->members[0]);
    uint32_t offset = size <= PROGRAM_BUFFER_WORDS * sizeof(uint32_t) / 2 ? size : 0;
    uint32_t base = address_of(writer, bound_block(writer));
    uint32_t address = result(writer, SpvOpIAdd, address_type(writer),
                              WORDS(base, constant(writer, address_type(writer), offset)));
    return result(writer, SpvOpConvertUToPtr, writer->reference, WORDS(address));
}

uint32_t reference(struct writer *writer) {
    struct model *model = writer->model;
    const struct value *known =
        choose_value(model, (struct wanted){.pointer = true, .type = writer->reference->members[0]});
    uint32_t kind = below(model, 100);
    if (known && kind < 30)
        return known->id;
    if (kind < 80)
        return chance(model, 60) ? bound_block(writer) : second_block(writer);
    uint32_t test = condition(writer);
    uint32_t first = bound_block(writer);
    return result(writer, SpvOpSelect, writer->reference, WORDS(test, first, second_block(writer)));
}

static struct value reference_local(struct writer *writer) {
    struct value local = new_variable(writer, SpvStorageClassFunction, writer->reference, 0);
    decorate(writer, WORDS(local.id, SpvDecorationAliasedPointer));
    write_to(writer, local, reference(writer));
    return local;
}

/* One reference, or another that an arm finds: by a phi, or by a local variable. */
static uint32_t reference_from_arm(struct writer *writer) {
    struct value local = reference_local(writer);
    uint32_t first = read_from(writer, local);
    struct guard guard = open_guard(writer, condition(writer));
    uint32_t second = reference(writer);
    uint32_t arm = writer->block;
    write_to(writer, local, second);
    close_guard(writer, &guard);
    return chance(writer->model, 50)
               ? read_from(writer, local)
               : result(writer, SpvOpPhi, writer->reference, WORDS(first, guard.header, second, arm));
}

/* One step along a list. */
static void follow_reference(struct writer *writer, const struct value *local, uint32_t counter) {
    (void)counter;
    struct value block = referred_block(writer, read_from(writer, *local));
    observe_part(writer, &block);
    write_to(writer, *local, reference(writer));
}

static uint32_t reference_from_loop(struct writer *writer) {
    struct value local = reference_local(writer);
    loop(writer, (struct loop_purpose){.trips = 2, .array = &local, .fills = true, .work = follow_reference},
         0);
    return read_from(writer, local);
}

/* An array is copied through a reference unless that is null, and is read once the test is past. */
static void copy_unless_null(struct writer *writer, uint32_t budget) {
    struct model *model = writer->model;
    const struct type *type = model->long_array ? model->long_array : choose_aggregate(model);
    struct value local = new_variable(writer, SpvStorageClassFunction, type, 0);
    write_to(writer, local, choose_constant(writer, type));
    uint32_t zero = constant(writer, address_type(writer), 0);
    uint32_t null = result(writer, SpvOpConvertUToPtr, writer->reference, WORDS(zero));
    uint32_t test = condition(writer);
    uint32_t either = result(writer, SpvOpSelect, writer->reference, WORDS(test, reference(writer), null));
    struct guard guard = open_guard(
        writer, result(writer, SpvOpINotEqual, model->boolean, WORDS(address_of(writer, either), zero)));
    const struct value *block = remember(model, referred_block(writer, either));
    write_to(writer, local, read_from(writer, pointer_to_part(writer, *block, type)));
    if (has_feature(model, 40))
        observe_part(writer, block);
    close_guard(writer, &guard);
    statements(writer, FIRST_BODY, budget);
    if (writer->block)
        observe_dynamically(writer, local);
}

/* The same part of the bound buffer and of a block that may be the same memory. */
static void alias_buffer(struct writer *writer, struct value block) {
    struct value bound = writer->buffer;
    do {
        uint32_t index = below(writer->model, block.type->length);
        block = pointer_to_member(writer, block, index);
        bound = pointer_to_member(writer, bound, index);
    } while (block.type->length && chance(writer->model, 70));
    alias_statement(writer, bound, block);
}

void reference_statement(struct writer *writer, uint32_t budget) {
    struct model *model = writer->model;
    uint32_t kind = below(model, 10);
    if (kind < 2) {
        copy_unless_null(writer, budget);
        return;
    }
    uint32_t id = kind < 4   ? reference_from_arm(writer)
                  : kind < 6 ? reference_from_loop(writer)
                             : reference(writer);
    const struct value *outer_focus = model->focus[1];
    const struct value *block = model->focus[1] = remember(model, referred_block(writer, id));
    if (has_feature(model, 50) && block->is_writable)
        alias_buffer(writer, *block);
    statements(writer, FIRST_BODY, budget);
    if (writer->block && is_kept(model))
        observe_part(writer, block);
    model->focus[1] = outer_focus;
}

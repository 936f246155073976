/*
 * Pointers, loads, stores and atomics. Memory with an explicit layout is one sparse space of bytes, in which
 * each descriptor has a range, so that blocks can alias. Workgroup blocks share one range. All other memory
 * is cells.
 */
#include "interpreter/machine.h"

enum {
    ELEMENT_BITS = 12, /* an address is: set, binding, descriptor array element, offset */
    BINDING_BITS = 14,
    PUSH_CONSTANT_SET = 62,
    GIVEN_BUFFER_SET = 61,
    WORKGROUP_SET = 60,
    SEEDED_BUFFER_BYTES = 1 << 26,
    UNMEASURED_LENGTH = 1 << 24, /* of a runtime array that OpArrayLength cannot be asked about */
};

uint64_t descriptor_address(uint64_t set, uint64_t binding) {
    return ((set + 1) << BINDING_BITS | binding) << ELEMENT_BITS << DESCRIPTOR_SHIFT;
}

uint64_t push_constant_address(void) {
    return descriptor_address(PUSH_CONSTANT_SET, 0);
}

uint64_t given_buffer_address(void) {
    return descriptor_address(GIVEN_BUFFER_SET, 0);
}

void print_address(uint64_t address, char *text, size_t capacity) {
    uint64_t element = address >> DESCRIPTOR_SHIFT;
    uint64_t binding = element >> ELEMENT_BITS;
    if (address - (uint32_t)address == given_buffer_address())
        (void)snprintf(text, capacity, "buffer word %u", (uint32_t)address / 4);
    else
        (void)snprintf(text, capacity, "set %d binding %d[%d] byte %u", (int)(binding >> BINDING_BITS) - 1,
                       (int)low_bits(binding, BINDING_BITS), (int)low_bits(element, ELEMENT_BITS),
                       (uint32_t)address);
}

bool is_byte_memory(const struct run *run, uint32_t storage_class) {
    if (storage_class == SpvStorageClassWorkgroup)
        return run->has_workgroup_blocks;
    return storage_class == SpvStorageClassStorageBuffer || storage_class == SpvStorageClassUniform ||
           storage_class == SpvStorageClassPushConstant || storage_class == SpvStorageClassUniformConstant ||
           storage_class == SpvStorageClassPhysicalStorageBuffer || storage_class == SpvStorageClassImage;
}

uint64_t resource_address(const struct run *run, const struct id *variable) {
    const struct id *pointer = variable->type;
    if (pointer->storage_class == SpvStorageClassPushConstant)
        return push_constant_address();
    if (pointer->storage_class == SpvStorageClassWorkgroup)
        return descriptor_address(WORKGROUP_SET, 0);
    if (run->inputs.buffer && (pointer->storage_class == SpvStorageClassStorageBuffer ||
                               decoration_of(pointer->element, NONE, SpvDecorationBufferBlock, 0)))
        return given_buffer_address();
    return descriptor_address(decoration_of(variable, NONE, SpvDecorationDescriptorSet, 0),
                              decoration_of(variable, NONE, SpvDecorationBinding, 0));
}

static bool in_given_buffer(const struct run *run, uint64_t address) {
    return run->inputs.buffer && address >> DESCRIPTOR_SHIFT == given_buffer_address() >> DESCRIPTOR_SHIFT;
}

/* It starts undefined, and is no part of the result. */
static bool in_workgroup(const struct run *run, uint64_t address) {
    return run->has_workgroup_blocks && address - (uint32_t)address == descriptor_address(WORKGROUP_SET, 0);
}

static size_t bucket_of(uint64_t address) {
    return mix(0, address / PAGE_BYTES) % PAGE_BUCKETS;
}

struct page *find_page(const struct run *run, uint64_t address) {
    struct page *page = run->pages[bucket_of(address)];
    while (page && page->address != address - address % PAGE_BYTES)
        page = page->next;
    return page;
}

static uint64_t initial_bits(struct run *run, uint64_t address, const struct id *scalar) {
    uint32_t size = scalar->width / 8;
    if (!size || address % size)
        stop(run, RUN_UNDEFINED, "an access is misaligned");
    if (run->inputs.buffer && address >> DESCRIPTOR_SHIFT == 0)
        stop(run, RUN_UNDEFINED, "a null reference is followed");
    if (!in_given_buffer(run, address))
        return run->inputs.buffer && scalar->opcode == SpvOpTypePointer
                   ? given_buffer_address()
                   : with_given_words(run, address, scalar,
                                      seeded_cell(mix(run->inputs.seed, address), scalar).bits);
    uint32_t offset = (uint32_t)address;
    if (offset / sizeof(uint32_t) + (size > sizeof(uint32_t)) >= run->inputs.buffer_words)
        stop(run, RUN_UNDEFINED, "an access lies beyond the buffer");
    const uint32_t *words = run->inputs.buffer + offset / sizeof(uint32_t);
    if (size > sizeof(uint32_t))
        return words[0] | (uint64_t)words[1] << 32;
    return low_bits(words[0] >> offset % sizeof(uint32_t) * 8, scalar->width);
}

struct cell read_scalar(struct run *run, uint64_t address, const struct id *scalar) {
    struct cell value = defined(initial_bits(run, address, scalar));
    const struct page *page = find_page(run, address);
    uint32_t size = scalar->width / 8;
    uint32_t nan_bytes = 0;
    if (!page && in_workgroup(run, address))
        value.state = CELL_UNDEFINED;
    for (uint32_t i = 0; page && i < size; i++) {
        uint32_t at = address % PAGE_BYTES + i;
        if (page->states[at] == BYTE_UNWRITTEN)
            continue;
        value.bits = (value.bits & ~(UINT64_C(0xff) << 8 * i)) | (uint64_t)page->bytes[at] << 8 * i;
        nan_bytes += page->states[at] == BYTE_OF_NAN + size;
        if (page->states[at] != BYTE_DEFINED)
            value.state = nan_bytes == size ? CELL_SOME_NAN : CELL_UNDEFINED;
    }
    return value;
}

void write_scalar(struct run *run, uint64_t address, const struct id *scalar, struct cell value) {
    uint64_t initial = initial_bits(run, address, scalar);
    if (run->self->discarded)
        return;
    struct page *page = find_page(run, address);
    if (!page) {
        page = JOB_NEW(&run->job, struct page, 1);
        page->address = address - address % PAGE_BYTES;
        page->next = run->pages[bucket_of(address)];
        run->pages[bucket_of(address)] = page;
        if (in_workgroup(run, address))
            memset(page->states, BYTE_UNDEFINED, sizeof page->states);
        else
            VECTOR_PUSH(&run->job, run->written, page->address);
    }
    uint32_t size = scalar->width / 8;
    const uint8_t states[] = {[CELL_UNDEFINED] = BYTE_UNDEFINED,
                              [CELL_DEFINED] = BYTE_DEFINED,
                              [CELL_SOME_NAN] = (uint8_t)(BYTE_OF_NAN + size)};
    for (uint32_t i = 0; i < size; i++) {
        uint32_t at = address % PAGE_BYTES + i;
        page->bytes[at] = (uint8_t)(value.bits >> 8 * i);
        page->initial[at] = (uint8_t)(initial >> 8 * i);
        page->states[at] = states[value.state];
    }
}

/* Moves a pointer into byte memory from a composite of `type` to one of its parts. */
struct cell byte_pointer_to_part(struct cell pointer, const struct id *type, uint64_t index) {
    if (type->members) {
        pointer.bits += type->members[index].byte_offset;
        pointer.matrix_stride = type->members[index].matrix_stride;
        pointer.row_major = type->members[index].row_major;
    } else if (type->opcode == SpvOpTypeVector || type->opcode == SpvOpTypeMatrix) {
        bool by_stride = (type->opcode == SpvOpTypeVector) == pointer.row_major;
        pointer.bits += index * (by_stride ? pointer.matrix_stride : type->scalar->width / 8);
    } else {
        pointer.bits += type->array_stride ? index * type->array_stride : index << DESCRIPTOR_SHIFT;
    }
    return pointer;
}

/* A matrix's layout is on the member that holds it, and drivers cannot trace it through a phi or a select. */
void forget_matrix_layout(const struct id *type, struct cell *value) {
    if (type->opcode != SpvOpTypePointer || !value->matrix_stride)
        return;
    const struct id *target = type->element;
    if (target->opcode == SpvOpTypeVector ? value->row_major : target->element != NULL)
        value->state = CELL_UNDEFINED;
}

static void transfer(struct run *run, struct cell pointer, const struct id *type, struct cell *value,
                     bool writes, bool is_uniform) {
    if (type->scalar == type && is_uniform)
        note_uniform_read(run, pointer.bits, type);
    if (type->scalar == type && writes)
        write_scalar(run, pointer.bits, type, *value);
    else if (type->scalar == type)
        *value = read_scalar(run, pointer.bits, type);
    else if (!type->members && !type->element)
        *value = defined(pointer.bits); /* a handle is its descriptor's address */
    for (uint32_t i = 0; i < type->length; i++) {
        const struct id *part = type->members ? type->members[i].type : type->element;
        transfer(run, byte_pointer_to_part(pointer, type, i), part, value, writes, is_uniform);
        value += part->cells;
    }
}

/* Before SPIR-V 1.3, storage buffers have the class Uniform too. */
static bool is_uniform_block(const struct run *run, uint32_t storage_class, uint64_t address) {
    for (uint32_t i = 0; storage_class == SpvStorageClassUniform && i < run->uniform_buffers.count; i++)
        if (run->uniform_buffers.items[i] >> DESCRIPTOR_SHIFT >> ELEMENT_BITS ==
            address >> DESCRIPTOR_SHIFT >> ELEMENT_BITS)
            return true;
    return storage_class == SpvStorageClassPushConstant;
}

static void access(struct run *run, uint32_t pointer_id, struct cell *value, bool writes) {
    const struct id *type = run->ids[pointer_id].type;
    struct cell pointer = *value_of(run, pointer_id);
    if (pointer.state != CELL_DEFINED || (!is_byte_memory(run, type->storage_class) && !pointer.target))
        stop(run, RUN_UNDEFINED, "%%%u points out of range", pointer_id);
    if (is_byte_memory(run, type->storage_class))
        transfer(run, pointer, type->element, value, writes,
                 is_uniform_block(run, type->storage_class, pointer.bits));
    else
        copy_cells(writes ? pointer.target : value, writes ? value : pointer.target, type->element->cells);
}

void load(struct run *run, uint32_t pointer, struct cell *value) {
    access(run, pointer, value, false);
}

void store(struct run *run, uint32_t pointer, struct cell *value) {
    access(run, pointer, value, true);
}

/* In a buffer, a runtime array ends where OpArrayLength says. */
static int64_t part_count(const struct id *type, uint32_t storage_class, struct cell pointer) {
    if (type->opcode != SpvOpTypeRuntimeArray)
        return type->length;
    if (!type->array_stride || storage_class == SpvStorageClassPhysicalStorageBuffer)
        return UNMEASURED_LENGTH;
    return (SEEDED_BUFFER_BYTES - (int64_t)(uint32_t)pointer.bits) / type->array_stride;
}

/* An index out of range gives an undefined pointer, which does harm only once it is used. */
static struct cell access_chain(struct run *run, const struct spv_inst *inst) {
    const struct id *base = operand_type(run, inst, 0);
    const struct id *type = base->element;
    struct cell pointer = *operand(run, inst, 0);
    bool in_bytes = is_byte_memory(run, base->storage_class);
    bool steps_base = inst->opcode == SpvOpPtrAccessChain;
    if (steps_base && !in_bytes)
        unsupported(run, inst);
    for (uint32_t i = 1; i < inst->operand_count; i++) {
        struct cell index = *operand(run, inst, i);
        int64_t position = sign_extend(index.bits, operand_type(run, inst, i)->width);
        if (index.state != CELL_DEFINED || pointer.state != CELL_DEFINED)
            return (struct cell){0};
        if (steps_base && i == 1) {
            pointer.bits += (uint64_t)position * base->array_stride;
            continue;
        }
        if (position < 0 || position >= part_count(type, base->storage_class, pointer))
            return (struct cell){0};
        if (in_bytes)
            pointer = byte_pointer_to_part(pointer, type, index.bits);
        else
            pointer.target +=
                type->members ? type->members[position].first_cell : position * type->element->cells;
        type = type->members ? type->members[position].type : type->element;
    }
    return pointer;
}

static struct cell array_length(struct run *run, const struct spv_inst *inst) {
    const struct member *array = &operand_type(run, inst, 0)->element->members[inst->operands[1]];
    uint32_t bytes = run->inputs.buffer ? run->inputs.buffer_words * 4 : SEEDED_BUFFER_BYTES;
    if (!array->type->array_stride)
        unsupported(run, inst);
    return defined((bytes - array->byte_offset) / array->type->array_stride);
}

/* Vulkan wants the invocations that run a load together to agree on its indices into push constants. */
static void note_push_read(struct run *run, const struct spv_inst *inst, uint32_t source) {
    if (operand_type(run, inst, source)->storage_class != SpvStorageClassPushConstant || run->self->discarded)
        return;
    struct push_read read = {mix(run->self->tangle, inst->offset), operand(run, inst, source)->bits, NULL};
    struct push_read **link = &run->push_reads[read.instance % PUSH_READ_BUCKETS];
    while (*link && (*link)->instance != read.instance)
        link = &(*link)->next;
    if (!*link)
        *link = job_copy(&run->job, &read, 1, sizeof read);
    else if ((*link)->address != read.address)
        run->divergent_push_read = inst->offset;
}

static void copy_memory(struct run *run, const struct spv_inst *inst) {
    VECTOR_RESET(&run->job, run->scratch, operand_type(run, inst, 0)->element->cells);
    note_push_read(run, inst, 1);
    load(run, inst->operands[1], run->scratch.items);
    store(run, inst->operands[0], run->scratch.items);
}

/* clang-format off */
static struct cell atomic_update(struct run *run, const struct spv_inst *inst, struct cell old) {
    const struct id *type = &run->ids[inst->type];
    struct cell last = *operand(run, inst, inst->operand_count - 1);
    switch (inst->opcode) {
    case SpvOpAtomicExchange:   return last;
    case SpvOpAtomicIIncrement: return compute_pair(SpvOpIAdd, type, old, defined(1));
    case SpvOpAtomicIDecrement: return compute_pair(SpvOpISub, type, old, defined(1));
    case SpvOpAtomicIAdd:       return compute_pair(SpvOpIAdd, type, old, last);
    case SpvOpAtomicISub:       return compute_pair(SpvOpISub, type, old, last);
    case SpvOpAtomicAnd:        return compute_pair(SpvOpBitwiseAnd, type, old, last);
    case SpvOpAtomicOr:         return compute_pair(SpvOpBitwiseOr, type, old, last);
    case SpvOpAtomicXor:        return compute_pair(SpvOpBitwiseXor, type, old, last);
    case SpvOpAtomicSMin:       return first_if(SpvOpSLessThan, type, old, last);
    case SpvOpAtomicUMin:       return first_if(SpvOpULessThan, type, old, last);
    case SpvOpAtomicSMax:       return first_if(SpvOpSGreaterThan, type, old, last);
    case SpvOpAtomicUMax:       return first_if(SpvOpUGreaterThan, type, old, last);
    default:                    return choose(compute_pair(SpvOpIEqual, type, old, last),
                                              *operand(run, inst, inst->operand_count - 2), old);
    }
}
/* clang-format on */

static bool is_volatile(const struct spv_inst *inst) {
    uint32_t mask = inst->opcode == SpvOpStore ? 2 : 1;
    return (inst->opcode == SpvOpLoad || inst->opcode == SpvOpStore) && inst->operand_count > mask &&
           inst->operands[mask] & SpvMemoryAccessVolatileMask;
}

bool execute_memory(struct run *run, const struct spv_inst *inst, struct cell *result) {
    run->volatile_accesses += is_volatile(inst) && !run->self->discarded;
    switch (inst->opcode) {
    case SpvOpLoad:
    case SpvOpAtomicLoad:
        note_push_read(run, inst, 0);
        load(run, inst->operands[0], result);
        return true;
    case SpvOpStore:
        store(run, inst->operands[0], operand(run, inst, 1));
        return true;
    case SpvOpAtomicStore:
        store(run, inst->operands[0], operand(run, inst, inst->operand_count - 1));
        return true;
    case SpvOpCopyMemory:
        copy_memory(run, inst);
        return true;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
        *result = access_chain(run, inst);
        return true;
    case SpvOpArrayLength:
        *result = array_length(run, inst);
        return true;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
        *result = compute_pair(inst->opcode == SpvOpPtrEqual ? SpvOpIEqual : SpvOpINotEqual,
                               operand_type(run, inst, 0), *operand(run, inst, 0), *operand(run, inst, 1));
        return true;
    default:
        if (inst->opcode < SpvOpAtomicExchange || inst->opcode > SpvOpAtomicXor)
            return false;
        load(run, inst->operands[0], result);
        struct cell updated = atomic_update(run, inst, *result);
        store(run, inst->operands[0], &updated);
        return true;
    }
}

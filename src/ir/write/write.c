/*
 * Writes a module. The functions go first, since they show which globals are used; the sections that
 * precede them in SPIR-V are then written for those globals alone. This is all that `compact` takes.
 */
#include "ir/write/writer.h"
#include "spv/nonsemantic.h"
#include "spv/operands.h"

static uint32_t id_if_used(const struct writer *writer, ir_value global) {
    uint32_t index = ir_global_index(global);
    return index < writer->global_ids.count ? writer->global_ids.items[index] : 0;
}

static struct spv_inst input_at(const struct writer *writer, uint32_t offset) {
    return spv_inst_at(writer->job, &writer->module->input, offset);
}

static ir_value input_value(const struct writer *writer, const struct spv_inst *user, uint32_t id) {
    ir_value value = id < writer->module->input.bound ? writer->module->value_of_id[id] : 0;
    if (!value)
        spv_malformed(writer->job, user->offset, "%s uses id %u, which is not defined", user->info->name, id);
    return value;
}

/* The output id of a global that the input called `id`, or 0 if it is gone or was merged with a twin. */
static uint32_t surviving_id(const struct writer *writer, uint32_t id) {
    ir_value value = writer->module->value_of_id[id];
    return ir_global(writer->module, value)->origin == id ? id_if_used(writer, value) : 0;
}

static uint32_t *copy_words(struct writer *writer, uint32_t offset) {
    const uint32_t *words = writer->module->input.words + offset;
    uint32_t length = words[0] >> SPV_WORD_COUNT_SHIFT;
    return memcpy(writer_begin(writer, words[0] & SPV_OPCODE_MASK, length), words + 1,
                  (length - 1) * sizeof *words);
}

/* Copies an instruction that has no result. */
static void copy_with_ids(struct writer *writer, uint32_t offset) {
    struct spv_inst inst = input_at(writer, offset);
    uint32_t *out = copy_words(writer, offset);
    uint32_t ids = spv_check_operands(writer->job, &inst);
    for (uint32_t i = 0; ids && i < inst.operand_count; i++, ids = ir_shift_ids(ids))
        if (ids & 1)
            out[i] = writer_global(writer, input_value(writer, &inst, inst.operands[i]));
}

/* ---- Finding what is used ---- */

static uint32_t interface_start(const struct writer *writer, const struct spv_inst *entry_point) {
    return SPV_ENTRY_NAME + spv_string_words(spv_string(writer->job, entry_point, SPV_ENTRY_NAME));
}

static bool is_variable(const struct ir_inst *global) {
    return global->op == SpvOpVariable || global->op == SpvOpUntypedVariableKHR;
}

/* Whether a variable may be in use although neither an id nor an interface says so. */
static bool may_be_named_by_location(const struct ir_module *module, const struct ir_inst *variable) {
    uint32_t storage_class = variable->operands[SPV_VARIABLE_CLASS];
    return module->names_by_location && (storage_class == SpvStorageClassRayPayloadKHR ||
                                         storage_class == SpvStorageClassIncomingRayPayloadKHR ||
                                         storage_class == SpvStorageClassCallableDataKHR ||
                                         storage_class == SpvStorageClassIncomingCallableDataKHR);
}

/* Whether a global can only have served the entry points that were left out. */
static bool goes_with_entry_points(const struct ir_module *module, const struct ir_inst *global) {
    return module->lost_entry_points && is_variable(global) && !may_be_named_by_location(module, global);
}

static void use_roots(struct writer *writer) {
    const struct ir_module *module = writer->module;
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        struct spv_inst inst = input_at(writer, module->entry_points.items[i].offset);
        writer_global(writer, module->entry_points.items[i].function);
        for (uint32_t j = interface_start(writer, &inst); j < inst.operand_count; j++)
            if (ir_has(module, input_value(writer, &inst, inst.operands[j]), IR_EXTERNAL))
                writer_global(writer, module->value_of_id[inst.operands[j]]);
    }
    for (uint32_t i = 1; i < module->globals.count; i++) {
        const struct ir_inst *global = &module->globals.items[i];
        bool is_kept = global->op == SpvOpFunction ? writer->options.keep_unused_functions
                                                   : writer->options.keep_unused_globals && global->origin;
        if (is_kept || (global->flags & IR_EXTERNAL && !goes_with_entry_points(module, global)))
            writer_global(writer, IR_GLOBAL | i);
    }
    for (uint32_t i = 0; i < module->nonsemantic.count; i++)
        writer_global(writer, module->nonsemantic.items[i]);
}

/* Debug information keeps no variable alive. DebugInfoNone stands in for one that is gone. */
static void follow_debug_uses(struct writer *writer, const struct ir_inst *debug) {
    const struct ir_module *module = writer->module;
    IR_FOR_VALUES (i, debug)
        writer_global(writer, is_variable(ir_global(module, debug->operands[i])) ? module->debug_none
                                                                                 : debug->operands[i]);
}

/* Goes through the used globals from `next` on, using what they use. Returns where it stopped. */
static uint32_t follow_uses(struct writer *writer, uint32_t next) {
    for (; next < writer->used_globals.count; next++) {
        ir_value value = writer->used_globals.items[next];
        const struct ir_inst *global = ir_global(writer->module, value);
        if (global->op == SpvOpFunction) {
            write_function(writer, ir_function_of(writer->module, value));
            continue;
        }
        if (global->flags & IR_EMPTIED)
            job_fail(writer->job, VKHONE_UNSUPPORTED, "the specialization values give array %u no elements",
                     global->origin);
        if (global->type)
            writer_global(writer, global->type);
        if (UNLIKELY(writer->module->debug_set) && spv_is_ext_inst(global->op) &&
            global->operands[SPV_EXT_SET] == writer->module->debug_set) {
            follow_debug_uses(writer, global);
            continue;
        }
        IR_FOR_VALUES (i, global)
            writer_global(writer, global->operands[i]);
    }
    return next;
}

/* ---- The sections ---- */

static void write_decoration(struct writer *writer, const struct ir_decoration *decoration, uint32_t target) {
    uint32_t skipped = spv_opcode(decoration->opcode)->outline.fixed;
    uint32_t *out = writer_begin(writer, decoration->opcode, 1 + skipped + decoration->word_count);
    out[SPV_TARGET] = target;
    out[SPV_TARGET_MEMBER] = decoration->member;
    memcpy(out + skipped, decoration->words, decoration->word_count * sizeof *out);
    if (decoration->opcode != SpvOpDecorateId && decoration->opcode != SpvOpMemberDecorateIdEXT)
        return;
    struct spv_inst user = {.info = spv_opcode(decoration->opcode),
                            .offset = (uint32_t)(decoration->words - writer->module->input.words)};
    for (uint32_t i = 1; i < decoration->word_count; i++)
        out[skipped + i] = writer_global(writer, input_value(writer, &user, decoration->words[i]));
}

static void write_decorations(struct writer *writer) {
    const struct ir_module *module = writer->module;
    for (uint32_t i = 0; i < module->decorations.count; i++) {
        const struct ir_decoration *decoration = &module->decorations.items[i];
        uint32_t target = surviving_id(writer, decoration->target);
        if (target && (decoration->words[0] != SpvDecorationSpecId ||
                       ir_is_spec_scalar(ir_op_of(module, module->value_of_id[decoration->target]))))
            write_decoration(writer, decoration, target);
    }
    for (uint32_t i = 0; i < writer->decorated.count; i++)
        for (uint32_t set = writer->decorated.items[i].attrs; set; set = module->attrs.items[set].rest)
            write_decoration(writer, &module->decorations.items[module->attrs.items[set].decoration],
                             writer->decorated.items[i].id);
}

static void write_names(struct writer *writer) {
    for (uint32_t i = 0; i < writer->module->names.count; i++) {
        uint32_t offset = writer->module->names.items[i];
        const uint32_t *words = writer->module->input.words + offset;
        if ((words[0] & SPV_OPCODE_MASK) == SpvOpModuleProcessed) {
            copy_words(writer, offset);
            continue;
        }
        uint32_t named = words[1 + SPV_TARGET];
        uint32_t id =
            writer->module->value_of_id[named] ? surviving_id(writer, named) : writer->id_of_origin[named];
        if (id && named)
            copy_words(writer, offset)[SPV_TARGET] = id;
    }
}

static ALWAYS_INLINE void write_global(struct writer *writer, ir_value value) {
    const struct ir_inst *global = ir_global(writer->module, value);
    uint32_t *out = writer_begin(writer, global->op, 2U + (global->type != 0) + global->count);
    if (global->type)
        *out++ = id_if_used(writer, global->type);
    *out++ = id_if_used(writer, value);
    for (uint32_t i = 0, ids = global->ids, count = global->count; i < count; i++, ids = ir_shift_ids(ids))
        out[i] = ids & 1 ? id_if_used(writer, global->operands[i]) : global->operands[i];
}

static void write_used(struct writer *writer, const u32_vector *globals) {
    for (uint32_t i = 0; i < globals->count; i++)
        if (id_if_used(writer, globals->items[i]))
            write_global(writer, globals->items[i]);
}

static void write_nonsemantic(struct writer *writer, bool is_after_functions) {
    const struct ir_module *module = writer->module;
    for (uint32_t i = 1; module->nonsemantic.count && i < module->globals.count; i++) {
        const struct ir_inst *global = &module->globals.items[i];
        if (!spv_is_ext_inst(global->op) || !id_if_used(writer, IR_GLOBAL | i) ||
            ir_has(module, IR_GLOBAL | i, IR_AFTER_FUNCTIONS) != is_after_functions)
            continue;
        write_global(writer, IR_GLOBAL | i);
        uint32_t *operands = writer->words.items + writer->words.count - global->count;
        IR_FOR_VALUES (j, global)
            operands[j] = operands[j] ? operands[j] : id_if_used(writer, module->debug_none);
    }
}

/* Variables come last, since specialization may have given one a newer initializer. */
static void write_declarations(struct writer *writer) {
    for (uint32_t i = 1; i < writer->module->globals.count; i++) {
        const struct ir_inst *global = &writer->module->globals.items[i];
        ir_value value = global->op == IR_POINTER_DEFINITION ? global->operands[0] : IR_GLOBAL | i;
        uint32_t id = id_if_used(writer, value);
        if (!id || global->op == SpvOpFunction || global->op == SpvOpString ||
            global->op == SpvOpExtInstImport || is_variable(global) || spv_is_ext_inst(global->op))
            continue;
        if (global->flags & IR_FORWARD)
            WRITE(writer, SpvOpTypeForwardPointer, id, global->operands[SPV_POINTER_CLASS]);
        else
            write_global(writer, value);
    }
    write_used(writer, &writer->module->variables);
    write_nonsemantic(writer, false);
}

/* From SPIR-V 1.4 on the interface lists every variable in use, so also those that passes have made. */
static void write_entry_point(struct writer *writer, struct ir_entry_point entry_point) {
    const struct ir_module *module = writer->module;
    struct spv_inst inst = input_at(writer, entry_point.offset);
    uint32_t start = writer->words.count;
    uint32_t first_variable = interface_start(writer, &inst);
    writer_put(writer, SpvOpEntryPoint, inst.operands, first_variable);
    writer->words.items[start + 1 + SPV_ENTRY_FUNCTION] = id_if_used(writer, entry_point.function);
    for (uint32_t i = first_variable; i < inst.operand_count; i++)
        if (id_if_used(writer, module->value_of_id[inst.operands[i]]))
            VECTOR_PUSH(writer->job, writer->words,
                        id_if_used(writer, module->value_of_id[inst.operands[i]]));
    job_spend(writer->job, module->variables.count / 8);
    for (uint32_t i = 0; module->input.version >= SPV_VERSION_1_4 && i < module->variables.count; i++) {
        ir_value variable = module->variables.items[i];
        if (!ir_global(module, variable)->origin && id_if_used(writer, variable))
            VECTOR_PUSH(writer->job, writer->words, id_if_used(writer, variable));
    }

    uint32_t length = writer->words.count - start;
    writer->words.count = start;
    writer_begin(writer, SpvOpEntryPoint, length);
}

/* Execution modes and sources may be the only users of a global, so they are written ahead of time. */
static void write_modes(struct writer *writer) {
    const struct ir_module *module = writer->module;
    for (uint32_t i = 0; i < module->modes.count; i++) {
        struct spv_inst mode = input_at(writer, module->modes.items[i]);
        ir_value function = input_value(writer, &mode, mode.operands[SPV_MODE_FUNCTION]);
        bool is_entry_point = !module->lost_entry_points;
        for (uint32_t j = 0; !is_entry_point && j < module->entry_points.count; j++)
            is_entry_point = module->entry_points.items[j].function == function;
        if (is_entry_point)
            copy_with_ids(writer, mode.offset);
    }
}

struct section {
    uint32_t start, end;
};

static struct section since(const struct writer *writer, uint32_t start) {
    return (struct section){start, writer->words.count};
}

/* In SPIR-V's order. */
enum {
    PREAMBLE,
    MODES,
    STRINGS,
    SOURCES,
    NAMES,
    DECORATIONS,
    DECLARATIONS,
    FUNCTIONS,
    TRAILER,
    SECTION_COUNT
};

static void write_preamble(struct writer *writer) {
    const struct ir_module *module = writer->module;
    for (uint32_t i = 0; i < module->requirements.count; i++)
        copy_words(writer, module->requirements.items[i]);
    write_used(writer, &module->imports);
    copy_words(writer, module->memory_model);
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        write_entry_point(writer, module->entry_points.items[i]);
}

static void write_sections(struct writer *writer, struct section sections[SECTION_COUNT]) {
    use_roots(writer);
    write_modes(writer);
    sections[MODES] = since(writer, 0);
    for (uint32_t i = 0; i < writer->module->sources.count; i++)
        copy_with_ids(writer, writer->module->sources.items[i]);
    sections[SOURCES] = since(writer, sections[MODES].end);
    uint32_t followed = follow_uses(writer, 0);
    sections[FUNCTIONS] = since(writer, sections[SOURCES].end);

    /* A decoration's operand may bring in another global, with decorations of its own. */
    do {
        writer->words.count = sections[FUNCTIONS].end;
        followed = follow_uses(writer, followed);
        if (writer->words.count != sections[FUNCTIONS].end)
            writer_broken(writer, "a decoration uses a function");
        job_spend(writer->job, writer->module->decorations.count);
        write_decorations(writer);
    } while (followed < writer->used_globals.count);
    sections[DECORATIONS] = since(writer, sections[FUNCTIONS].end);

    write_preamble(writer);
    sections[PREAMBLE] = since(writer, sections[DECORATIONS].end);
    write_used(writer, &writer->module->strings);
    sections[STRINGS] = since(writer, sections[PREAMBLE].end);
    write_names(writer);
    sections[NAMES] = since(writer, sections[STRINGS].end);
    write_declarations(writer);
    sections[DECLARATIONS] = since(writer, sections[NAMES].end);
    write_nonsemantic(writer, true);
    sections[TRAILER] = since(writer, sections[DECLARATIONS].end);
}

static void count_dropped(const struct writer *writer, struct ir_write_counts *dropped) {
    const struct ir_module *module = writer->module;
    *dropped = (struct ir_write_counts){0};
    for (uint32_t i = 1; i < module->globals.count; i++) {
        const struct ir_inst *global = &module->globals.items[i];
        if (global->origin && !id_if_used(writer, IR_GLOBAL | i))
            ++*(global->op == SpvOpFunction ? &dropped->functions : &dropped->globals);
    }
}

struct spv_module ir_write(struct ir_module *module, const struct ir_write_options *options,
                           struct ir_write_counts *dropped) {
    struct job *job = module->job;
    struct writer writer = {.job = job, .module = module, .options = *options, .next_id = 1};
    VECTOR_RESERVE(job, writer.words, module->input.word_count);
    VECTOR_RESET_ZERO(job, writer.global_ids, module->globals.count);
    if (module->names.count)
        writer.id_of_origin = JOB_NEW(job, uint32_t, module->input.bound);

    struct section sections[SECTION_COUNT];
    write_sections(&writer, sections);
    count_dropped(&writer, dropped);
    if (writer.next_id > SPV_MAX_BOUND)
        job_fail(job, VKHONE_OVER_LIMIT, "the output exceeds the id limit of %d", SPV_MAX_BOUND);

    uint32_t *words = job_alloc(job, SPV_HEADER_WORDS + writer.words.count, sizeof *words);
    memcpy(words, module->input.words, SPV_HEADER_WORDS * sizeof *words);
    words[SPV_HEADER_BOUND] = writer.next_id;
    uint32_t count = SPV_HEADER_WORDS;
    for (uint32_t i = 0; i < SECTION_COUNT; i++) {
        uint32_t length = sections[i].end - sections[i].start;
        memcpy(words + count, writer.words.items + sections[i].start, length * sizeof *words);
        count += length;
    }
    return (struct spv_module){words, count, module->input.version, writer.next_id};
}

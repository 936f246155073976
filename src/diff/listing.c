/* Decodes a module into lines. It asks only that they fit the grammar, so that broken modules can be seen. */
#include "diff/listing.h"

#include "base/word_map.h"

struct reader {
    struct job *job;
    struct listing *listing;
    struct word_map definitions; /* from an id to the index of its line; the bound may be any claim */
};

/* The first line is the version, so an index of 0 means that the id has no line. */
static uint32_t *index_of(struct reader *reader, uint32_t id) {
    return word_map_value(reader->job, &reader->definitions, &id, 1);
}

static struct line *add_line(struct reader *reader, struct spv_inst inst, enum form form) {
    if (inst.result) {
        uint32_t *index = index_of(reader, inst.result);
        if (*index)
            spv_malformed(reader->job, inst.offset, "%%%u is defined twice", inst.result);
        *index = reader->listing->lines.count;
    }
    struct line *line = JOB_NEW(reader->job, struct line, 1);
    line->inst = inst;
    line->form = form;
    VECTOR_PUSH(reader->job, reader->listing->lines, line);
    return line;
}

static void add_use(struct reader *reader, struct line *user, uint32_t id) {
    if (id == 0 || id >= reader->listing->module.bound)
        spv_reject(reader->job, &reader->listing->module, user->inst.offset);
    uint32_t index = *index_of(reader, id);
    user->uses.items[user->uses.count++] =
        index
            ? reader->listing->lines.items[index]
            : add_line(reader, (struct spv_inst){.info = spv_opcode(SpvOpNop), .result = id}, FORM_UNDEFINED);
}

/* The width of a switch's cases is that of its selector, which is read before the first of them. */
static uint32_t case_words(const struct line *selector) {
    const struct line *type = selector->inst.type && selector->uses.count ? selector->uses.items[0] : NULL;
    return type && type->inst.opcode == SpvOpTypeInt && type->inst.operands[SPV_NUMBER_WIDTH] > 32 ? 2 : 1;
}

struct spv_operands line_operands(struct job *job, const struct line *line) {
    struct spv_operands operands = spv_operands_of(job, &line->inst);
    if (line->inst.opcode == SpvOpSwitch)
        operands.case_words = case_words(line->uses.items[0]);
    return operands;
}

const char *line_instruction_set(const struct line *line) {
    if (line->inst.opcode != SpvOpExtInst && line->inst.opcode != SpvOpExtInstWithForwardRefsKHR)
        return NULL;
    const struct spv_inst *import = &line->uses.items[1]->inst;
    return import->opcode == SpvOpExtInstImport ? (const char *)import->operands : "";
}

bool line_is_non_semantic(const struct line *line) {
    static const char prefix[] = "NonSemantic.";
    const char *set = line_instruction_set(line);
    return set && strncmp(set, prefix, strlen(prefix)) == 0;
}

bool line_is_opaque(const struct line *line) {
    const char *set = line_instruction_set(line);
    return set && !spv_instruction_set(set) && !line_is_non_semantic(line);
}

bool line_operand_is_use(const struct line *line, struct spv_operand operand) {
    return spv_kind_is_id(operand.kind) && (operand.index == 0 || !line_is_opaque(line));
}

const uint32_t *line_decoration(const struct line *line, uint32_t decoration) {
    FOR_EACH_LINE (attachment, line->attachments) {
        const struct spv_inst *inst = &attachment->inst;
        if (inst->opcode == SpvOpDecorate && inst->operand_count > SPV_DECORATE_VALUE &&
            inst->operands[SPV_DECORATE_KIND] == decoration)
            return &inst->operands[SPV_DECORATE_VALUE];
    }
    return NULL;
}

const char *line_debug_name(const struct line *line) {
    return line->inst.opcode == SpvOpName ? (const char *)&line->inst.operands[SPV_NAME_TEXT] : NULL;
}

static bool starts_with_id(const struct spv_inst *inst) {
    return inst->info->outline.fixed && inst->info->outline.ids & 1;
}

/* The result type and a first operand that is an id. How the other operands read may depend on them. */
static void read_leading_uses(struct reader *reader, struct line *line) {
    const struct spv_inst *inst = &line->inst;
    line->uses.capacity = inst->operand_count + 1;
    line->uses.items = JOB_NEW(reader->job, struct line *, line->uses.capacity);
    if (inst->type)
        add_use(reader, line, inst->type);
    if (starts_with_id(inst))
        add_use(reader, line, inst->operands[0]);
    if (inst->opcode == SpvOpExtInstImport)
        spv_check_operands(reader->job, inst);
}

static void read_operands(struct reader *reader, struct line *line) {
    const struct spv_inst *inst = &line->inst;
    line->literals = mix(0, inst->opcode);
    struct spv_operands operands = line_operands(reader->job, line);
    for (struct spv_operand operand; spv_next_operand(&operands, &operand);) {
        if (!line_operand_is_use(line, operand)) {
            for (uint32_t i = 0; i < operand.word_count; i++)
                line->literals = mix(line->literals, inst->operands[operand.index + i]);
        } else if (operand.index > 0 || !starts_with_id(inst)) {
            add_use(reader, line, inst->operands[operand.index]);
        }
    }
}

struct listing *listing_read(struct job *job, const void *code, size_t size) {
    struct listing *listing = JOB_NEW(job, struct listing, 1);
    listing->module = spv_open(job, code, size);
    const struct spv_module *module = &listing->module;
    struct reader reader = {.job = job, .listing = listing};

    struct spv_inst version = {
        .info = spv_opcode(SpvOpNop), .operands = &module->version, .operand_count = 1};
    add_line(&reader, version, FORM_VERSION)->literals = mix(UINT64_MAX, module->version);
    for (struct spv_inst inst = {0}; spv_next(job, module, &inst);)
        add_line(&reader, inst, FORM_INSTRUCTION);

    uint32_t end = listing->lines.count; /* undefined ids are added after it */
    for (uint32_t i = 1; i < end; i++)
        read_leading_uses(&reader, listing->lines.items[i]);
    for (uint32_t i = 1; i < end; i++)
        read_operands(&reader, listing->lines.items[i]);
    return listing;
}

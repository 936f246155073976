#include "diff/text/names.h"

#include "diff/text/number_text.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    NAME_SIZE = 48
};

struct name_set {
    const char **slots;
    uint32_t slot_count;
};

/* An identifier made of the formatted text, which is never a bare number. NULL if the text is empty. */
PRINTF_LIKE(2) static const char *identifier(struct job *job, const char *format, ...) {
    char name[NAME_SIZE] = "_";
    char *text = name + 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof name - 1, format, arguments);
    va_end(arguments);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c > SCHAR_MAX || !isalnum(*c))
            *c = '_';
    text -= *text >= '0' && *text <= '9';
    return *text ? job_copy(job, text, strlen(text) + 1, 1) : NULL;
}

static const char *enumerant_name(enum spv_kind kind, uint32_t value) {
    return spv_enumerant(&spv_kinds[kind], value)->name;
}

static const char *name_of_use(const struct line *line, uint32_t index) {
    const char *name = line->uses.items[index]->name;
    return name ? name : "id";
}

static const char *integer_type_name(struct job *job, uint32_t width, bool is_signed) {
    return identifier(job, width == 32 ? "%sint" : "%sint%u", is_signed ? "" : "u", width);
}

static const char *constant_name(struct job *job, const struct line *line) {
    char text[NUMBER_TEXT_SIZE];
    if (!number_text(&line->uses.items[0]->inst, line->inst.operands, line->inst.operand_count, text))
        return NULL;
    for (char *minus; (minus = strchr(text, '-'));)
        *minus = 'n';
    return identifier(job, "%s_%s", name_of_use(line, 0), text);
}

/* What a type or a constant is, in terms of the names so far. */
static const char *description(struct job *job, const struct line *line) {
    const uint32_t *operands = line->inst.operands;
    switch (line->inst.opcode) {
    case SpvOpTypeVoid:
        return "void";
    case SpvOpTypeBool:
        return "bool";
    case SpvOpTypeInt:
        return integer_type_name(job, operands[SPV_NUMBER_WIDTH], operands[SPV_INT_SIGNED]);
    case SpvOpTypeFloat:
        return identifier(job, operands[SPV_NUMBER_WIDTH] == 32 ? "float" : "float%u",
                          operands[SPV_NUMBER_WIDTH]);
    case SpvOpTypeVector:
        return identifier(job, "v%u%s", operands[SPV_ELEMENT_COUNT], name_of_use(line, 0));
    case SpvOpTypeMatrix:
        return identifier(job, "mat%u%s", operands[SPV_ELEMENT_COUNT], name_of_use(line, 0));
    case SpvOpTypeArray:
        return identifier(job, "array_%s_%s", name_of_use(line, 0), name_of_use(line, 1));
    case SpvOpTypeRuntimeArray:
        return identifier(job, "array_%s", name_of_use(line, 0));
    case SpvOpTypePointer:
        return identifier(job, "ptr_%s_%s", enumerant_name(SpvKindStorageClass, operands[SPV_POINTER_CLASS]),
                          name_of_use(line, 0));
    case SpvOpTypeStruct:
        return "struct";
    case SpvOpTypeFunction:
        return identifier(job, "fn_%s", name_of_use(line, 0));
    case SpvOpTypeImage:
        return identifier(job, "image%s", enumerant_name(SpvKindDim, operands[SPV_IMAGE_DIM]));
    case SpvOpTypeSampler:
        return "sampler";
    case SpvOpTypeSampledImage:
        return identifier(job, "sampled_%s", name_of_use(line, 0));
    case SpvOpConstantTrue:
        return "true";
    case SpvOpConstantFalse:
        return "false";
    case SpvOpConstantNull:
        return identifier(job, "%s_null", name_of_use(line, 0));
    case SpvOpConstant:
        return constant_name(job, line);
    case SpvOpExtInstImport:
        return identifier(job, "%s", (const char *)operands);
    default:
        return NULL;
    }
}

/* The name that a line gives to the id it speaks of. glslang puts a function's signature after a '('. */
static const char *given_name(struct job *job, const struct line *line) {
    const uint32_t *operands = line->inst.operands;
    const char *name = line->inst.opcode == SpvOpEntryPoint ? (const char *)&operands[SPV_ENTRY_NAME]
                                                            : line_debug_name(line);
    if (name)
        return identifier(job, "%.*s", (int)strcspn(name, "("), name);
    if (line->inst.opcode == SpvOpDecorate && operands[SPV_DECORATE_KIND] == SpvDecorationBuiltIn)
        return enumerant_name(SpvKindBuiltIn, operands[SPV_DECORATE_VALUE]);
    return NULL;
}

/* Sets the names that one module would have on its own, which are not yet unique. */
static void propose_names(struct job *job, const struct listing *listing) {
    FOR_EACH_LINE (line, listing->lines) {
        const char *given = given_name(job, line);
        if (given && (line_debug_name(line) || !line->uses.items[0]->name))
            line->uses.items[0]->name = given;
        if (!line->name)
            line->name = description(job, line);
    }
}

static bool claim(struct name_set *set, const char *name) {
    uint32_t slot = (uint32_t)(mix_string(0, name) % set->slot_count);
    for (; set->slots[slot]; slot = (slot + 1) % set->slot_count)
        if (strcmp(set->slots[slot], name) == 0)
            return false;
    set->slots[slot] = name;
    return true;
}

static const char *unique_name(struct job *job, struct name_set *set, const char *proposal, uint32_t number) {
    char name[NAME_SIZE + 2 * NUMBER_TEXT_SIZE];
    if (proposal && claim(set, proposal))
        return proposal;
    for (uint32_t attempt = 0;; attempt++) {
        snprintf(name, sizeof name, attempt ? "%s%s%u_%u" : "%s%s%u", proposal ? proposal : "",
                 proposal ? "_" : "", number, attempt);
        const char *copy = job_copy(job, name, strlen(name) + 1, 1);
        if (!proposal || claim(set, copy))
            return copy;
    }
}

/* A description of one partner would misdescribe the other, whereas a new name does for both. */
static const char *shared_proposal(struct job *job, const struct line *line) {
    const struct line *partner = line->partner;
    if (!partner || !partner->name)
        return line->name;
    if (!line->name || strcmp(line->name, partner->name) == 0 || !description(job, line) ||
        line->inst.opcode == SpvOpTypeStruct)
        return partner->name;
    return NULL;
}

void name_ids(struct job *job, const struct listing *old, const struct listing *new) {
    struct name_set set = {.slot_count = 2 * (old->lines.count + (new ? new->lines.count : 0))};
    set.slots = JOB_NEW(job, const char *, set.slot_count);
    propose_names(job, old);
    if (new)
        propose_names(job, new);

    FOR_EACH_LINE (line, old->lines)
        if (line->inst.result)
            line->name = unique_name(job, &set, shared_proposal(job, line), line->inst.result);
    if (!new)
        return;
    uint32_t number = old->module.bound;
    FOR_EACH_LINE (line, new->lines)
        if (line->inst.result)
            line->name = line->partner ? line->partner->name : unique_name(job, &set, line->name, number++);
}

/*
 * Finds what a seed of `precise` names:
 *
 *     total  surface.depth  cells[2].tint.y  gl_Position    debug names, with a path
 *     Position                                              an output, by its built-in
 *     location:2                                            an output, by its location
 *
 * An array that is given no subscript stands for all its elements.
 */
#include "base/spelling.h"
#include "edit/entry.h"
#include "workaround/precise/reach.h"

#include <stdio.h>
#include <stdlib.h>

static const char location_prefix[] = "location:";

/* A seed that is being narrowed down, and the type of the part that it has got to. */
struct part {
    struct seed seed;
    struct edit_node *type;
};

static struct part whole_of(const struct edit *edit, uint32_t id) {
    struct edit_node *pointee = edit_pointee(edit, id);
    return (struct part){{.id = id}, pointee ? pointee : edit_type_of(edit, id)};
}

static struct part step_into(const struct edit *edit, struct part part, uint32_t index) {
    job_spend(edit->job, 1);
    part.seed.path = path_append(part.seed.path, index);
    part.type =
        edit_operand(edit, part.type, part.type->opcode == SpvOpTypeStruct ? index : SPV_ELEMENT_TYPE);
    return part;
}

static struct part any_element(const struct edit *edit, struct part part) {
    while (edit_is_array(part.type))
        part = step_into(edit, part, PATH_ANY);
    return part;
}

static uint32_t member_count(struct part part) {
    return part.type->opcode == SpvOpTypeStruct ? part.type->operand_count : 0;
}

static bool is_output(const struct edit *edit, const struct edit_node *node) {
    return node->opcode == SpvOpVariable && edit_storage_class(edit, node) == SpvStorageClassOutput &&
           edit_pointee(edit, node->result);
}

/* ---- By built-in ---- */

void find_built_in_seeds(const struct edit *edit, uint32_t built_in, seed_vector *seeds) {
    for (const struct edit_node *node = edit_first(edit, EDIT_GLOBALS); node; node = node->next) {
        if (!is_output(edit, node))
            continue;
        if (edit_decoration_value(edit, node->result, EDIT_NONE, SpvDecorationBuiltIn) == built_in)
            VECTOR_PUSH(edit->job, *seeds, (struct seed){.id = node->result});
        struct part block = any_element(edit, whole_of(edit, node->result));
        for (uint32_t i = 0; i < member_count(block); i++)
            if (edit_decoration_value(edit, block.type->result, i, SpvDecorationBuiltIn) == built_in)
                VECTOR_PUSH(edit->job, *seeds, step_into(edit, block, i).seed);
    }
}

/* GLSL's spelling is accepted too, so that one seed fits a shader with and without names. */
static void find_by_built_in_name(const struct edit *edit, const char *text, seed_vector *seeds) {
    if (strncmp(text, "gl_", strlen("gl_")) == 0)
        text += strlen("gl_");
    const struct spv_kind_info *built_ins = &spv_kinds[SpvKindBuiltIn];
    for (uint32_t i = 0; i < built_ins->enumerant_count; i++)
        if (spelling_matches(text, strlen(text), built_ins->enumerants[i].name))
            find_built_in_seeds(edit, built_ins->enumerants[i].value, seeds);
}

/* ---- By location ---- */

/* How many locations each type takes up. An array whose length is not yet known counts as one element. */
static const uint32_t *count_locations(const struct edit *edit) {
    uint32_t *counts = JOB_NEW(edit->job, uint32_t, edit->ids.count);
    for (struct edit_node *type = edit_first(edit, EDIT_GLOBALS); type; type = type->next) {
        uint32_t count = type->opcode != SpvOpTypeStruct;
        uint64_t length = 0;
        if (type->opcode == SpvOpTypeMatrix)
            length = edit_word(edit, type, SPV_ELEMENT_COUNT);
        if (type->opcode == SpvOpTypeArray &&
            !edit_integer_constant(edit, edit_word(edit, type, SPV_ELEMENT_COUNT), &length))
            length = 1;
        if (length)
            count = (uint32_t)length * counts[edit_operand(edit, type, SPV_ELEMENT_TYPE)->result];
        if (type->opcode == SpvOpTypeVector && edit_component_count(edit, type) > 2 &&
            edit_scalar_type(edit, type)->opcode != SpvOpTypeBool && edit_width(edit, type) == 64)
            count = 2;
        for (uint32_t i = 0; type->opcode == SpvOpTypeStruct && i < type->operand_count; i++)
            count += counts[edit_operand(edit, type, i)->result];
        counts[type->result] = count;
    }
    return counts;
}

/* In these stages an output is an array of vertices or primitives, whose elements share their locations. */
static bool is_per_vertex(const struct edit *edit, const struct edit_node *entry, uint32_t variable) {
    uint32_t model = edit_entry_model(edit, entry);
    return (model == SpvExecutionModelTessellationControl || model == SpvExecutionModelMeshEXT ||
            model == SpvExecutionModelMeshNV) &&
           !edit_decoration(edit, variable, EDIT_NONE, SpvDecorationPatch);
}

/* An output, or a member of an output block, and the locations that it takes up. */
struct slot {
    struct seed seed;
    uint32_t first, count;
};

typedef VECTOR(struct slot) slot_vector;

static void add_slots(const struct edit *edit, const uint32_t *counts, struct part output,
                      slot_vector *slots) {
    uint32_t first = edit_decoration_value(edit, output.seed.id, EDIT_NONE, SpvDecorationLocation);
    if (member_count(output) == 0 && first != EDIT_NONE)
        VECTOR_PUSH(edit->job, *slots, (struct slot){output.seed, first, counts[output.type->result]});
    for (uint32_t i = 0; i < member_count(output); i++) {
        struct part member = step_into(edit, output, i);
        uint32_t own = edit_decoration_value(edit, output.type->result, i, SpvDecorationLocation);
        first = own == EDIT_NONE ? first : own;
        if (first == EDIT_NONE)
            continue;
        VECTOR_PUSH(edit->job, *slots, (struct slot){member.seed, first, counts[member.type->result]});
        first += counts[member.type->result];
    }
}

static slot_vector find_slots(const struct edit *edit) {
    const uint32_t *counts = count_locations(edit);
    slot_vector slots = {0};
    for (const struct edit_node *entry = edit_first(edit, EDIT_ENTRY_POINTS); entry; entry = entry->next) {
        for (uint32_t i = edit_interface_start(edit, entry); i < entry->operand_count; i++) {
            if (!is_output(edit, edit_operand(edit, entry, i)))
                continue;
            struct part output = whole_of(edit, entry->operands[i]);
            if (edit_is_array(output.type) && is_per_vertex(edit, entry, output.seed.id))
                output = step_into(edit, output, PATH_ANY);
            add_slots(edit, counts, output, &slots);
        }
    }
    return slots;
}

/* Reads a decimal number and moves `text` past it. Returns EDIT_NONE if there is none. */
static uint32_t read_number(const char **text) {
    enum {
        MAX_DIGITS = 9
    };
    size_t digits = strspn(*text, "0123456789");
    uint32_t number = digits && digits <= MAX_DIGITS ? (uint32_t)strtoul(*text, NULL, 10) : EDIT_NONE;
    *text += digits;
    return number;
}

static void find_by_location(const struct edit *edit, const char *text, seed_vector *seeds) {
    uint32_t location = read_number(&text);
    if (location == EDIT_NONE || *text)
        return;
    slot_vector slots = find_slots(edit);
    for (uint32_t i = 0; i < slots.count; i++)
        if (location - slots.items[i].first < slots.items[i].count)
            VECTOR_PUSH(edit->job, *seeds, slots.items[i].seed);
}

/* ---- By name ---- */

/* Moves `text` past `name` if it begins so. Names may hold dots themselves, as DXC's do. */
static bool read_name(const char **text, const char *name) {
    size_t length = strlen(name);
    if (length == 0 || strncmp(*text, name, length) != 0 || !strchr(".[", (*text)[length]))
        return false;
    *text += length;
    return true;
}

static bool read_member(const struct edit *edit, const char **text, struct part *part) {
    static const char *const components[] = {"x", "y", "z", "w", "r", "g", "b", "a"};
    *part = any_element(edit, *part);
    bool is_vector = part->type->opcode == SpvOpTypeVector;
    for (uint32_t i = 0; i < (is_vector ? COUNT_OF(components) : member_count(*part)); i++) {
        uint32_t index = is_vector ? i % (COUNT_OF(components) / 2) : i;
        if (is_vector && index >= edit_component_count(edit, part->type))
            continue;
        if (read_name(text, is_vector ? components[i] : edit_name(edit, part->type->result, i))) {
            *part = step_into(edit, *part, index);
            return true;
        }
    }
    return false;
}

static bool read_subscript(const struct edit *edit, const char **text, struct part *part) {
    uint32_t index = read_number(text);
    uint32_t opcode = part->type->opcode;
    if (index == EDIT_NONE || **text != ']' ||
        !(edit_is_array(part->type) || opcode == SpvOpTypeMatrix || opcode == SpvOpTypeVector))
        return false;
    ++*text;
    *part = step_into(edit, *part, index);
    return true;
}

static void add_with_path(const struct edit *edit, const char *text, struct part part, seed_vector *seeds) {
    while (*text) {
        char mark = *text++;
        if (!(mark == '.' && read_member(edit, &text, &part)) &&
            !(mark == '[' && read_subscript(edit, &text, &part)))
            return;
    }
    VECTOR_PUSH(edit->job, *seeds, part.seed);
}

static bool can_be_seed(const struct edit_node *node) {
    return node->opcode == SpvOpVariable ||
           (node->section == EDIT_CODE && node->type && node->opcode != SpvOpFunction);
}

/* A block also goes by the name of its type, and if it has no name of its own, by those of its members. */
static void find_in(const struct edit *edit, const char *text, const struct edit_node *node,
                    seed_vector *seeds) {
    const char *name = edit_name(edit, node->result, EDIT_NONE);
    if (!*name && node->section != EDIT_GLOBALS)
        return;
    struct part part = whole_of(edit, node->result);
    uint32_t type = edit_without_arrays(edit, part.type)->result;
    bool is_block = edit_decoration(edit, type, EDIT_NONE, SpvDecorationBlock) ||
                    edit_decoration(edit, type, EDIT_NONE, SpvDecorationBufferBlock);
    if (read_name(&text, name) || (is_block && read_name(&text, edit_name(edit, type, EDIT_NONE))) ||
        (is_block && !*name && read_member(edit, &text, &part)))
        add_with_path(edit, text, part, seeds);
}

void find_seeds(const struct edit *edit, const char *text, seed_vector *seeds) {
    size_t prefix = strlen(location_prefix);
    if (strlen(text) > prefix && spelling_matches(text, prefix, location_prefix)) {
        find_by_location(edit, text + prefix, seeds);
        return;
    }
    uint32_t known = seeds->count;
    for (enum edit_section section = EDIT_GLOBALS; section <= EDIT_CODE; section++)
        for (const struct edit_node *node = edit_first(edit, section); node; node = node->next)
            if (can_be_seed(node))
                find_in(edit, text, node, seeds);
    if (seeds->count == known)
        find_by_built_in_name(edit, text, seeds);
}

/* ---- Listing ---- */

struct listing {
    char *list;
    size_t capacity;
    const char *start; /* lists only what begins with this */
    size_t start_length;
    bool is_full;
};

static void list_one(struct listing *listing, const char *first, const char *separator, const char *second) {
    static const char more[] = "and more";
    enum {
        MAX_ITEM = 100
    };
    char item[MAX_ITEM];
    int length = snprintf(item, sizeof item, " %s%s%s,", first, separator, second);
    if (listing->is_full || length >= MAX_ITEM || !(*first || *second) ||
        strncmp(item + 1, listing->start, listing->start_length) != 0 || strstr(listing->list, item))
        return;
    size_t used = strlen(listing->list);
    listing->is_full = used + (size_t)length + sizeof more + 1 >= listing->capacity;
    (void)snprintf(listing->list + used, listing->capacity - used, " %s", listing->is_full ? more : item + 1);
}

static void list_built_in(struct listing *listing, uint32_t built_in) {
    const struct spv_enumerant *enumerant = spv_enumerant(&spv_kinds[SpvKindBuiltIn], built_in);
    if (enumerant)
        list_one(listing, enumerant->name, "", "");
}

static void list_names(const struct edit *edit, struct listing *listing, const struct edit_node *node) {
    const char *name = edit_name(edit, node->result, EDIT_NONE);
    if (!*name && node->section != EDIT_GLOBALS)
        return;
    struct part part = any_element(edit, whole_of(edit, node->result));
    list_one(listing, name, "", "");
    for (uint32_t i = 0; i < member_count(part) && !listing->is_full; i++) {
        const char *member = edit_name(edit, part.type->result, i);
        if (*member && (!*name || listing->start_length || is_output(edit, node)))
            list_one(listing, name, *name ? "." : "", member);
    }
}

static void list_stripped(const struct edit *edit, struct listing *listing) {
    for (const struct edit_node *node = edit_first(edit, EDIT_GLOBALS); node; node = node->next) {
        if (!is_output(edit, node))
            continue;
        list_built_in(listing, edit_decoration_value(edit, node->result, EDIT_NONE, SpvDecorationBuiltIn));
        struct part block = any_element(edit, whole_of(edit, node->result));
        for (uint32_t i = 0; i < member_count(block); i++)
            list_built_in(listing, edit_decoration_value(edit, block.type->result, i, SpvDecorationBuiltIn));
    }
    slot_vector slots = find_slots(edit);
    for (uint32_t i = 0; i < slots.count; i++) {
        char number[sizeof "4294967295"];
        (void)snprintf(number, sizeof number, "%u", slots.items[i].first);
        list_one(listing, location_prefix, "", number);
    }
}

void list_seeds(const struct edit *edit, const char *text, char *list, size_t capacity) {
    enum {
        LIKENESS = 3
    };
    size_t length = strlen(text);
    struct listing listing = {list, capacity, text, length < LIKENESS ? length : LIKENESS, false};
    list[0] = '\0';
    for (int round = 0; round < 2; round++, listing.start_length = 0) {
        list_stripped(edit, &listing);
        for (enum edit_section section = EDIT_GLOBALS; section <= EDIT_CODE; section++)
            for (const struct edit_node *node = edit_first(edit, section); node; node = node->next)
                if (can_be_seed(node))
                    list_names(edit, &listing, node);
    }
    if (!list[0])
        (void)snprintf(list, capacity, " no names or outputs");
    else if (!listing.is_full)
        list[strlen(list) - 1] = '\0';
}

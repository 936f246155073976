/*
 * Lists every line of both modules. Two lines are kept only if they are equal word for word, with partners
 * in place of ids, and code only in an order that both sides have. Whatever the matcher did, a script
 * without changes thus proves the modules to be the same.
 */
#include "diff/script.h"

#include "diff/pairing.h"

#include <stdlib.h>

struct scribe {
    struct job *job;
    struct script script;
    struct pairing pairing;
    u32_vector identities[2];
    VECTOR(struct row) additions; /* they wait, so that in each run of changes the removals come first */
};

typedef void pair_writer(struct scribe *scribe, struct line *old, struct line *new);

static uint64_t exact_key(const struct line *line) {
    uint64_t key = mix(line->literals, line->inst.result ? identity(line) : 0);
    for (uint32_t i = 0; i < line->uses.count; i++)
        key += mix(i < ordered_use_count(line) ? i + 1 : 0, identity(line->uses.items[i]));
    return key;
}

static int compare_identities(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool have_same_uses(struct scribe *scribe, const struct line *old, const struct line *new) {
    if (old->uses.count != new->uses.count || old->uses.count == 0)
        return old->uses.count == new->uses.count;
    u32_vector *identities = scribe->identities;
    uint32_t ordered = ordered_use_count(old);
    for (int side = 0; side < 2; side++) {
        identities[side].count = 0;
        FOR_EACH_LINE (use, (side ? new : old)->uses)
            VECTOR_PUSH(scribe->job, identities[side], identity(use));
        qsort(identities[side].items + ordered, old->uses.count - ordered, sizeof(uint32_t),
              compare_identities);
    }
    return memcmp(identities[0].items, identities[1].items, old->uses.count * sizeof(uint32_t)) == 0;
}

static bool have_same_literals(struct job *job, const struct line *old, const struct line *new) {
    if (old->form != new->form || old->literals != new->literals || old->inst.opcode != new->inst.opcode ||
        old->inst.operand_count != new->inst.operand_count)
        return false;
    if (old->form == FORM_VERSION)
        return old->inst.operands[0] == new->inst.operands[0];
    struct spv_operands operands = line_operands(job, old);
    for (struct spv_operand operand; spv_next_operand(&operands, &operand);)
        if (!spv_kind_is_id(operand.kind) &&
            memcmp(old->inst.operands + operand.index, new->inst.operands + operand.index,
                   operand.word_count * sizeof(uint32_t)) != 0)
            return false;
    return true;
}

static void flush_additions(struct scribe *scribe) {
    VECTOR_APPEND(scribe->job, scribe->script.rows, scribe->additions.items, scribe->additions.count);
    scribe->additions.count = 0;
}

/* Either line may be NULL. */
static void add_lines(struct scribe *scribe, struct line *old, struct line *new) {
    if (old && new && (!old->inst.result || old->partner == new) &&
        have_same_literals(scribe->job, old, new) && have_same_uses(scribe, old, new)) {
        flush_additions(scribe);
        VECTOR_PUSH(scribe->job, scribe->script.rows, (struct row){new, MARK_KEPT});
        return;
    }
    if (old) {
        old->differs = true;
        scribe->script.removed++;
        VECTOR_PUSH(scribe->job, scribe->script.rows, (struct row){old, MARK_REMOVED});
    }
    if (new) {
        new->differs = true;
        scribe->script.added++;
        VECTOR_PUSH(scribe->job, scribe->additions, (struct row){new, MARK_ADDED});
    }
}

/* Goes through the new lines in order. An old line without a link comes as early as its own order allows. */
static void merge(struct scribe *scribe, const line_vector *old, const line_vector *new, pair_writer *add) {
    uint32_t next_old = 0;
    for (uint32_t next_new = 0;; next_new++) {
        for (; next_old < old->count; next_old++) {
            struct line *line = old->items[next_old];
            if (!line->link)
                add(scribe, line, NULL);
            else if (!line->link->shown)
                break;
        }
        if (next_new == new->count)
            return;
        struct line *line = new->items[next_new];
        line->shown = true;
        add(scribe, line->link, line);
    }
}

static void add_set(struct scribe *scribe, const line_vector *old, const line_vector *new) {
    pair_sets(&scribe->pairing, old, new, exact_key);
    link_pairs(&scribe->pairing);
    merge(scribe, old, new, add_lines);
}

/* The attachments of an id follow its definition, or the new one if it has two. */
static void add_definitions(struct scribe *scribe, struct line *old, struct line *new) {
    static const line_vector none;
    add_lines(scribe, old, new);
    if (new)
        add_set(scribe, new->partner ? &new->partner->attachments : &none, &new->attachments);
    if (old && !old->partner)
        add_set(scribe, &old->attachments, &none);
}

static void end_section(struct scribe *scribe, const char *title, const struct line *function) {
    struct script *script = &scribe->script;
    flush_additions(scribe);
    uint32_t first = script->sections.count ? VECTOR_LAST(script->sections).end : 0;
    VECTOR_PUSH(scribe->job, script->sections, (struct section){title, function, first, script->rows.count});
}

static void add_functions(struct scribe *scribe, struct line *old, struct line *new) {
    static const line_vector none;
    add_definitions(scribe, old, new);
    if (old && new) {
        pair_code(&scribe->pairing, old, new, (line_key *const[]){exact_key, NULL});
        link_pairs(&scribe->pairing);
    }
    merge(scribe, old ? &old->body : &none, new ? &new->body : &none, add_definitions);
    end_section(scribe, "function", new ? new : old);
}

static void link_partners(const struct listing *listing) {
    FOR_EACH_LINE (line, listing->lines)
        line->link = line->role == ROLE_CODE ? NULL : line->partner;
}

struct script script_between(struct job *job, const struct listing *old, const struct listing *new) {
    struct scribe scribe = {.job = job, .pairing.aligner.job = job};
    link_partners(old);
    link_partners(new);
    add_set(&scribe, &old->preamble, &new->preamble);
    end_section(&scribe, "module", NULL);
    merge(&scribe, &old->declarations, &new->declarations, add_definitions);
    end_section(&scribe, "declarations", NULL);
    merge(&scribe, &old->functions, &new->functions, add_functions);
    return scribe.script;
}

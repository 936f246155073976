/* Starting a run, and reading and comparing what it left. */
#include "interpreter/machine.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

enum {
    DEFAULT_INVOCATIONS = 4,
    DEFAULT_STEP_LIMIT = 20000000,
};

void stop(struct run *run, enum run_status status, const char *format, ...) {
    char reason[JOB_REASON_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    run->status = status;
    job_fail(&run->job, VKHONE_UNSUPPORTED, "%s", reason);
}

void unsupported(struct run *run, const struct spv_inst *inst) {
    stop(run, RUN_UNSUPPORTED, "%s is not supported", inst->info->name);
}

static void load_and_execute(struct job *job, void *context) {
    (void)job;
    struct run *run = context;
    load_module(run);
    execute_entry_point(run);
    run->status = RUN_FINISHED;
}

struct run *run_module(const void *code, size_t size, const struct run_inputs *inputs) {
    struct run *run = malloc(sizeof *run);
    if (!run)
        abort();
    *run = (struct run){.inputs = *inputs, .code = code, .size = size, .status = RUN_UNSUPPORTED};
    if (!inputs->invocations)
        run->inputs.invocations = DEFAULT_INVOCATIONS;
    if (!inputs->step_limit)
        run->inputs.step_limit = DEFAULT_STEP_LIMIT;
    job_init(&run->job, NULL);
    job_try(&run->job, load_and_execute, run);
    return run;
}

void run_destroy(struct run *run) {
    job_finish(&run->job);
    free(run);
}

enum run_status run_status(const struct run *run) {
    return run->status;
}

const char *run_reason(const struct run *run) {
    return run->job.reason;
}

uint64_t run_steps(const struct run *run) {
    return run->steps;
}

uint32_t run_result_count(const struct run *run) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < run->outputs.count; i++)
        count += run->outputs.items[i].value.state != CELL_UNDEFINED;
    for (uint32_t i = 0; i < run->written.count; i++) {
        const struct page *page = find_page(run, run->written.items[i]);
        for (uint32_t at = 0; at < PAGE_BYTES; at += sizeof(uint32_t))
            count += page->states[at] >= BYTE_DEFINED;
    }
    return count;
}

/* Reads `size` bytes of a page, which may be NULL. Unwritten bytes are taken from `initial`. */
static struct cell final_bytes(const struct page *page, const uint8_t *initial, uint32_t at, uint32_t size) {
    struct cell value = defined(0);
    for (uint32_t i = 0; i < size; i++) {
        uint8_t state = page ? page->states[at + i] : BYTE_UNWRITTEN;
        value.bits |= (uint64_t)(state == BYTE_UNWRITTEN ? initial[i] : page->bytes[at + i]) << 8 * i;
        if (state == BYTE_UNDEFINED)
            value.state = CELL_UNDEFINED;
        else if (state > BYTE_OF_NAN && value.state == CELL_DEFINED)
            value.state = CELL_SOME_NAN;
    }
    return value;
}

static struct cell final_word(const struct run *run, uint64_t address, uint32_t initial) {
    const uint8_t bytes[] = {(uint8_t)initial, (uint8_t)(initial >> 8), (uint8_t)(initial >> 16),
                             (uint8_t)(initial >> 24)};
    return final_bytes(find_page(run, address), bytes, address % PAGE_BYTES, sizeof bytes);
}

bool run_buffer_word(const struct run *run, uint32_t index, uint32_t *word) {
    struct cell value =
        final_word(run, given_buffer_address() + index * sizeof *word, run->inputs.buffer[index]);
    *word = (uint32_t)value.bits;
    return value.state != CELL_UNDEFINED;
}

static bool cell_refines(struct cell changed, struct cell original, uint32_t width) {
    if (original.state == CELL_SOME_NAN)
        return changed.state != CELL_UNDEFINED && isnan(float_value(changed.bits, width));
    return original.state == CELL_UNDEFINED ||
           (changed.state == CELL_DEFINED && changed.bits == original.bits);
}

static bool differ(const char *where, struct cell changed, struct cell original, char *text,
                   size_t capacity) {
    static const char *const notes[] = {
        [CELL_UNDEFINED] = " (undefined)", [CELL_DEFINED] = "", [CELL_SOME_NAN] = " (NaN)"};
    (void)snprintf(text, capacity, "%s has 0x%" PRIx64 "%s in place of 0x%" PRIx64 "%s", where, changed.bits,
                   notes[changed.state], original.bits, notes[original.state]);
    return false;
}

/* The size of the NaN that starts at byte `at`; 0 within one, or in the remains of one; otherwise 1. */
static uint32_t compared_size(const struct page *page, uint32_t at) {
    if (!page || page->states[at] < BYTE_OF_NAN)
        return 1;
    uint32_t size = page->states[at] - BYTE_OF_NAN;
    for (uint32_t i = 0; i < size; i++)
        if (at % size || page->states[at + i] != page->states[at])
            return 0;
    return size;
}

/* Compares the bytes that `writer`, which is one of the two runs, wrote. */
static bool memory_refines(const struct run *changed, const struct run *original, const struct run *writer,
                           char *text, size_t capacity) {
    for (uint32_t i = 0; i < writer->written.count; i++) {
        uint64_t address = writer->written.items[i];
        const struct page *written = find_page(writer, address);
        const struct page *before = find_page(original, address);
        const struct page *after = find_page(changed, address);
        for (uint32_t at = 0; at < PAGE_BYTES; at++) {
            uint32_t size = compared_size(before, at);
            if (written->states[at] == BYTE_UNWRITTEN || size == 0)
                continue;
            struct cell wanted = final_bytes(before, written->initial + at, at, size);
            struct cell found = final_bytes(after, written->initial + at, at, size);
            if (cell_refines(found, wanted, size * 8))
                continue;
            char where[PLACE_NAME_SIZE];
            print_address(address + at, where, sizeof where);
            return differ(where, found, wanted, text, capacity);
        }
    }
    return true;
}

/* Tries index `hint` first. An output that is not there is undefined; an event that is not there is 0. */
static struct cell output_at(const struct run *run, struct place place, uint32_t hint) {
    for (uint32_t i = 0; i < run->outputs.count; i++) {
        const struct output *output = &run->outputs.items[(hint + i) % run->outputs.count];
        if (memcmp(&output->place, &place, sizeof place) == 0)
            return output->value;
    }
    return place.kind == PLACE_EVENT ? defined(0) : (struct cell){0};
}

static bool outputs_refine(const struct run *changed, const struct run *original, const struct run *writer,
                           char *text, size_t capacity) {
    for (uint32_t i = 0; i < writer->outputs.count; i++) {
        const struct output *output = &writer->outputs.items[i];
        struct cell wanted = output_at(original, output->place, i);
        struct cell found = output_at(changed, output->place, i);
        if (cell_refines(found, wanted, output->type ? output->type->width : 1))
            continue;
        char name[PLACE_NAME_SIZE];
        char where[2 * PLACE_NAME_SIZE];
        print_place(output->place, name, sizeof name);
        (void)snprintf(where, sizeof where, "output %s[%u] of invocation %u", name, output->place.component,
                       output->place.invocation);
        return differ(where, found, wanted, text, capacity);
    }
    return true;
}

bool run_refines(const struct run *changed, const struct run *original, char *difference, size_t capacity) {
    if (changed->status != RUN_FINISHED) {
        (void)snprintf(difference, capacity, "it does not finish: %s", run_reason(changed));
        return false;
    }
    if (changed->divergent_push_read && !original->divergent_push_read) {
        (void)snprintf(difference, capacity, "word %u: an index into push constants is not uniform",
                       changed->divergent_push_read);
        return false;
    }
    if (changed->volatile_accesses != original->volatile_accesses)
        return differ("the count of volatile accesses", defined(changed->volatile_accesses),
                      defined(original->volatile_accesses), difference, capacity);
    return reads_no_further(changed, original, difference, capacity) &&
           outputs_refine(changed, original, original, difference, capacity) &&
           outputs_refine(changed, original, changed, difference, capacity) &&
           memory_refines(changed, original, original, difference, capacity) &&
           memory_refines(changed, original, changed, difference, capacity);
}

static void print_value(const struct output *output, FILE *file) {
    const struct id *type = output->type;
    if (output->value.state == CELL_UNDEFINED)
        (void)fputs(" undefined", file);
    else if (type->opcode == SpvOpTypeFloat)
        (void)fprintf(file, " %.*g", type->width == 64 ? 17 : 9,
                      float_value(output->value.bits, type->width));
    else if (type->is_signed)
        (void)fprintf(file, " %" PRId64, sign_extend(output->value.bits, type->width));
    else
        (void)fprintf(file, " %" PRIu64, output->value.bits);
}

static void print_outputs(const struct run *run, FILE *file) {
    for (uint32_t i = 0; i < run->outputs.count;) {
        struct place place = run->outputs.items[i].place;
        char name[PLACE_NAME_SIZE];
        print_place(place, name, sizeof name);
        (void)fprintf(file, "invocation %u: %s%s%s", place.invocation,
                      place.kind == PLACE_LOCATION ? "location " : "", name,
                      place.kind == PLACE_EVENT ? "" : " =");
        do {
            if (place.kind != PLACE_EVENT)
                print_value(&run->outputs.items[i], file);
            place.component++;
        } while (++i < run->outputs.count && memcmp(&run->outputs.items[i].place, &place, sizeof place) == 0);
        (void)fputc('\n', file);
    }
}

void run_print(const struct run *run, FILE *file) {
    print_outputs(run, file);
    for (uint32_t i = 0; i < run->written.count; i++) {
        const struct page *page = find_page(run, run->written.items[i]);
        for (uint32_t at = 0; at < PAGE_BYTES; at += sizeof(uint32_t)) {
            static const uint8_t unwritten[sizeof(uint32_t)];
            if (memcmp(page->states + at, unwritten, sizeof unwritten) == 0)
                continue;
            char where[PLACE_NAME_SIZE];
            print_address(page->address + at, where, sizeof where);
            struct cell value = final_bytes(page, page->initial + at, at, sizeof(uint32_t));
            if (value.state == CELL_UNDEFINED)
                (void)fprintf(file, "%s = undefined\n", where);
            else
                (void)fprintf(file, "%s = 0x%08" PRIx64 "\n", where, value.bits);
        }
    }
}

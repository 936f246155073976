/* Any bytes are disassembled or refused with a reason, and no control character gets into the text. */
#include "support/fuzz.h"

#include "diff/diff.h"
#include "host/text.h"

struct attempt {
    const uint8_t *data;
    size_t size;
    struct buffer text;
};

static void disassemble_both_ways(struct job *job, void *context) {
    struct attempt *attempt = context;
    disassemble(job, attempt->data, attempt->size, false, &attempt->text);
    disassemble(job, attempt->data, attempt->size, true, &attempt->text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct attempt attempt = {.data = data, .size = size};
    struct job job;
    job_init(&job, NULL);
    FUZZ_REQUIRE(job_try(&job, disassemble_both_ways, &attempt) || *job.reason);
    job_finish(&job);
    for (size_t i = 0, length; i < attempt.text.length; i += length) {
        const char *next = attempt.text.text + i;
        length = *next == '\n' || *next == '\t' ? 1 : text_printable_length(next, attempt.text.length - i);
        FUZZ_REQUIRE(length > 0);
    }
    buffer_free(&attempt.text);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return fuzz_mutate_module(data, size, capacity, seed);
}

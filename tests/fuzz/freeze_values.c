/* Any text as values to freeze. What is accepted keeps to the limits, and its words can be written back. */
#include "support/fuzz.h"

#include "passes/freeze_values.h"

#include <string.h>

static void check_word(struct job *job, struct frozen_word word) {
    char text[sizeof(struct frozen_word_text) + sizeof "=0"];
    (void)snprintf(text, sizeof text, "%s=0", frozen_word_text(word).text);
    FUZZ_REQUIRE(vkhone_check_values(text, NULL, 0) == VKHONE_OK);
    struct frozen_word again = freeze_values_parse(job, text).items[0].items[0].word;
    FUZZ_REQUIRE(frozen_same_block(again, word) && again.offset == word.offset);
}

static void parse(struct job *job, void *text) {
    frozen_variants variants = freeze_values_parse(job, text);
    FUZZ_REQUIRE(variants.count <= FREEZE_MAX_VARIANTS);
    for (uint32_t i = 0; i < variants.count; i++) {
        FUZZ_REQUIRE(variants.items[i].count > 0 && variants.items[i].count <= FREEZE_MAX_WORDS);
        for (uint32_t j = 0; j < variants.items[i].count; j++)
            check_word(job, variants.items[i].items[j].word);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    FUZZ_REQUIRE(text);
    struct job job;
    job_init(&job, NULL);
    bool is_read = job_try(&job, parse, text);
    FUZZ_REQUIRE(is_read || (job.status == VKHONE_BAD_OPTIONS && *job.reason));
    FUZZ_REQUIRE(is_read == (vkhone_check_values(text, NULL, 0) == VKHONE_OK));
    job_finish(&job);
    free(text);
    return 0;
}

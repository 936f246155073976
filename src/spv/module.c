#include "spv/module.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void spv_malformed(struct job *job, uint32_t word, const char *format, ...) {
    char fault[JOB_REASON_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    job_fail(job, VKHONE_MALFORMED, "word %u: %s", word, fault);
}

static const uint32_t *host_order_words(struct job *job, const void *code, uint32_t word_count) {
    uint32_t magic;
    memcpy(&magic, code, sizeof magic);
    if (magic == SPV_MAGIC && (uintptr_t)code % sizeof magic == 0)
        return code;
    if (magic != SPV_MAGIC && __builtin_bswap32(magic) != SPV_MAGIC)
        spv_malformed(job, SPV_HEADER_MAGIC, "0x%08x is not SPIR-V's magic number", magic);

    uint32_t *words = job_copy(job, code, word_count, sizeof *words);
    for (uint32_t i = 0; magic != SPV_MAGIC && i < word_count; i++)
        words[i] = __builtin_bswap32(words[i]);
    return words;
}

struct spv_module spv_open(struct job *job, const void *code, size_t size) {
    if (size > SPV_MAX_BYTES)
        job_fail(job, VKHONE_OVER_LIMIT, "the module exceeds the size limit of %d MiB", SPV_MAX_BYTES >> 20);
    uint32_t word_count = (uint32_t)(size / sizeof(uint32_t));
    if (word_count < SPV_HEADER_WORDS)
        spv_malformed(job, word_count, "the module ends within its header");
    const uint32_t *words = host_order_words(job, code, word_count);
    if (size % sizeof(uint32_t))
        spv_malformed(job, word_count, "the module ends in the middle of a word");

    struct spv_module module = {words, word_count, words[SPV_HEADER_VERSION], words[SPV_HEADER_BOUND]};
    if (module.version & 0xff0000ff || module.version >> 16 == 0)
        spv_malformed(job, SPV_HEADER_VERSION, "0x%08x is not a version number", module.version);
    if (module.version > SPV_VERSION_1_6)
        job_fail(job, VKHONE_UNSUPPORTED, "SPIR-V %u.%u is newer than 1.6", module.version >> 16,
                 module.version >> 8 & 0xff);
    if (module.bound == 0)
        spv_malformed(job, SPV_HEADER_BOUND, "the id bound is 0");
    if (module.bound > SPV_MAX_BOUND)
        job_fail(job, VKHONE_OVER_LIMIT, "the id bound %u exceeds the limit of %d", module.bound,
                 SPV_MAX_BOUND);
    return module;
}

void spv_reject(struct job *job, const struct spv_module *module, uint32_t offset) {
    const uint32_t *words = module->words + offset;
    uint32_t length = words[0] >> SPV_WORD_COUNT_SHIFT;
    const struct spv_opcode *info = spv_opcode(words[0] & SPV_OPCODE_MASK);
    const char *name = info ? info->name : "an instruction";
    if (length == 0)
        spv_malformed(job, offset, "%s has a length of 0", name);
    if (length > module->word_count - offset)
        spv_malformed(job, offset, "%s of %u words runs past the end of the module", name, length);
    if (!info)
        job_fail(job, VKHONE_UNSUPPORTED, "word %u: unknown opcode %u", offset, words[0] & SPV_OPCODE_MASK);
    if (length < 1U + info->has_type + info->has_result + info->required)
        spv_malformed(job, offset, "%s has too few operands", name);
    spv_malformed(job, offset, "%s has an id outside the bound of %u", name, module->bound);
}

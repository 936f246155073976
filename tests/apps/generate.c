/*
 * generate MODEL TOKENS FILE: feeds llama.cpp a fixed sequence, a token at a time, and writes all logits to
 * FILE.
 *
 * Prints the CPU time that the driver's threads took for a token. The calling thread's is left out, because
 * llama.cpp spins there while it waits for the device.
 */
#include <llama.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    CONTEXT_TOKENS = 256,
    WARM_UP_TOKENS = 2, /* these wait for pipelines to compile */
    ALL_LAYERS = 99,
};

static void log_errors(enum ggml_log_level level, const char *text, void *unused) {
    (void)unused;
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, stderr);
}

static double milliseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double driver_milliseconds(void) {
    return milliseconds(CLOCK_PROCESS_CPUTIME_ID) - milliseconds(CLOCK_THREAD_CPUTIME_ID);
}

static struct llama_context *open_context(struct llama_model *model) {
    struct llama_context_params parameters = llama_context_default_params();
    parameters.n_ctx = CONTEXT_TOKENS;
    parameters.n_threads = parameters.n_threads_batch = 1;
    parameters.flash_attn_type = LLAMA_FLASH_ATTN_TYPE_ENABLED;
    return llama_init_from_model(model, parameters);
}

static bool generate(struct llama_context *context, int first, int count, FILE *output) {
    int vocabulary = llama_vocab_n_tokens(llama_model_get_vocab(llama_get_model(context)));
    for (int i = first; i < first + count; i++) {
        llama_token token = (i * 37 + 11) % vocabulary;
        if (llama_decode(context, llama_batch_get_one(&token, 1)) != 0 ||
            fwrite(llama_get_logits_ith(context, -1), sizeof(float) * vocabulary, 1, output) != 1)
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    int count = argc == 4 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > CONTEXT_TOKENS - WARM_UP_TOKENS)
        return 2;
    llama_log_set(log_errors, NULL);
    llama_backend_init();
    struct llama_model_params parameters = llama_model_default_params();
    parameters.n_gpu_layers = ALL_LAYERS;
    struct llama_model *model = llama_model_load_from_file(argv[1], parameters);
    struct llama_context *context = model ? open_context(model) : NULL;
    FILE *output = fopen(argv[3], "wb");
    if (!context || !output || !generate(context, 0, WARM_UP_TOKENS, output))
        return 1;

    double driver_start = driver_milliseconds();
    if (!generate(context, WARM_UP_TOKENS, count, output))
        return 1;
    printf("ms a token: %.3f\n", (driver_milliseconds() - driver_start) / count);
    llama_free(context);
    llama_model_free(model);
    return fclose(output) != 0;
}

/*
 * vkhone_measure PASSES OUT_DIR FILE...: times an optimizer in process, on one thread's CPU clock.
 *
 * PASSES is a pass list for vkhone, or -O or -Os for spirv-opt. The first line printed is the version.
 * Then each file gets a JSON object, empty if the optimizer refused it, and an output of the same name.
 */
#include "host/workspace.h"
#include "peer.h"
#include "support/file.h"
#include "support/ledger.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Both optimizers repeat a module this often, unless they have taken this long over it. */
enum {
    MAX_RUNS = 5,
    PATIENCE_US = 50000,
    KEPT_HEAP_SIZE = 1 << 30,
    LARGEST_HEAP_BLOCK = 32 << 20,
};

static double now_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* Each returns the microseconds of one run, or -1. */
static double run_peer(const struct test_file *file, const char *flag, const char *output) {
    struct peer *peer = peer_create(strcmp(flag, "-Os") == 0);
    size_t size;
    double start = now_us();
    const uint32_t *code = peer_run(peer, file->bytes, file->size, &size);
    double time = now_us() - start;
    if (code && output)
        test_file_write(output, code, size);
    peer_destroy(peer);
    return code ? time : -1;
}

static double run_vkhone(const struct test_file *file, const char *passes) {
    static struct workspace workspace; /* as in the layer and in `vkhone opt` */
    vkhone_options options = {.struct_size = sizeof options, .passes = passes};
    options.allocator = workspace_allocator(&workspace);
    double start = now_us();
    vkhone_result *result = vkhone_optimize(file->bytes, file->size, &options);
    bool is_optimized = vkhone_result_status(result) == VKHONE_OK;
    vkhone_result_destroy(result);
    return is_optimized ? now_us() - start : -1;
}

/* One more run, untimed, gives the output, the peak memory and the rewrites. */
static void describe(const struct test_file *file, const char *passes, const char *output) {
    struct ledger ledger = {0};
    vkhone_options options = {.struct_size = sizeof options, .passes = passes};
    options.allocator = ledger_allocator(&ledger);
    vkhone_result *result = vkhone_optimize(file->bytes, file->size, &options);
    size_t size;
    const uint32_t *code = vkhone_result_code(result, &size);
    test_file_write(output, code, size);
    printf(", \"peak\": %zu, \"rewrites\": {", ledger.peak_bytes);
    const vkhone_pass_info *pass;
    for (size_t i = 0; (pass = vkhone_pass(i)); i++)
        printf("%s\"%s\": %u", i ? ", " : "", pass->name, vkhone_result_rewrites(result, pass->name));
    printf("}");
    vkhone_result_destroy(result);
}

static void measure(const struct test_file *file, const char *passes, const char *output) {
    bool is_peer = *passes == '-';
    double first = is_peer ? run_peer(file, passes, output) : run_vkhone(file, passes);
    if (first < 0)
        return;
    double best = first, total = first;
    for (int runs = 1; runs < MAX_RUNS && total < PATIENCE_US; runs++) {
        double time = is_peer ? run_peer(file, passes, NULL) : run_vkhone(file, passes);
        best = time < best ? time : best;
        total += time;
    }
    printf("\"first\": %.2f, \"best\": %.2f", first, best);
    if (!is_peer)
        describe(file, passes, output);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: vkhone_measure PASSES OUT_DIR FILE...\n", stderr);
        return 2;
    }
    /* As in `vkhone opt`, freed memory stays with the process; the peer gains from that too. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_SIZE);
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    puts(argv[1][0] == '-' ? peer_version() : vkhone_version());
    for (int i = 3; i < argc; i++) {
        char output[4096];
        snprintf(output, sizeof output, "%s/%s", argv[2], basename(argv[i]));
        struct test_file file = test_file_read(argv[i]);
        printf("{");
        measure(&file, argv[1], output);
        printf("}\n");
        fflush(stdout);
        free(file.bytes);
    }
    return 0;
}

/* The cache gives back what was put in or nothing, whatever happens to its files. */
#include "fixture.h"

#include "cache/cache.h"
#include "cache/folder.h"
#include "support/file.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CODE_WORDS = 256,
    ENTRY_SIZE = sizeof(struct cache_entry_header) + CODE_WORDS * sizeof(uint32_t) + 2,
    SMALL_LIMIT = 20 * ENTRY_SIZE,
    LARGE_LIMIT = 1 << 30,
    PROCESSES = 8,
    THREADS = 16,
    NOBODY = 65534,
};

static const struct log warnings = {LOG_LEVEL_WARN};

static struct hash key_of(uint32_t number) {
    return hash_bytes(&number, sizeof number);
}

static struct cache_entry *make_entry(uint32_t number) {
    struct cache_entry *entry = cache_entry_allocate(ENTRY_SIZE);
    memset(cache_entry_file(entry), 0, ENTRY_SIZE);
    entry->header = (struct cache_entry_header){.key = key_of(number),
                                                .code_size = CODE_WORDS * sizeof(uint32_t),
                                                .reason_size = 1,
                                                .warnings_size = 1};
    for (uint32_t i = 0; i < CODE_WORDS; i++)
        entry->code[i] = number + i;
    cache_entry_seal(entry);
    return entry;
}

static bool add(struct disk_cache *cache, uint32_t number) {
    struct cache_entry *entry = make_entry(number);
    bool added = disk_cache_add(cache, entry);
    cache_entry_release(entry);
    return added;
}

/* A wrong entry ends the process, on whichever thread. */
static bool is_right(struct cache_entry *entry, uint32_t number) {
    for (uint32_t i = 0; entry && i < CODE_WORDS; i++) {
        if (entry->code[i] != number + i)
            abort();
    }
    bool found = entry != NULL;
    cache_entry_release(entry);
    return found;
}

static bool has(const struct disk_cache *cache, uint32_t number) {
    return is_right(disk_cache_find(cache, key_of(number)), number);
}

static const char *path_of(uint32_t number) {
    static char path[64];
    strcpy(stpcpy(stpcpy(path, "cache/"), hash_text(key_of(number)).digits), CACHE_ENTRY_SUFFIX);
    return path;
}

static struct cache_usage usage_now(void) {
    struct cache_usage usage;
    assert_int_equal(cache_folder_usage("cache", &usage), 0);
    return usage;
}

static void the_key_covers_every_option(void **state) {
    const vkhone_spec_value one = {0, 4, 1}, two = {0, 4, 2}, other = {1, 4, 1};
    const vkhone_options options[] = {
        {0},
        {.passes = "size"},
        {.flags = VKHONE_SPECIALIZE},
        {.missing_features = VKHONE_FEATURE_DEMOTE_TO_HELPER},
        {.entry_point = "main"},
        {.entry_point = "other"},
        {.entry_point_stage = VK_SHADER_STAGE_VERTEX_BIT},
        {.spec_values = &one, .spec_value_count = 1},
        {.spec_values = &two, .spec_value_count = 1},
        {.spec_values = &other, .spec_value_count = 1},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        assert_false(hash_equal(cache_key(key_of(0), &options[i]), cache_key(key_of(1), &options[i])));
        for (size_t j = 0; j < i; j++)
            assert_false(hash_equal(cache_key(key_of(0), &options[i]), cache_key(key_of(0), &options[j])));
    }
}

static void no_altered_or_truncated_entry_is_believed(void **state) {
    struct disk_cache cache;
    disk_cache_init(&cache, "cache", LARGE_LIMIT, &warnings);
    add(&cache, 1);
    struct test_file file = test_file_read(path_of(1));
    int descriptor = open(path_of(1), O_WRONLY);
    for (size_t i = 0; i < file.size; i++) {
        char flipped = (char)(((char *)file.bytes)[i] ^ 1);
        assert_int_equal(pwrite(descriptor, &flipped, 1, (off_t)i), 1);
        assert_false(has(&cache, 1));
        assert_int_equal(ftruncate(descriptor, (off_t)i), 0);
        assert_false(has(&cache, 1));
        assert_int_equal(pwrite(descriptor, file.bytes, file.size, 0), file.size);
    }
    assert_true(has(&cache, 1));
    assert_int_equal(pwrite(descriptor, "", 1, (off_t)file.size), 1);
    assert_false(has(&cache, 1));
    close(descriptor);

    test_file_write(path_of(2), file.bytes, file.size);
    assert_int_equal(mkfifo(path_of(3), S_IRWXU), 0);
    for (uint32_t number = 1; number <= 3; number++)
        assert_true(!has(&cache, number) && add(&cache, number) && has(&cache, number));
    free(file.bytes);
}

static void files_are_private(void **state) {
    mode_t mask = umask(0);
    struct disk_cache cache;
    disk_cache_init(&cache, "cache", LARGE_LIMIT, &warnings);
    add(&cache, 1);
    umask(mask);
    const char *paths[] = {"cache", "cache/" CACHE_LEDGER_NAME, path_of(1)};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct stat status;
        assert_int_equal(stat(paths[i], &status), 0);
        assert_int_equal(status.st_mode & (S_IRWXG | S_IRWXO), 0);
    }
}

static void another_users_entry_is_not_believed(void **state) {
    struct disk_cache cache;
    disk_cache_init(&cache, "cache", LARGE_LIMIT, &warnings);
    add(&cache, 1);
    if (chown(path_of(1), NOBODY, NOBODY) != 0) {
        print_message("only root can give a file away\n");
        skip();
    }
    assert_false(has(&cache, 1));
}

static void the_least_recently_used_go_first(void **state) {
    struct disk_cache cache;
    for (uint32_t number = 0; number < 100; number++) {
        disk_cache_init(&cache, "cache", SMALL_LIMIT, &warnings);
        add(&cache, number);
        const struct timespec long_ago[2] = {{.tv_sec = number}, {.tv_sec = number}};
        utimensat(AT_FDCWD, path_of(number), long_ago, 0);
        assert_true(has(&cache, 0));
        disk_cache_finish(&cache);
        assert_in_range(usage_now().bytes, 1, SMALL_LIMIT);
        if (number == 0)
            write_text("cache/notes.txt", "not ours");
        if (number == 50)
            write_text("cache/" CACHE_LEDGER_NAME, "damaged, and rather long");
    }
    assert_true(has(&cache, 85) && !has(&cache, 75) && !has(&cache, 1));

    disk_cache_init(&cache, "cache", SMALL_LIMIT / 2, &warnings);
    disk_cache_finish(&cache);
    assert_in_range(usage_now().bytes, 1, SMALL_LIMIT / 2);

    struct cache_usage before = usage_now(), removed;
    assert_int_equal(cache_folder_clear("cache", &removed), 0);
    assert_memory_equal(&before, &removed, sizeof before);
    assert_int_equal(usage_now().bytes, 0);
    assert_int_equal(count_lines("cache/notes.txt", "not ours"), 1);
}

static void memory_keeps_the_most_recently_used(void **state) {
    static struct memory_cache cache;
    memory_cache_init(&cache, SMALL_LIMIT);
    for (uint32_t number = 0; number < 3000; number++) {
        struct cache_entry *entry = make_entry(number);
        memory_cache_add(&cache, entry);
        cache_entry_release(entry);
        assert_true(is_right(memory_cache_find(&cache, key_of(0)), 0));
    }
    assert_true(is_right(memory_cache_find(&cache, key_of(2981)), 2981));
    assert_false(is_right(memory_cache_find(&cache, key_of(2980)), 2980));
    memory_cache_finish(&cache);
}

static void a_locked_ledger_makes_no_shader_wait(void **state) {
    struct disk_cache cache;
    disk_cache_init(&cache, "cache", SMALL_LIMIT, &warnings);
    add(&cache, 0);
    int ledger = open("cache/" CACHE_LEDGER_NAME, O_RDONLY);
    assert_int_equal(flock(ledger, LOCK_EX), 0);
    for (uint32_t number = 1; number < 40; number++)
        assert_true(add(&cache, number));
    close(ledger);
    disk_cache_finish(&cache);
    assert_in_range(usage_now().bytes, 1, SMALL_LIMIT);
}

static void wait_for_success(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

/* Returns whether the cache refused new entries, and still gave the old one. */
static bool stays_readable(void) {
    struct disk_cache cache;
    disk_cache_init(&cache, "cache", LARGE_LIMIT, &warnings);
    return !add(&cache, 2) && !add(&cache, 3) && !has(&cache, 2) && has(&cache, 1);
}

static void a_full_or_read_only_folder_costs_one_warning(void **state) {
    struct disk_cache cache;
    disk_cache_init(&cache, "cache", LARGE_LIMIT, &warnings);
    add(&cache, 1);
    pid_t child = fork();
    if (child == 0)
        _exit(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ENTRY_SIZE / 2, ENTRY_SIZE / 2}) || !stays_readable());
    wait_for_success(child);
    assert_int_equal(count_lines("log", ""), 1);
    assert_int_equal(usage_now().bytes, ENTRY_SIZE);

    assert_int_equal(chmod(".", ACCESSPERMS) | chmod("cache", S_IRUSR | S_IXUSR | S_IXOTH), 0);
    child = fork();
    if (child == 0) /* root may write anywhere */
        _exit((geteuid() == 0 && (chown(path_of(1), NOBODY, NOBODY) || setgid(NOBODY) || setuid(NOBODY))) ||
              !stays_readable());
    wait_for_success(child);
    assert_int_equal(count_lines("log", "cannot write to the cache folder"), 2);
    chmod("cache", S_IRWXU);
}

static atomic_uint hits, seeds;

static void *churn(void *cache) {
    uint64_t random = (uint64_t)getpid() * THREADS + seeds++;
    for (int i = 0; i < 60; i++) {
        random = hash_bytes(&random, sizeof random).low;
        uint32_t number = (uint32_t)(random % 60);
        if (has(cache, number))
            hits++;
        else if (!add(cache, number))
            abort();
    }
    return NULL;
}

static _Noreturn void churn_in_threads(bool for_ever) {
    struct disk_cache cache;
    disk_cache_init(&cache, "cache", SMALL_LIMIT, &warnings);
    if (for_ever) {
        for (;;)
            churn(&cache);
    }
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, &cache);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    disk_cache_finish(&cache);
    _exit(hits == 0);
}

static pid_t start_churning(bool for_ever) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        churn_in_threads(for_ever);
    return child;
}

static void processes_share_a_cache_that_evicts_while_some_are_killed(void **state) {
    pid_t children[PROCESSES];
    for (int i = 0; i < PROCESSES; i++)
        children[i] = start_churning(false);
    for (int i = 0; i < 20; i++) {
        pid_t victim = start_churning(true);
        usleep(2000 + 300 * i);
        kill(victim, SIGKILL);
        int status = 0;
        waitpid(victim, &status, 0);
        assert_int_equal(WTERMSIG(status), SIGKILL);
    }
    for (int i = 0; i < PROCESSES; i++)
        wait_for_success(children[i]);
    /* What the killed never charged is found by the next eviction. */
    wait_for_success(start_churning(false));
    assert_in_range(usage_now().bytes, 1, SMALL_LIMIT);
    assert_int_equal(count_lines("log", ""), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAYER_TEST(the_key_covers_every_option),
        LAYER_TEST(no_altered_or_truncated_entry_is_believed),
        LAYER_TEST(files_are_private),
        LAYER_TEST(another_users_entry_is_not_believed),
        LAYER_TEST(the_least_recently_used_go_first),
        LAYER_TEST(memory_keeps_the_most_recently_used),
        LAYER_TEST(a_locked_ledger_makes_no_shader_wait),
        LAYER_TEST(a_full_or_read_only_folder_costs_one_warning),
        LAYER_TEST(processes_share_a_cache_that_evicts_while_some_are_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

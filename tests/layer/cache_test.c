/* The cache gives back what was put in or nothing, whatever happens to its files. */
#include "fixture.h"

#include "cache/cache.h"
#include "cache/folder.h"
#include "cache/store.h"
#include "os/strings.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CODE_WORDS = 256,
    ENTRY_SIZE = sizeof(struct cache_entry_header) + CODE_WORDS * sizeof(uint32_t) + 2,
    SMALL_LIMIT = 64 << 10,
    MEDIUM_LIMIT = 1 << 20,
    LARGE_LIMIT = 1 << 30,
    PROCESSES = 8,
    THREADS = 16,
    NOBODY = 65534,
};

#define INDEX "cache/" CACHE_INDEX_NAME
#define SEGMENTS "cache/*" CACHE_SEGMENT_SUFFIX

static const struct log warnings = {.level = LOG_LEVEL_WARN};
static struct disk_cache cache;

static struct hash key_of(uint32_t number) {
    return hash_bytes(&number, sizeof number);
}

static struct cache_entry *make_entry(uint32_t number) {
    struct cache_entry *entry = cache_entry_allocate(ENTRY_SIZE);
    memset(cache_entry_bytes(entry), 0, ENTRY_SIZE);
    entry->header = (struct cache_entry_header){.key = key_of(number),
                                                .code_size = CODE_WORDS * sizeof(uint32_t),
                                                .reason_size = 1,
                                                .warnings_size = 1};
    for (uint32_t i = 0; i < CODE_WORDS; i++)
        entry->code[i] = number + i;
    cache_entry_seal(entry);
    return entry;
}

/* As a new process would find it. */
static void start_run(uint64_t limit) {
    disk_cache_init(&cache, "cache", limit, &warnings);
    disk_cache_tidy(&cache);
}

static void start_next_run(uint64_t limit) {
    disk_cache_finish(&cache);
    start_run(limit);
}

static void tidy_fully(void) {
    for (int i = 0; cache.is_untidy; i++) {
        assert_in_range(i, 0, 100000);
        disk_cache_tidy(&cache);
    }
}

static int setup(void **state) {
    int result = fixture_setup(state);
    start_run(LARGE_LIMIT);
    return result;
}

static int teardown(void **state) {
    disk_cache_finish(&cache);
    return fixture_teardown(state);
}

#define CACHE_TEST(function) cmocka_unit_test_setup_teardown(function, setup, teardown)

/* The entry may wait for its batch. */
static bool offer(uint32_t number) {
    struct cache_entry *entry = make_entry(number);
    bool added = disk_cache_add(&cache, entry);
    cache_entry_release(entry);
    return added;
}

static bool add(uint32_t number) {
    offer(number);
    disk_cache_flush(&cache);
    return !cache.is_failing;
}

static void add_all(uint32_t first, uint32_t end) {
    for (uint32_t number = first; number < end; number++)
        assert_true(offer(number));
    disk_cache_flush(&cache);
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

static bool has(uint32_t number) {
    return is_right(disk_cache_find(&cache, key_of(number)), number);
}

static const char *only_segment(void) {
    static char path[64];
    glob_t found;
    assert_int_equal(glob(SEGMENTS, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    (void)snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static size_t count_files(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

/* What du would say on a file system with blocks of the usual size. */
static uint64_t space_taken(void) {
    uint64_t blocks = 1;
    glob_t found;
    assert_int_equal(glob("cache/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        assert_int_equal(stat(found.gl_pathv[i], &status), 0);
        blocks += cache_blocks((uint64_t)status.st_size);
    }
    globfree(&found);
    return blocks * CACHE_BLOCK_SIZE;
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
    add(1);
    struct test_file file = test_file_read(only_segment());
    int descriptor = open(only_segment(), O_WRONLY);
    for (size_t i = 0; i < file.size; i++) {
        char flipped = (char)(((char *)file.bytes)[i] ^ 1);
        assert_int_equal(pwrite(descriptor, &flipped, 1, (off_t)i), 1);
        assert_false(has(1));
        assert_int_equal(ftruncate(descriptor, (off_t)i), 0);
        assert_false(has(1));
        assert_int_equal(pwrite(descriptor, file.bytes, file.size, 0), file.size);
    }
    assert_true(has(1));
    free(file.bytes);

    /* The next entry takes the place to which the first one's slot leads. */
    assert_int_equal(ftruncate(descriptor, 0), 0);
    close(descriptor);
    assert_true(add(2) && has(2) && !has(1));

    const char *segment = only_segment();
    assert_int_equal(unlink(segment) | mkfifo(segment, S_IRWXU), 0);
    assert_true(!has(2) && add(2) && has(2));
}

static void a_damaged_or_missing_index_starts_the_cache_afresh(void **state) {
    for (int damage = 0; damage < 3; damage++) {
        start_next_run(SMALL_LIMIT);
        add_all(0, 100);
        if (damage == 0)
            write_text(INDEX, "short");
        else if (damage == 1)
            write_text(INDEX, "%*s", 5 * INDEX_BUCKET_SIZE + 1, "long");
        else
            unlink(INDEX);
        assert_true(!has(99) && add(99) && has(99));
        tidy_fully();
        assert_int_equal(count_files(SEGMENTS), 1);
        assert_int_equal(usage_now().entries, 1);
    }
}

static void files_are_private(void **state) {
    mode_t mask = umask(0);
    add(1);
    umask(mask);
    const char *paths[] = {"cache", INDEX, only_segment()};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct stat status;
        assert_int_equal(stat(paths[i], &status), 0);
        assert_int_equal(status.st_mode & (S_IRWXG | S_IRWXO), 0);
    }
}

static void another_users_entry_is_not_believed(void **state) {
    add(1);
    if (chown(only_segment(), NOBODY, NOBODY) != 0) {
        print_message("only root can give a file away\n");
        skip();
    }
    assert_false(has(1));
}

static void many_entries_are_all_found_and_take_few_files_and_little_space(void **state) {
    const uint32_t count = 20000;
    add_all(0, count);
    start_next_run(LARGE_LIMIT);
    for (uint32_t number = 0; number < count; number++)
        assert_true(has(number));
    assert_int_equal(usage_now().entries, count);
    assert_in_range(count_files("cache/*"), 2, 30);
    assert_in_range(space_taken(), 1, (uint64_t)count * ENTRY_SIZE * 11 / 10);
}

static void the_limit_holds_after_each_entry_and_what_is_in_use_stays(void **state) {
    for (uint32_t number = 0; number < 300; number++) {
        start_next_run(SMALL_LIMIT);
        assert_true(add(number) && has(0));
        disk_cache_flush(&cache);
        assert_in_range(space_taken(), 1, SMALL_LIMIT);
    }
    assert_true(has(280) && !has(200) && !has(1));
}

static void a_lowered_limit_is_reached_in_steps_while_caching_goes_on(void **state) {
    start_next_run(MEDIUM_LIMIT);
    add_all(0, 2000);
    disk_cache_finish(&cache);

    /* A step whose time is already up removes one file. */
    struct store store;
    assert_int_equal(store_open(&store, "cache", MEDIUM_LIMIT / 2, false), 0);
    size_t files = count_files(SEGMENTS);
    assert_int_equal(store_tidy(&store, 0), EAGAIN);
    assert_int_equal(count_files(SEGMENTS), files - 1);
    store_close(&store);

    disk_cache_init(&cache, "cache", SMALL_LIMIT, &warnings);
    for (uint32_t number = 2000; number < 2020; number++) {
        uint64_t before = space_taken();
        assert_true(add(number) && has(number));
        assert_in_range(space_taken(), before - MEDIUM_LIMIT / 16, before);
    }

    tidy_fully();
    assert_in_range(space_taken(), 1, SMALL_LIMIT);
}

static void write_released_layout(uint32_t count) {
    (void)mkdir("cache", S_IRWXU);
    for (uint32_t number = 0; number <= count; number++) {
        char *path = string_printf("cache/%s.entry%s", hash_text(key_of(number)).digits,
                                   number == count ? FILE_TEMPORARY_MARK "aB3xYz" : "");
        write_text(path, "old");
        free(path);
    }
    write_text("cache/ledger", "old");
    write_text("cache/notes.entry", "not ours");
}

static void the_released_layout_is_swept_away(void **state) {
    write_released_layout(300);
    add(1);
    tidy_fully();
    assert_int_equal(count_files("cache/*"), 3);

    write_released_layout(300); /* by a release that shares the folder */
    start_next_run(LARGE_LIMIT);
    tidy_fully();
    assert_int_equal(count_files("cache/*"), 3);
    assert_true(has(1));
}

static void clearing_removes_both_layouts_and_caching_goes_on(void **state) {
    add_all(0, 10);
    assert_true(has(1));
    write_released_layout(5);
    struct cache_usage before = usage_now(), removed;
    assert_int_equal(before.entries, 15);
    assert_int_equal(cache_folder_clear("cache", &removed), 0);
    assert_memory_equal(&before, &removed, sizeof before);
    assert_int_equal(count_files("cache/*"), 1);
    assert_int_equal(count_lines("cache/notes.entry", "not ours"), 1);
    assert_true(!has(1) && add(1) && has(1));

    assert_int_equal(rename("cache", "moved"), 0);
    assert_true(add(2) && has(2));
}

static void memory_keeps_the_most_recently_used(void **state) {
    static struct memory_cache memory;
    memory_cache_init(&memory, (size_t)20 * ENTRY_SIZE);
    for (uint32_t number = 0; number < 3000; number++) {
        struct cache_entry *entry = make_entry(number);
        memory_cache_add(&memory, entry);
        cache_entry_release(entry);
        assert_true(is_right(memory_cache_find(&memory, key_of(0)), 0));
    }
    assert_true(is_right(memory_cache_find(&memory, key_of(2981)), 2981));
    assert_false(is_right(memory_cache_find(&memory, key_of(2980)), 2980));
    memory_cache_finish(&memory);
}

static void a_locked_index_makes_no_shader_wait(void **state) {
    add(0);
    int index = open(INDEX, O_RDONLY);
    assert_int_equal(flock(index, LOCK_EX), 0);
    for (uint32_t number = 1; number < 200; number++)
        assert_true(offer(number) && has(0));
    close(index);
    start_next_run(LARGE_LIMIT);
    assert_int_equal(usage_now().entries, 200);
}

static void caching_goes_on_after_descriptors_ran_out(void **state) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}), 0);
    bool was_added = add(1);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_true(!was_added && offer(2) && has(2));
    assert_int_equal(count_lines("log", ""), 0);
}

static void a_descriptor_that_the_application_took_over_is_left_alone(void **state) {
    assert_true(add(1) && has(1));
    int taken = (int)cache.index.file.handle, own = open("save", O_WRONLY | O_CREAT, S_IRWXU);
    assert_int_equal(dup2(own, taken), taken);
    assert_true(has(1) && add(2) && has(2));
    start_next_run(LARGE_LIMIT);
    assert_int_equal(lseek(taken, 0, SEEK_END), 0);
    assert_int_equal(close(taken) | close(own), 0);
}

static void wait_for_success(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

/* Returns whether the cache refused new entries, and still gave the old one. */
static bool stays_readable(void) {
    start_next_run(LARGE_LIMIT);
    return !add(2) && !add(3) && !has(2) && has(1);
}

static bool outlasts_a_full_disk(void) {
    struct rlimit usual;
    return getrlimit(RLIMIT_FSIZE, &usual) == 0 &&
           setrlimit(RLIMIT_FSIZE, &(struct rlimit){ENTRY_SIZE * 3 / 2, usual.rlim_max}) == 0 &&
           stays_readable() && setrlimit(RLIMIT_FSIZE, &usual) == 0 && add(4) && has(4);
}

static void a_full_or_read_only_folder_costs_one_warning(void **state) {
    add(1);
    pid_t child = fork();
    if (child == 0)
        _exit(!outlasts_a_full_disk());
    wait_for_success(child);
    assert_int_equal(count_lines("log", ""), 1);
    assert_int_equal(usage_now().entries, 2);

    const char *segment = only_segment();
    assert_int_equal(chmod(INDEX, S_IRUSR) | chmod(segment, S_IRUSR), 0);
    assert_int_equal(chmod(".", ACCESSPERMS) | chmod("cache", S_IRUSR | S_IXUSR | S_IXOTH), 0);
    child = fork();
    if (child == 0) /* root may write anywhere */
        _exit((geteuid() == 0 && (chown(INDEX, NOBODY, NOBODY) || chown(segment, NOBODY, NOBODY) ||
                                  setgid(NOBODY) || setuid(NOBODY))) ||
              !stays_readable());
    wait_for_success(child);
    assert_int_equal(count_lines("log", "cannot write to the cache folder"), 2);
    chmod("cache", S_IRWXU);
}

static atomic_uint seeds;

static void *churn(void *unused) {
    uint64_t random = (uint64_t)getpid() * THREADS + seeds++;
    for (int i = 0; i < 60; i++) {
        random = hash_bytes(&random, sizeof random).low;
        uint32_t number = (uint32_t)(random % 100);
        disk_cache_tidy(&cache);
        if (!has(number) && !offer(number))
            abort();
    }
    return unused;
}

static _Noreturn void churn_in_threads(bool for_ever) {
    start_next_run(SMALL_LIMIT);
    if (for_ever) {
        for (;;)
            churn(NULL);
    }
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    disk_cache_finish(&cache);
    _exit(0);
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
    assert_in_range(space_taken(), 1, SMALL_LIMIT);
    assert_int_not_equal(usage_now().entries, 0);
    start_next_run(SMALL_LIMIT);
    assert_true(add(1000) && has(1000));
    assert_int_equal(count_lines("log", ""), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CACHE_TEST(the_key_covers_every_option),
        CACHE_TEST(no_altered_or_truncated_entry_is_believed),
        CACHE_TEST(a_damaged_or_missing_index_starts_the_cache_afresh),
        CACHE_TEST(files_are_private),
        CACHE_TEST(another_users_entry_is_not_believed),
        CACHE_TEST(many_entries_are_all_found_and_take_few_files_and_little_space),
        CACHE_TEST(the_limit_holds_after_each_entry_and_what_is_in_use_stays),
        CACHE_TEST(a_lowered_limit_is_reached_in_steps_while_caching_goes_on),
        CACHE_TEST(the_released_layout_is_swept_away),
        CACHE_TEST(clearing_removes_both_layouts_and_caching_goes_on),
        CACHE_TEST(memory_keeps_the_most_recently_used),
        CACHE_TEST(a_locked_index_makes_no_shader_wait),
        CACHE_TEST(caching_goes_on_after_descriptors_ran_out),
        CACHE_TEST(a_descriptor_that_the_application_took_over_is_left_alone),
        CACHE_TEST(a_full_or_read_only_folder_costs_one_warning),
        CACHE_TEST(processes_share_a_cache_that_evicts_while_some_are_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

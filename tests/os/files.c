/* What every port of src/os must do with files and folders. It uses nothing but their headers. */
#include "os/folder.h"
#include "os/output.h"
#include "os/path.h"
#include "os/private_file.h"

#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static char *folder, *path;

static int make_folder(void **state) {
    (void)state;
    int error = folder_make_temporary(&folder);
    path = error ? NULL : path_join(folder, "é 😀");
    return !path;
}

static int remove_folder(void **state) {
    (void)state;
    bool removed = folder_remove(folder) == 0 && !file_exists(folder);
    free(path);
    free(folder);
    return !removed;
}

static void assert_holds(const char *expected) {
    struct file_contents contents;
    assert_int_equal(file_read(path, strlen(expected), &contents), 0);
    assert_string_equal(contents.bytes, expected);
    free(contents.bytes);
}

static void bytes_come_back_as_written(void **state) {
    (void)state;
    assert_int_equal(file_append(path, "old", 3), 0);
    assert_int_equal(file_replace(path, "a\r\n", 3, FILE_SHARED), 0);
    assert_int_equal(file_append(path, "\x1a\n", 2), 0);
    assert_holds("a\r\n\x1a\n");
    struct file_contents contents;
    assert_int_equal(file_read(path, 4, &contents), EFBIG);
    assert_int_equal(output_save(path, "b", 1), 0);
    assert_holds("b");
}

static void a_listing_is_sorted_and_has_only_the_files(void **state) {
    (void)state;
    const char *const sorted[] = {".hidden", "B", "a", "é"};
    for (size_t i = 0; i < 4; i++) {
        char *file = path_join(folder, sorted[3 * i % 4]);
        assert_int_equal(file_replace(file, "", 0, FILE_PRIVATE), 0);
        free(file);
    }
    struct string_list names;
    assert_int_equal(folder_list(folder, &names), 0);
    assert_int_equal(names.count, 4);
    for (size_t i = 0; i < 4; i++)
        assert_string_equal(names.items[i], sorted[i]);
    string_list_free(&names);
    assert_int_equal(folder_list(path, &names), ENOENT);
}

static void a_file_is_not_taken_for_a_folder(void **state) {
    (void)state;
    assert_int_equal(folder_make(folder, FILE_SHARED), 0);
    assert_int_equal(file_append(path, "abc", 3), 0);
    assert_int_equal(folder_make(path, FILE_SHARED), ENOTDIR);
    struct file_status status;
    assert_int_equal(file_examine(path, &status), 0);
    assert_int_equal(status.kind, FILE_KIND_REGULAR);
    assert_int_equal(status.size, 3);
    assert_false(file_is_same(path, folder));
}

static void a_locked_file_has_one_holder(void **state) {
    (void)state;
    struct private_file first, second;
    assert_int_equal(private_file_open(&first, path, PRIVATE_UPDATE), ENOENT);
    assert_int_equal(private_file_open(&first, path, PRIVATE_UPDATE_OR_CREATE), 0);
    assert_int_equal(private_file_open(&second, path, PRIVATE_UPDATE), 0);
    assert_int_equal(private_file_lock(&first), 0);
    assert_int_equal(private_file_lock(&second), EWOULDBLOCK);
    assert_int_equal(private_file_write(&first, 0, "ab", 2), 0);
    private_file_unlock(&first);
    private_file_close(&first);

    char bytes[3];
    assert_int_equal(private_file_lock(&second), 0);
    assert_int_equal(second.size, 2);
    assert_false(private_file_read(&second, 0, bytes, 3));
    assert_true(private_file_read(&second, 0, bytes, 2));
    assert_int_equal(private_file_write(&second, 0, "c", 1), 0);
    private_file_close(&second);
    assert_holds("cb");
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(bytes_come_back_as_written),
        IN_A_FOLDER(a_listing_is_sorted_and_has_only_the_files),
        IN_A_FOLDER(a_file_is_not_taken_for_a_folder),
        IN_A_FOLDER(a_locked_file_has_one_holder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

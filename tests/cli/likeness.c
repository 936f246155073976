/* Outputs that agree within a tolerance, and those that do not. */
#include "cli/launch/likeness.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define ARRAY(type, ...)                                                                                     \
    ((struct file_contents){(char *)(type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})})

static void expect(const char *expected, struct file_contents a, struct file_contents b, unsigned bits) {
    struct job job;
    job_init(&job, NULL);
    const char *difference = first_difference(&job, a, b, (struct tolerance){1e-3, bits});
    assert_string_equal(difference ? difference : "", expected);
    job_finish(&job);
}

static void expect_of_texts(const char *expected, char *a, char *b) {
    expect(expected, (struct file_contents){a, strlen(a)}, (struct file_contents){b, strlen(b)}, 32);
}

static void floats_in_text_may_differ_a_little(void **state) {
    (void)state;
    expect_of_texts("", "x=1.0, 2e3\r\n-0 1e-9", "x=0.9999, 2001\r\n0 -1e-9");
    expect_of_texts("2.5 against 2.51 in line 2", "1.0\n2.5\n", "1.0\n2.51\n");
    expect_of_texts("1000000 against 1000001 in line 1", "1000000", "1000001");
    expect_of_texts("line 1 differs", "1.0", "nan");
    expect_of_texts("line 2 differs", "1.0\n", "1.0\n1.0\n");
}

static void floats_in_arrays_may_differ_a_little(void **state) {
    (void)state;
    expect("", ARRAY(float, 0, 1000, NAN, INFINITY), ARRAY(float, 1e-4F, 1000.5F, NAN, INFINITY), 32);
    expect("1000 against 1002 at byte 4", ARRAY(float, 0, 1000), ARRAY(float, 0, 1002), 32);
    expect("1 against nan at byte 0", ARRAY(float, 1), ARRAY(float, NAN), 32);
    expect("1 against inf at byte 0", ARRAY(float, 1), ARRAY(float, INFINITY), 32);
    expect("4 bytes against 8", ARRAY(float, 1), ARRAY(float, 1, 1), 32);
    expect("2 against 3 at byte 8", ARRAY(double, 1, 2), ARRAY(double, 1.0001, 3), 64);
    expect("1 against -2 at byte 2", ARRAY(uint16_t, 0x3c00, 0x3c00), ARRAY(uint16_t, 0x3c01, 0xc000), 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_in_text_may_differ_a_little),
        cmocka_unit_test(floats_in_arrays_may_differ_a_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

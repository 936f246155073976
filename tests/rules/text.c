/* Decoding text files, and taking their lines apart. */
#include "host/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define ASSERT_DECODES(bytes, expected) assert_decodes(bytes, sizeof(bytes) - 1, expected)

static void assert_decodes(const char *bytes, size_t size, const char *expected) {
    char *text = text_decode(bytes, size);
    assert_string_equal(text, expected);
    free(text);
}

static void every_encoding_gives_utf8(void **state) {
    (void)state;
    ASSERT_DECODES("", "");
    ASSERT_DECODES("\xef\xbb\xbfxé😀", "xé😀");
    ASSERT_DECODES("\xff\xfex\0\xe9\0\x3d\xd8\x00\xde", "xé😀");
    ASSERT_DECODES("\xfe\xff\0x\0\xe9\xd8\x3d\xde\x00", "xé😀");
    ASSERT_DECODES("x\0\xe9\0", "xé");
    ASSERT_DECODES("\0x\0\xe9", "xé");
    ASSERT_DECODES("\xff\xfe\0\0x\0\0\0\0\xf6\1\0", "x😀");
    ASSERT_DECODES("x\xe9\x93\x80\x9f \xe9\x99", "x\xe9\x93\x80Ÿ é™"); /* the first three bytes are UTF-8 */
    ASSERT_DECODES("\xff\xfex\0\x3d\xd8y\0z", "x\ufffdy");
    ASSERT_DECODES("\0\0\0x\0\x11\0\0\0\0\0y", "x\ufffdy");
    ASSERT_DECODES("\xff\xfex\0\x3d\xd8", "x\ufffd");
    ASSERT_DECODES("x\x81y", "x\ufffdy");
}

static void line_ends_and_invisible_characters_are_made_plain(void **state) {
    (void)state;
    ASSERT_DECODES("a\r\nb\rc\n\r\nd\x1a", "a\nb\nc\n\nd");
    ASSERT_DECODES("a\u00a0=\tb\u200b\ufeff", "a = b");
}

static void assert_line(const char *source, enum text_line_kind kind, const char *key, const char *value) {
    char *text = text_decode(source, strlen(source));
    struct text_reader reader = {.rest = text};
    struct text_line line;
    assert_true(text_next_line(&reader, &line));
    assert_int_equal(line.kind, kind);
    assert_string_equal(line.key, key);
    assert_string_equal(line.value, value);
    assert_false(text_next_line(&reader, &line));
    free(text);
}

static void lines_are_taken_apart(void **state) {
    (void)state;
    assert_line("# a\n ; b\n// c\n\n [ bug #1 ]# d\n", TEXT_SECTION, "bug #1", "");
    assert_line("[name", TEXT_BROKEN_SECTION, "[name", "");
    assert_line("name]", TEXT_BROKEN_SECTION, "name]", "");
    assert_line("words alone", TEXT_OTHER, "words alone", "");
    assert_line("key=a=b ; comment", TEXT_ASSIGNMENT, "key", "a=b");
    assert_line("key = C#", TEXT_ASSIGNMENT, "key", "C#");
    assert_line("key = No Man's Sky # it's a comment", TEXT_ASSIGNMENT, "key", "No Man's Sky");
    assert_line("key = \"Game #2\" # comment", TEXT_ASSIGNMENT, "key", "Game #2");
    assert_line("'key' = “x”", TEXT_ASSIGNMENT, "key", "x");
    assert_line("key = 'a', 'b'", TEXT_ASSIGNMENT, "key", "'a', 'b'");
    assert_line("key = x[ab]", TEXT_ASSIGNMENT, "key", "x[ab]");
}

static void list_items_lose_spaces_and_quotes(void **state) {
    (void)state;
    char text[] = " a ,, \"b c\" ,";
    char *list = text;
    assert_string_equal(text_next_item(&list), "a");
    assert_string_equal(text_next_item(&list), "b c");
    assert_null(text_next_item(&list));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_utf8),
        cmocka_unit_test(line_ends_and_invisible_characters_are_made_plain),
        cmocka_unit_test(lines_are_taken_apart),
        cmocka_unit_test(list_items_lose_spaces_and_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

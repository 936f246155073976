/* What every port of src/os must do with globs, encodings and lists of paths. */
#include "os/encoding.h"
#include "os/path.h"
#include "os/strings.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void globs_match_as_the_shell_s_do(void **state) {
    (void)state;
    static const struct {
        const char *text, *glob;
        bool matches;
    } cases[] = {
        {"Game.exe", "game.*", true}, {"game", "game*", true},  {"game", "gam", false},
        {"aXbXc", "*x?", true},       {"aXbXcd", "*x?", false}, {"", "?", false},
        {"m", "[a-z]", true},         {"m", "[!a-z]", false},   {"]", "[]]", true},
        {"-", "[a-]", true},          {"[a", "[a", true},       {"*", "\\*", true},
        {"a", "\\*", false},          {"Émile", "é*", true},    {"😀", "?", true},
        {"原神", "[原]神", true},     {"a/b/c", "a*c", true},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (string_matches_glob(cases[i].text, cases[i].glob) != cases[i].matches)
            fail_msg("'%s' against '%s'", cases[i].text, cases[i].glob);
}

static void assert_decodes(enum encoding encoding, const char *bytes, size_t size, const char *expected) {
    struct decoder *decoder;
    char text[64];
    assert_int_equal(decoder_open(&decoder, encoding), 0);
    *decoder_convert(decoder, bytes, size, text) = '\0';
    decoder_close(decoder);
    assert_string_equal(text, expected);
}

static void each_encoding_becomes_utf8(void **state) {
    (void)state;
    assert_decodes(ENCODING_WINDOWS_1252, "\x80\xe9", 2, "€é");
    assert_decodes(ENCODING_UTF16_LITTLE, "\xe9\0\x3d\xd8\0\xde!", 7, "é😀");
    assert_decodes(ENCODING_UTF16_BIG, "\xd8\x3d\0\xe9", 4, "\xef\xbf\xbdé");
    assert_decodes(ENCODING_UTF32_BIG, "\0\1\xf6\0\0\x11\0\0", 8, "😀\xef\xbf\xbd");
    assert_decodes(ENCODING_UTF32_LITTLE, "\xe9\0\0\0", 4, "é");
}

static void a_path_in_a_list_may_hold_any_separator(void **state) {
    (void)state;
    const char *path = "C:/a;b%c";
    char *item = path_list_item(path), *list = string_printf("%s%sx", item, path_list_separator),
         *rest = list;
    assert_string_equal(path_list_cut(&rest), path);
    assert_string_equal(path_list_cut(&rest), "x");
    assert_null(path_list_cut(&rest));
    free(list);
    free(item);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(globs_match_as_the_shell_s_do),
        cmocka_unit_test(each_encoding_becomes_utf8),
        cmocka_unit_test(a_path_in_a_list_may_hold_any_separator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

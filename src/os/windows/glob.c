/* Windows's own matching has no [...] and no escapes, and a rule file must mean the same on every system. */
#include "os/strings.h"
#include "os/windows/convert.h"

static wchar_t *in_lower_case(const char *text) {
    wchar_t *wide = wide_text(text);
    int length = wide ? (int)wcslen(wide) : 0;
    if (length)
        LCMapStringW(LOCALE_INVARIANT, LCMAP_LOWERCASE, wide, length, wide, length);
    return wide;
}

/* The next character. One of two units is greater than any of one. */
static uint32_t take(const wchar_t **text) {
    uint32_t unit = *(*text)++;
    return IS_SURROGATE_PAIR(unit, **text) ? unit << 16 | *(*text)++ : unit;
}

static uint32_t take_literal(const wchar_t **glob) {
    *glob += **glob == L'\\' && (*glob)[1];
    return take(glob);
}

/* `set` follows a '['. Returns what follows its ']', or NULL if it has none. */
static const wchar_t *read_set(const wchar_t *set, uint32_t character, bool *fits) {
    bool is_negated = *set == L'!' || *set == L'^', is_listed = false;
    set += is_negated;
    for (const wchar_t *first = set; *set && (*set != L']' || set == first);) {
        uint32_t low = take_literal(&set), high = low;
        if (set[0] == L'-' && set[1] && set[1] != L']') {
            set++;
            high = take_literal(&set);
        }
        is_listed |= low <= character && character <= high;
    }
    *fits = is_listed != is_negated;
    return *set ? set + 1 : NULL;
}

/* Moves past the next element of the glob, which is no '*'. */
static bool element_fits(const wchar_t **glob, uint32_t character) {
    bool fits = true;
    const wchar_t *rest = **glob == L'?'   ? *glob + 1
                          : **glob == L'[' ? read_set(*glob + 1, character, &fits)
                                           : NULL;
    if (!rest)
        return **glob && take_literal(glob) == character;
    *glob = rest;
    return fits;
}

/* After a mismatch, the last '*' takes one character more. */
static bool matches(const wchar_t *text, const wchar_t *glob) {
    const wchar_t *after_star = NULL, *after_starred = NULL;
    while (*text || *glob == L'*') {
        if (*glob == L'*') {
            after_star = ++glob;
            after_starred = text;
        } else if (!element_fits(&glob, take(&text))) {
            if (!after_star)
                return false;
            take(&after_starred);
            glob = after_star;
            text = after_starred;
        }
    }
    return !*glob;
}

bool string_matches_glob(const char *text, const char *glob) {
    wchar_t *wide = in_lower_case(text), *wide_glob = in_lower_case(glob);
    bool is_match = wide && wide_glob && matches(wide, wide_glob);
    free(wide_glob);
    free(wide);
    return is_match;
}

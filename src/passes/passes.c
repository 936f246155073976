#include "passes/passes.h"

#include "base/job.h"
#include "base/spelling.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    WORKAROUND = VKHONE_PASS_WORKAROUND,
    CLEANUP = VKHONE_PASS_CLEANUP,
    DEFAULT = VKHONE_PASS_IN_DEFAULT,
    SIZE = VKHONE_PASS_IN_SIZE,
    NEEDS_ARGUMENT = VKHONE_PASS_NEEDS_ARGUMENT,
    MAX_NUMBER = 1000000,
};

static const vkhone_pass_info passes[] = {
#define PASS(identifier, name, argument, flags, summary) {name, argument, summary, flags},
#include "passes/passes.def"
#undef PASS
};

static const struct preset {
    const char *name;
    uint32_t flag; /* that of its passes; `none` has none, and starts the list afresh */
} presets[] = {{"none", 0}, {"default", DEFAULT}, {"size", SIZE}};

struct text {
    const char *start;
    size_t length;
};

struct message {
    char *text;
    size_t capacity, length;
};

PRINTF_LIKE(2) static void say(struct message *message, const char *format, ...) {
    if (message->length >= message->capacity)
        return;
    va_list arguments;
    va_start(arguments, format);
    int length =
        vsnprintf(message->text + message->length, message->capacity - message->length, format, arguments);
    va_end(arguments);
    message->length += length > 0 ? (size_t)length : 0;
}

static inline uint64_t passes_with(uint32_t flag) {
    uint64_t set = 0;
#define PASS(identifier, name, argument, flags, summary)                                                     \
    set |= (uint64_t)(((flags)&flag) != 0) << PASS_##identifier;
#include "passes/passes.def"
#undef PASS
    return set;
}

bool pass_set_optimizes(const struct pass_set *set) {
    return (set->enabled & ~passes_with(WORKAROUND | CLEANUP)) != 0;
}

bool pass_set_has_cleanups(const struct pass_set *set) {
    return (set->enabled & passes_with(CLEANUP)) != 0;
}

bool pass_set_has_workarounds(const struct pass_set *set) {
    return (set->enabled & passes_with(WORKAROUND)) != 0;
}

enum pass pass_named(const char *name, size_t length) {
    enum pass pass = 0;
    while (pass < PASS_COUNT && !spelling_matches(name, length, passes[pass].name))
        pass++;
    return pass;
}

static struct text trimmed(const char *start, const char *end) {
    while (start < end && strchr(" \t\r\n", *start))
        start++;
    while (start < end && strchr(" \t\r\n", end[-1]))
        end--;
    return (struct text){start, (size_t)(end - start)};
}

static void say_unknown(struct message *message, struct text name) {
    if (!message->capacity)
        return;
    struct spelling_guess guess = {.word = name.start, .length = name.length};
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        spelling_consider(&guess, presets[i].name);
    for (size_t i = 0; i < PASS_COUNT; i++)
        spelling_consider(&guess, passes[i].name);
    say(message, "unknown pass '%.*s' (the nearest is '%s'); the choices are ", (int)name.length, name.start,
        guess.nearest);
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        say(message, "%s, ", presets[i].name);
    for (size_t i = 0; i < PASS_COUNT; i++)
        say(message, "%s%s", passes[i].name, i + 1 < PASS_COUNT ? ", " : "");
}

/* Returns 0 unless the text is a number from 1 to MAX_NUMBER. */
static uint32_t parse_number(struct text text) {
    uint32_t number = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] < '0' || text.start[i] > '9' || number > MAX_NUMBER)
            return 0;
        number = number * 10 + (uint32_t)(text.start[i] - '0');
    }
    return number <= MAX_NUMBER ? number : 0;
}

static bool add_pass(struct pass_set *set, enum pass pass, struct text argument, struct message *message) {
    const vkhone_pass_info *info = &passes[pass];
    uint32_t number = parse_number(argument);
    if (argument.start && !info->argument) {
        say(message, "pass '%s' takes no argument", info->name);
    } else if (argument.length == 0 && (argument.start || info->flags & NEEDS_ARGUMENT)) {
        say(message, "pass '%s' needs an argument: %s=%s", info->name, info->name, info->argument);
    } else if (argument.start && strcmp(info->argument, "N") == 0 && number == 0) {
        say(message, "pass '%s' takes a whole number from 1 to %d, not '%.*s'", info->name, MAX_NUMBER,
            (int)argument.length, argument.start);
    } else {
        const char *earlier = pass == PASS_PRECISE ? set->arguments[pass].text : NULL;
        if (earlier)
            argument = (struct text){earlier, (size_t)(argument.start - earlier) + argument.length};
        set->enabled |= UINT64_C(1) << pass;
        set->arguments[pass] = (struct pass_argument){argument.start, (uint32_t)argument.length, number};
        return true;
    }
    return false;
}

static void apply_preset(struct pass_set *set, const struct preset *preset, bool remove) {
    if (remove) {
        set->enabled &= ~passes_with(preset->flag);
    } else if (preset->flag) {
        set->enabled |= passes_with(preset->flag);
        set->for_size = preset->flag == SIZE;
    } else {
        *set = (struct pass_set){0};
    }
}

static bool apply_item(struct pass_set *set, struct text item, struct message *message) {
    const char *end = item.start + item.length;
    const char *equals = memchr(item.start, '=', item.length);
    bool remove = item.start[0] == '-';
    struct text name = trimmed(item.start + remove, equals ? equals : end);
    struct text argument = equals ? trimmed(equals + 1, end) : (struct text){0};

    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        if (!spelling_matches(name.start, name.length, presets[i].name))
            continue;
        if (equals)
            say(message, "preset '%s' takes no argument", presets[i].name);
        else
            apply_preset(set, &presets[i], remove);
        return !equals;
    }
    enum pass pass = pass_named(name.start, name.length);
    if (pass == PASS_COUNT) {
        say_unknown(message, name);
        return false;
    }
    if (!remove)
        return add_pass(set, pass, argument, message);
    set->enabled &= ~(UINT64_C(1) << pass);
    set->arguments[pass] = (struct pass_argument){0};
    return true;
}

bool pass_set_parse(struct pass_set *set, const char *list, char *message, size_t capacity) {
    struct message fault = {message, capacity, 0};
    if (capacity)
        message[0] = '\0';
    *set = (struct pass_set){.enabled = list ? 0 : passes_with(DEFAULT)};
    for (const char *next = list; next && *next;) {
        const char *end = next + strcspn(next, ",");
        struct text item = trimmed(next, end);
        if (item.length && !apply_item(set, item, &fault))
            return false;
        next = *end ? end + 1 : end;
    }
    return true;
}

void pass_argument_text(enum pass pass, struct pass_argument argument, char *text) {
    char *out = text;
    for (size_t at = 0; at < argument.length; at++) {
        const char *item = argument.text + at, *end = item + strcspn(item, ",");
        const char *equals = memchr(item, '=', (size_t)(end - item));
        struct text name = trimmed(item, equals ? equals : item);
        if (at == 0 || pass_named(name.start, name.length) == pass) {
            struct text value = trimmed(at ? equals + 1 : item, end);
            if (at)
                *out++ = '+';
            memcpy(out, value.start, value.length);
            out += value.length;
        }
        at += (size_t)(end - item);
    }
    *out = '\0';
}

const vkhone_pass_info *vkhone_pass(size_t index) {
    return index < PASS_COUNT ? &passes[index] : NULL;
}

vkhone_status vkhone_check_passes(const char *list, char *message, size_t capacity) {
    struct pass_set set;
    return pass_set_parse(&set, list, message, capacity) ? VKHONE_OK : VKHONE_BAD_OPTIONS;
}

bool pass_set_prepare_freezing(struct pass_set *set) {
    if (!pass_set_has(set, PASS_FREEZE))
        return false;
    struct pass_set others = *set;
    others.enabled &= ~(UINT64_C(1) << PASS_FREEZE);
    if (!pass_set_optimizes(&others) && pass_set_parse(&others, "default", NULL, 0))
        set->enabled |= others.enabled;
    return true;
}

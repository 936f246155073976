#include "passes/passes.h"

#include "base/job.h"
#include "base/spelling.h"
#include "passes/float_modes.h"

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
    MAX_WORD_SIZE = 48,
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

enum {
    CHOICE_COUNT = COUNT_OF(presets) + PASS_COUNT
};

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

static const char *choice_name(size_t index) {
    return index < COUNT_OF(presets) ? presets[index].name : passes[index - COUNT_OF(presets)].name;
}

/* A list that was cut would pass for the whole. */
static void say_choices(struct message *message) {
    static const char opening[] = "the choices are", separator[] = ", ";
    size_t end = message->length + strlen(opening);
    for (size_t i = 0; i < CHOICE_COUNT; i++)
        end += strlen(separator) + strlen(choice_name(i));
    if (end > message->capacity) {
        say(message, "'vkhone passes' lists the choices");
        return;
    }
    say(message, "%s %s", opening, choice_name(0));
    for (size_t i = 1; i < CHOICE_COUNT; i++)
        say(message, "%s%s", separator, choice_name(i));
}

static void say_unknown(struct message *message, struct text name) {
    if (!message->capacity)
        return;
    struct spelling_guess guess = {.word = name.start, .length = name.length};
    for (size_t i = 0; i < CHOICE_COUNT; i++)
        spelling_consider(&guess, choice_name(i));
    say(message, "unknown pass '%.*s' (the nearest is '%s'); ",
        name.length < MAX_WORD_SIZE ? (int)name.length : MAX_WORD_SIZE, name.start, guess.nearest);
    say_choices(message);
}

/* Steps through the parts of a text. `rest` has no start after the last. */
static struct text next_part(struct text *rest, char separator) {
    const char *start = rest->start;
    const char *end = start + rest->length;
    const char *found = memchr(start, separator, rest->length);
    *rest = found ? (struct text){found + 1, (size_t)(end - found - 1)} : (struct text){0};
    return trimmed(start, found ? found : end);
}

/* Each parse_ function gives the `number` of a pass_argument, or 0 and a message. */
static uint32_t parse_number(const vkhone_pass_info *info, struct text text, struct message *message) {
    uint32_t number = 0;
    size_t at = 0;
    for (; at < text.length && text.start[at] >= '0' && text.start[at] <= '9' && number <= MAX_NUMBER; at++)
        number = number * 10 + (uint32_t)(text.start[at] - '0');
    if (at == text.length && number >= 1 && number <= MAX_NUMBER)
        return number;
    say(message, "pass '%s' takes a whole number from 1 to %d, not '%.*s'", info->name, MAX_NUMBER,
        (int)text.length, text.start);
    return 0;
}

static uint32_t parse_choice(const vkhone_pass_info *info, struct text text, struct message *message) {
    struct text rest = {info->argument, strlen(info->argument)};
    for (uint32_t place = 1; rest.start; place++) {
        char word[MAX_WORD_SIZE];
        struct text choice = next_part(&rest, '|');
        (void)snprintf(word, sizeof word, "%.*s", (int)choice.length, choice.start);
        if (spelling_matches(text.start, text.length, word))
            return place;
    }
    say(message, "pass '%s' takes %s, not '%.*s'", info->name, info->argument, (int)text.length, text.start);
    return 0;
}

static bool add_float_mode(uint32_t *modes, struct text text, struct message *message) {
    for (enum float_mode mode = 0; mode < FLOAT_MODE_COUNT; mode++) {
        for (enum float_width width = 0; width < FLOAT_WIDTH_COUNT; width++) {
            char word[MAX_WORD_SIZE];
            (void)snprintf(word, sizeof word, "%s%u", float_mode_name(mode), float_width_bits(width));
            if (!spelling_matches(text.start, text.length, word))
                continue;
            *modes |= float_mode_bit(mode, width);
            enum float_mode opposite = float_mode_opposite(mode);
            if (!(*modes & float_mode_bit(opposite, width)))
                return true;
            say(message, "the float modes %s%u and %s exclude each other", float_mode_name(opposite),
                float_width_bits(width), word);
            return false;
        }
    }
    say(message, "unknown float mode '%.*s'; a mode is one of ", (int)text.length, text.start);
    for (enum float_mode mode = 0; mode < FLOAT_MODE_COUNT; mode++)
        say(message, "%s, ", float_mode_name(mode));
    say(message, "followed by 16, 32 or 64");
    return false;
}

static uint32_t parse_float_modes(struct text rest, struct message *message) {
    uint32_t modes = 0;
    while (rest.start)
        if (!add_float_mode(&modes, next_part(&rest, '+'), message))
            return 0;
    return modes;
}

static bool add_pass(struct pass_set *set, enum pass pass, struct text argument, struct message *message) {
    const vkhone_pass_info *info = &passes[pass];
    if (argument.start && !info->argument) {
        say(message, "pass '%s' takes no argument", info->name);
        return false;
    }
    if (argument.length == 0 && (argument.start || info->flags & NEEDS_ARGUMENT)) {
        say(message, "pass '%s' needs an argument: %s=%s", info->name, info->name, info->argument);
        return false;
    }
    uint32_t number = 0;
    if (pass == PASS_PRECISE) {
        const char *earlier = set->arguments[pass].text;
        if (earlier)
            argument = (struct text){earlier, (size_t)(argument.start - earlier) + argument.length};
    } else if (argument.start) {
        number = pass == PASS_FLOAT_CONTROLS        ? parse_float_modes(argument, message)
                 : strcmp(info->argument, "N") == 0 ? parse_number(info, argument, message)
                                                    : parse_choice(info, argument, message);
        if (number == 0)
            return false;
    }
    set->enabled |= UINT64_C(1) << pass;
    set->arguments[pass] = (struct pass_argument){argument.start, (uint32_t)argument.length, number};
    return true;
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

"""Reads and alters the variants in a rule file that `vkhone learn` or `vkhone tune` wrote."""

import re

FREEZE_LINE = re.compile(r"^(freeze\s*=)([^#\n]*)", re.MULTILINE)
SHADER_LINE = re.compile(r"^shader\s*=\s*(\w+)", re.MULTILINE)
PROGRAM_LINE = re.compile(r"^(application|executable)\s*=.*\n", re.MULTILINE)
LAST_VALUE = re.compile(r"(\w+)\s*$")

# One flipped bit could turn a count or a mode into another that the program uses.
UNLIKELY_BITS = 0x15000000


def count_variants(rules):
    text = rules.read_text() if rules.exists() else ""
    return sum(len(variants.split("|")) for _, variants in FREEZE_LINE.findall(text))


def shader_hashes(text):
    return sorted(set(SHADER_LINE.findall(text)))


def for_any_program(text):
    return PROGRAM_LINE.sub("", text)


def never_matching(text):
    """The same rules, with the last word of each variant changed, so that guards run and then fail."""

    def spoiled(variant):
        return LAST_VALUE.sub(lambda value: f"{int(value[1], 0) ^ UNLIKELY_BITS:#x} ", variant)

    return FREEZE_LINE.sub(lambda line: line[1] + "|".join(map(spoiled, line[2].split("|"))), text)

"""Modules as lists of instructions, each a list of tokens, and ways to change them."""

import re
from collections import Counter

from support.harness import VKHONE, run, tool

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|;[^\n]*|\n|\S+', re.DOTALL)
SIBLINGS = {
    "OpIAdd": "OpISub",
    "OpIMul": "OpUDiv",
    "OpFAdd": "OpFSub",
    "OpFMul": "OpFDiv",
    "OpULessThan": "OpSLessThan",
    "OpAccessChain": "OpInBoundsAccessChain",
    "OpReturn": "OpUnreachable",
}


def parse(text):
    lines = [[]]
    for token in TOKEN.findall(text):
        if token == "\n":
            lines.append([])
        elif token[0] != ";":
            lines[-1].append(token)
    return [line for line in lines if line]


def unparse(lines):
    return "".join(" ".join(line) + "\n" for line in lines)


def assemble(text, output, version="1.3"):
    command = tool("spirv-as"), "--preserve-numeric-ids", "--target-env", f"spv{version}", "-o", output, "-"
    run(*command, input=text)
    return output


def changed_lines(old, new, *options):
    """What `vkhone diff` removes and adds, with single spaces; its exit status must agree."""
    done = run(VKHONE, "diff", *options, old, new, status=None)
    lines = [
        line[0] + " ".join(line[1:].split()) for line in done.stdout.split("\n")[2:-1] if line[0] in "+-"
    ]
    assert done.returncode == bool(lines), f"exit status {done.returncode}: {done.stderr}"
    return lines


def result(line):
    return line[0] if line[0][0] == "%" else None


def opcode(line):
    return line[2] if result(line) else line[0]


def uses(line):
    return [token for token in line[1:] if token[0] == "%"]


def shuffled(lines, random):
    """In a random order that keeps each definition ahead of the uses that it was ahead of."""
    place = {}
    keyed = []
    for line in lines:
        key = max(
            [random.random(), *(place.get(use, 0) + 1e-6 * (1 + random.random()) for use in uses(line))]
        )
        place[result(line)] = key
        keyed.append((key, line))
    return [line for _, line in sorted(keyed, key=lambda pair: pair[0])]


def split_before(lines, wanted):
    parts = [[]]
    for line in lines:
        if opcode(line) == wanted:
            parts.append([])
        parts[-1].append(line)
    return parts


def shuffled_run(lines, belongs, random):
    """Shuffles the lines that `belongs` picks among their own places."""
    others = iter(shuffled([line for line in lines if belongs(line)], random))
    return [next(others) if belongs(line) else line for line in lines]


def rearranged(lines, random):
    """The same module with other ids, and its declarations, decorations and functions in another order."""
    head, *functions = split_before(lines, "OpFunction")
    if not any(opcode(line) in ("OpLine", "OpNoLine") for line in head):
        head = shuffled_run(head, result, random)
        random.shuffle(functions)
    head = shuffled_run(head, lambda line: re.search("Decorate|Name|Capability|EntryPoint", line[0]), random)
    for function in functions:
        head += shuffled_run(function, lambda line: opcode(line) == "OpVariable", random)
    ids = sorted({token for line in lines for token in line if token[0] == "%"})
    numbers = dict(zip(ids, random.sample(range(1, 2 * len(ids) + 1), len(ids)), strict=True))
    return [[f"%{numbers[token]}" if token in numbers else token for token in line] for line in head]


def fingerprint(lines):
    """Equal for modules that differ only in ids and order; so where it differs, they truly do."""
    colours = {}
    for _ in range(4):
        keys = [
            hash(tuple(colours.get(token) if token[0] == "%" else token for token in line)) for line in lines
        ]
        colours = {result(line): key for line, key in zip(lines, keys, strict=True)}
    prints = Counter()
    previous = None
    for line, key in zip(lines, keys, strict=True):
        if opcode(line) in ("OpLabel", "OpFunctionEnd"):
            previous = key if result(line) else None
        is_code = previous is not None and opcode(line) != "OpVariable"
        if opcode(line) != "OpEntryPoint":
            prints[key, previous if is_code else None] += 1
        previous = key if is_code else previous
    return prints


def edited(lines, random):
    """With one random edit, which may happen to change nothing."""
    lines = [list(line) for line in lines]
    index = random.randrange(len(lines) - 1)
    line = lines[index]
    places = [i for i, token in enumerate(line) if i and token[0] == "%"]
    numbers = [i for i, token in enumerate(line) if token.isdigit()]
    kind = random.choice(["remove", "move", "redirect", "swap", "number", "opcode"])
    if re.match("OpFunction(End)?$|OpLabel", opcode(line)):
        return lines
    if kind == "remove" and not result(line):
        del lines[index]
    elif kind == "move" and not re.match("OpFunction|OpLabel", opcode(lines[index + 1])):
        lines[index : index + 2] = lines[index + 1], line
    elif kind == "redirect" and places:
        line[places[-1]] = result(random.choice(lines[max(0, index - 20) : index + 1])) or line[places[-1]]
    elif kind == "swap" and len(places) > 1:
        line[places[-1]], line[places[-2]] = line[places[-2]], line[places[-1]]
    elif kind == "number" and numbers:
        line[numbers[-1]] = str(int(line[numbers[-1]]) ^ 1)
    elif kind == "opcode":
        lines[index] = [SIBLINGS.get(token, token) for token in line]
    return lines

"""The language of "MUST:" lines: Python expressions over a module's disassembly.

    // MUST: n("OpFunctionCall") == 0 and n("OpVariable .* Function") == 0

Arguments are regular expressions, searched in each line of `spirv-dis --raw-id`. The functions are the
public methods of Shape. Only `debug` sees names, strings and source text.
"""

import re

from support.harness import Failure
from support.spirv import disassemble

INSTRUCTION = re.compile(r"(%\d+ = )?Op\w+")
DEBUG = re.compile(r"(%\d+ = )?Op(Source|Name|MemberName|String|ModuleProcessed)")


def matching(pattern, lines):
    return [line for line in lines if re.search(pattern, line)]


class Shape:
    def __init__(self, module):
        self._all = [line for line in disassemble(module) if INSTRUCTION.match(line)]
        self._lines = [line for line in self._all if not DEBUG.match(line)]
        self._placed = []  # each line within a block, with that block's label
        block = None
        for line in self._lines:
            if line.endswith("= OpLabel"):
                block = line.split()[0]
            elif line == "OpFunctionEnd":
                block = None
            if block:
                self._placed.append((line, block))

    def _decorated(self, pattern, field, decoration):
        hits = matching(pattern, self._lines)
        return sum(f"OpDecorate {hit.split()[field]} {decoration}" in self._lines for hit in hits)

    def n(self, pattern):
        """Lines that match."""
        return len(matching(pattern, self._lines))

    def code(self, pattern=""):
        """Lines within functions' blocks that match."""
        return len(matching(pattern, (line for line, _ in self._placed)))

    def debug(self, pattern=""):
        """Names, strings and source lines that match."""
        return len(matching(pattern, filter(DEBUG.match, self._all)))

    def deco(self, pattern, decoration):
        """Matches whose result has the decoration."""
        return self._decorated(pattern, 0, decoration)

    def arg_deco(self, pattern, decoration):
        """Matches whose first operand after the type has the decoration."""
        return self._decorated(pattern, 4, decoration)

    def before(self, pattern, limit):
        """Matches ahead of the first line that matches `limit`."""
        end = next((i for i, line in enumerate(self._lines) if re.search(limit, line)), None)
        return len(matching(pattern, self._lines[:end]))

    def escapes(self, pattern):
        """Uses of matching results outside their block. %image stands for any image or sampler type."""
        images = "|".join(hit.split()[0] for hit in matching("OpType(Image|Sample)", self._lines))
        pattern = pattern.replace("%image", f"({images}) ")
        home = {line.split()[0]: block for line, block in self._placed if re.search(pattern, line)}
        return sum(
            home.get(word, block) != block for line, block in self._placed for word in line.split()[1:]
        )

    def phis_of(self, pattern):
        """Operands of phis that are the results of matches."""
        results = {hit.split()[0] for hit in matching(pattern, self._lines)}
        return sum(word in results for phi in matching("OpPhi", self._lines) for word in phi.split()[4:])

    def in_loop_merge_block(self, pattern):
        """Matches in a loop's merge block."""
        merges = {hit.split()[1] for hit in matching("^OpLoopMerge", self._lines)}
        return len(matching(pattern, (line for line, block in self._placed if block in merges)))

    def duplicate_decorations(self):
        """Repeated OpDecorate lines."""
        decorations = matching("^OpDecorate", self._lines)
        return len(decorations) - len(set(decorations))

    def unused_ids(self):
        """Ids below the highest that nothing defines."""
        ids = [int(line.split()[0][1:]) for line in self._all if line.startswith("%")]
        return max(ids) - len(ids)


def check_shape(module, rules):
    """Fails unless every rule holds, and then says what each function in the rule returned."""
    shape, calls = Shape(module), []

    def recorded(name):
        def call(*arguments):
            value = getattr(shape, name)(*arguments)
            calls.append(f"{name}({', '.join(map(repr, arguments))}) is {value}")
            return value

        return call

    functions = {name: recorded(name) for name in vars(Shape) if not name.startswith("_")}
    for rule in rules:
        calls.clear()
        if not eval(rule, {"__builtins__": {}}, functions):
            raise Failure(f"MUST: {rule}\n    but {'; '.join(calls)}")

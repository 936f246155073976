"""The manual's links and paths lead somewhere, the README lists every page, and no command escapes being run."""

import re
from functools import partial

from support.harness import SOURCE, check_all, require

README = SOURCE / "README.md"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_page(page):
    text = page.read_text()
    require(page == README or f"(docs/{page.name})" in README.read_text(), "the README does not list it")
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        require(target.exists(), f"there is no {path}")
        require(not anchor or anchor in anchors(target), f"{path} has no heading {anchor}")
    # A walk-through tells the reader to "Write" or "Add" files that do not exist yet.
    for path in re.findall(r"(?<!Write )(?<!Add )`((?:src|tests|layer|scripts)/[a-z0-9_./-]*)`", text):
        is_ours = (SOURCE / path).parent.exists()  # pages also cite other projects' files
        require((SOURCE / path).exists() or not is_ours, f"there is no {path}")
    require(not re.search(r"```(bash|shell|console)", text), "only blocks marked ```sh are run")


check_all({page.name: partial(check_page, page) for page in (README, *sorted(SOURCE.glob("docs/*.md")))})

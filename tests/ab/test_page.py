"""The three reports keep a hostile debug name as plain text, and the page draws right in Chromium."""

import html
import json
import os
import re
import shutil
import unittest

from ab.playing import SceneTest, replacements, scene
from support.harness import Skip, run

NAME = "</title><img src=x onerror='alert(1)'><script>alert(\"&amp;\")</script> %s é"
CONTROLS = "\x1b[31m\n\u009b\u202e"

# Looks into the report from outside, since the report itself allows no script.
INSPECTOR = """<!DOCTYPE html><pre id=found></pre><script>
function inspect(frame) {
    const page = frame.contentDocument, all = (css, root = page) => [...root.querySelectorAll(css)];
    const span = element => { const box = element.getBoundingClientRect(); return [box.left, box.right]; };
    const found = {
        heading: page.querySelector("h1").textContent,
        foreign: all("script, img, link, iframe, [src], [onerror], [href]:not([href^='#'])").length,
        rows: all("#speedups tbody tr").map(row => ({
            name: row.cells[0].textContent, verdict: row.cells[8].textContent.trim(),
            interval: span(row.querySelector(".interval")), even: span(row.querySelector(".even"))[0],
        })),
        cards: all("#speedups a").map(link => page.querySelector(link.hash)).map(card => ({
            name: card.querySelector("h3").textContent,
            a: all(".A .sample", card).map(span), b: all(".B .sample", card).map(span),
        })),
    };
    found.overflows = [1200, 400].map(width => {
        frame.style.width = width + "px";
        return page.documentElement.scrollWidth > page.documentElement.clientWidth;
    });
    document.getElementById("found").textContent = JSON.stringify(found);
}
</script><iframe src=report.html style="width: 1200px; height: 900px" onload="inspect(this)"></iframe>
"""


class Reports(SceneTest):
    def inspect_page(self):
        browser = shutil.which("chromium") or shutil.which("chromium-browser")
        if not browser:
            raise Skip("Chromium is not installed")
        (self.folder / "inspector.html").write_text(INSPECTOR)
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
        flags += ["--disable-background-networking", "--disable-component-update"]
        flags += ["--allow-file-access-from-files", f"--user-data-dir={self.folder / 'profile'}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        page = run(browser, *flags, "--dump-dom", (self.folder / "inspector.html").as_uri()).stdout
        return json.loads(html.unescape(re.search(r'<pre id="found">(.*?)</pre>', page)[1]))

    def test_reports(self):
        slow = replacements(self.folder / "slow", "much-slower")
        options = ("--live", "--a-replace-dir", slow, "--html", "report.html")
        report = self.ab(*options, "--", *scene("compute", 30), HEAVY_NAME=NAME + CONTROLS)
        shown = NAME + "?[31m???"
        heavy = report["pipelines"][0]
        self.assertEqual(heavy["name"], NAME + CONTROLS)
        self.assertIn(f" {shown}\n", self.done.stdout)

        with self.subTest("in the browser"):
            page = self.inspect_page()
            self.assertEqual((page["foreign"], page["overflows"]), (0, [False, False]))
            # The page must show what was measured, which on a busy machine may be no verdict.
            self.assertIn(report["whole"]["verdict"], page["heading"].lower())
            self.assertEqual([row["name"] for row in page["rows"]], ["The whole", shown, "light"])
            self.assertEqual([card["name"] for card in page["cards"]], [shown, "light"])
            row, card = page["rows"][1], page["cards"][0]
            self.assertEqual(row["verdict"], heavy["verdict"])
            self.assertLessEqual(row["interval"][0], row["interval"][1])
            if abs(heavy["low"] - 1) > 0.1:
                self.assertEqual(row["even"] < row["interval"][0], heavy["low"] > 1)
            self.assertEqual((len(card["a"]), len(card["b"])), (len(heavy["a"]["samples"]),) * 2)
            self.assertGreater(min(card["a"]), min(card["b"]))


if __name__ == "__main__":
    unittest.main()

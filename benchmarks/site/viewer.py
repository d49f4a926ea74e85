"""How much of the browser's main thread the viewer takes to open, step and jump in long matches."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import compete
from compete.leaderboard.site import replay_page
from compete.platform.registry import Registry

MATCHES = {"rpsls": 2, "risk": 6}
MOVES = 100

# Each move waits for its frame, so that style, layout and paint are counted.
SEEK = """async (plies) => {
  const slider = document.querySelector(".scrubber");
  for (const ply of plies) {
    slider.value = ply;
    slider.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
}"""


def report(page: Page, path: Path, *, game: str, plies: int) -> None:
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    page.goto(path.as_uri())
    page.wait_for_selector(".viewer[data-ply]")
    line = f"{game}: {plies:,} plies, {path.stat().st_size / 1e3:.0f} kB, opens in {busy():.0f} ms"
    walks = {
        "step": [plies // 2 + step for step in range(MOVES)],
        "jump": [step * 611 % plies for step in range(MOVES)],
    }
    for name, walk in walks.items():
        before = busy()
        page.evaluate(SEEK, walk)
        line += f", {(busy() - before) / MOVES:.1f} ms a {name}"
    print(line)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db, pages = Path(folder) / "compete.db", {}
        for game, seats in MATCHES.items():
            run = compete.run(
                game, bots=["random"] * seats, seats=seats, matches=seats, seed=1, db=db
            )
            longest = compete.replay(max(run.matches, key=lambda match: match.plies).id, db=db)
            path = db.with_name(f"{game}.html")
            path.write_text(replay_page(longest, Registry().game(game)), encoding="utf-8")
            pages[game] = path, longest.plies
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            for game, (path, plies) in pages.items():
                report(browser.new_page(), path, game=game, plies=plies)


if __name__ == "__main__":
    main()

"""A participant's and the organiser's ways through a hosted contest, in Chromium."""

import re
from zipfile import ZipFile

from chromium import expect, fits_the_window, serious_findings
from hosting import ANY_CELL, RAISES, configure, enter, hosted, invite
from processes import eventually

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  const settings = { dataTransfer, bubbles: true, cancelable: true };
  document.querySelector(".drop").dispatchEvent(new DragEvent("drop", settings));
}"""


def assert_usable(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert fits_the_window(page)
    assert serious_findings(page) == []
    page.set_viewport_size({"width": 1280, "height": 800})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def test_a_participant_joins_uploads_and_watches_their_bot_climb(arena, page):
    configure(arena, join_key="tea", ladder_matches=6, deadline="2999-03-01T12:00:00Z")
    with hosted(arena) as server:
        page.goto(server.url)
        expect(page.locator(".deadline")).to_contain_text(re.compile(r"2999-03-01.*in [\d,]+ days"))
        assert_usable(page)
        with page.expect_download() as download:
            page.get_by_text("Download the kit").click()
        with ZipFile(download.value.path()) as kit:
            starter = kit.extract("bots/starter.py", arena.folder / "kit")

        page.get_by_text("Join with the contest's key").click()
        page.get_by_label("Your name").fill("Ada <3")
        page.keyboard.press("Tab")
        page.keyboard.type("tea\n")
        expect(page.get_by_label("Your personal link")).to_have_value(re.compile("/signin/"))
        link = page.get_by_label("Your personal link").input_value()
        page.get_by_text("Upload a bot").click()

        page.wait_for_load_state()
        page.evaluate(DROP, ["mine.py", RAISES])
        expect(page.locator("#versions pre")).to_contain_text("ValueError: my secret bug")
        with page.expect_file_chooser() as chooser:
            page.get_by_label("Drop your bot here").press("Enter")
        chooser.value.set_files(starter)
        expect(page.locator("#versions")).to_contain_text("Playing")

        press(page, "Ask for a match")
        expect(page.locator("#challenges")).to_contain_text("Watch match")
        expect(page.locator("#progress td").first).to_contain_text("playing")
        assert_usable(page)

        press(page, "Sign out")
        page.wait_for_url(f"{server.url}/")
        page.goto(link)
        expect(page.locator("h1")).to_have_text("Ada <3")

        # A proxy logs each request's Referer, and a refused link may still hold the token.
        with page.context.browser.new_page() as refused:
            with refused.expect_request(re.compile("/static/")) as asset:
                refused.goto(f"{link}.")
            assert asset.value.all_headers()["referer"] == f"{server.url}/"
        page.goto("about:blank")


def test_the_organiser_invites_rules_freezes_and_plays_a_knockout(arena, page):
    enter(
        arena,
        configure(arena, ladder_matches=4),
        **dict.fromkeys(["ada", "bob", "cy", "di"], ANY_CELL),
    )
    [token] = invite(arena, "chair", organiser=True)
    page.on("dialog", lambda dialog: dialog.accept())
    with hosted(arena) as server:
        page.goto(f"{server.url}/signin/{token}")
        page.get_by_label("Names, one on each line").fill("Eve\nFay")
        press(page, "Invite")
        expect(page.get_by_label("Personal links")).to_have_value(re.compile(r"Eve\t.*\nFay\t"))
        old = page.get_by_label("Personal links").input_value().split()[1]
        press(page, "Replace the link of Eve")
        expect(page.get_by_label("Personal links")).to_have_value(re.compile(r"^Eve\t\S+$"))
        assert server.get(old.removeprefix(server.url)).status == 401

        eventually(lambda: len(server.ratings()) == 5)
        press(page, "Pause")
        expect(page.locator("#figures")).to_contain_text("Paused")
        page.get_by_label("Match", exact=True).fill("1")
        page.get_by_label("Why void it").fill("A power cut.")
        page.keyboard.press("Enter")
        eventually(lambda: server.get("/api/matches/1").json["reason"] == "A power cut.")
        page.get_by_label("Bot", exact=True).fill("di")
        press(page, "Withdraw")
        expect(page.locator("#withdrawn")).to_contain_text("Reinstate di")
        press(page, "Resume")

        page.get_by_label("New deadline").fill("2001-02-03T04:05")
        press(page, "Move")
        expect(page.locator(".deadline")).to_contain_text("2001-02-03 04:05 UTC")
        page.get_by_label("Format").select_option("knockout")
        assert_usable(page)
        press(page, "Start the final")
        page.locator("#final header a").click()

        expect(page.locator("#bracket h2")).to_contain_text("is the champion")
        expect(page.locator("#bracket")).to_contain_text("Bye")
        assert {*page.locator("#bracket .bot").all_inner_texts()} == {"ada", "bob", "cy"}
        assert_usable(page)
        page.goto("about:blank")

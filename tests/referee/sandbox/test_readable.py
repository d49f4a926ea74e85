from compete.referee.sandbox.readable import without


def test_a_private_folder_is_carved_out_of_one_that_bots_may_read(tmp_path):
    for folder in ("usr/lib", "usr/src/app/.venv", "usr/src/other"):
        (tmp_path / folder).mkdir(parents=True)
    app = tmp_path / "usr/src/app"
    (tmp_path / "usr/shortcut").symlink_to(app)

    granted = without([tmp_path / "usr", app, app / ".venv", tmp_path / "missing"], [app])

    assert granted == [
        str(tmp_path / "usr" / each) for each in ("lib", "src/app/.venv", "src/other")
    ]

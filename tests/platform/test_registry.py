from compete.platform.registry import Registry


def test_a_misspelt_hook_is_named_with_its_file(tmp_path, monkeypatch):
    source = "import compete\n@compete.hookimpl\ndef compete_game():\n    return []"
    (tmp_path / "misspelt.py").write_text(source)
    (about := tmp_path / "misspelt-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: misspelt\nVersion: 1")
    (about / "entry_points.txt").write_text("[compete]\nmisspelt = misspelt")
    monkeypatch.syspath_prepend(tmp_path)

    (problem,) = Registry().problems

    assert problem.endswith(
        f"{tmp_path / 'misspelt.py'}: Unknown hook 'compete_game'. Did you mean 'compete_games'?"
    )
